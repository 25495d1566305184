import numpy as np
import pytest

from gwmatter.supernova.conditioning.maps import map_of
from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.physics.axes import MAP_FREQUENCIES, MAP_TIMES, TIMES
from gwmatter.supernova.physics.detectors import respond, sky_positions


@pytest.mark.parametrize("detectors", [["H1"], ["H1", "L1", "V1"]])
@pytest.mark.parametrize("sky_known", [0, 1])
def test_noise_maps_have_unit_mean_and_variance_and_one_false_alarm_in_a_hundred(
    detectors, sky_known
):
    data = Supernovae(
        events=1500, distance_kpc=1e8, maps="fine", detectors=detectors, sky_known=sky_known
    ).load()
    energy = np.sinh(data.inputs[:, 0, :-1].astype(float))
    assert (energy.mean(), energy.var()) == pytest.approx((1, 1), abs=0.02)
    assert data.answered.mean() == pytest.approx(0.01, abs=0.009)


def test_detectors_add_coherently_at_the_right_time_and_frequency():
    rng = np.random.default_rng(0)
    response = respond(["H1", "L1"], sky_positions(None, None, 20, rng), np.full(20, 1.3e9))
    burst = 100 * np.sin(2 * np.pi * 640 * TIMES) * np.exp(-(((TIMES - 0.25) / 0.01) ** 2))
    series = np.fft.irfft(response.project(np.tile(burst, (20, 1, 1)))).astype("f4")
    gains = np.ones((2, 2049))
    coherent, alone = (
        map_of(series, gains, response),
        map_of(np.tile(burst, (1, 1, 1)).astype("f4"), gains[:1], None),
    )
    row, column = np.unravel_index(coherent.sum(axis=0).argmax(), coherent.shape[1:])
    assert (MAP_FREQUENCIES[row], MAP_TIMES[column]) == (640, 0.25)
    overlaps = response.patterns.transpose(0, 2, 1) @ response.patterns
    expected = (
        alone.max() * (overlaps[:, 0] ** 2).sum(axis=1) / np.sqrt((overlaps**2).sum(axis=(1, 2)))
    )
    assert coherent[:, row, column] == pytest.approx(expected, rel=0.01, abs=1)
