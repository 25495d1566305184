import numpy as np
import pytest
from gwpy.timeseries import TimeSeries
from scipy import signal, stats
from support import GPS, strain_with, sweep

from gwmatter.supernova import predict


def noise(rng):
    """Gaussian, and a hundred times as loud at low frequencies."""
    white, red = rng.standard_normal((2, 16 * 4096))
    return TimeSeries(
        1e-22 * (white + signal.lfilter([1], [1, -0.99], red)), t0=GPS, sample_rate=4096
    )


@pytest.mark.parametrize(
    ("detectors", "sky", "trials"),
    [(["H1"], {}, 60), (["H1", "L1"], {"ra": 266.4, "dec": -29}, 40)],
    ids=["one detector", "two and a sky position"],
)
def test_the_false_alarm_probability_of_noise_is_uniform(detectors, sky, trials):
    """A calibrated search fails each of these checks for one seed in a hundred, or fewer."""
    rng = np.random.default_rng(0)
    chances = np.array(
        [
            predict({d: noise(rng) for d in detectors}, GPS + 8, **sky).false_alarm_probability
            for _ in range(trials)
        ]
    )
    for level in (0.01, 0.1):
        assert np.sum(chances <= level) <= stats.binom.isf(0.01, trials, level)
    assert stats.kstest(chances, "uniform").pvalue > 0.01


@pytest.mark.parametrize(
    ("detectors", "seconds", "floor"),
    [(["H1"], 32, 1 / 2001), (["H1", "L1"], 32, 1 / 10001), (["H1"], 620, 1 / 3000)],
    ids=["one detector", "time slides", "long strain"],
)
def test_a_loud_signal_earns_what_the_background_can_vouch_for(detectors, seconds, floor):
    verdict = predict(strain_with(sweep(300, 1500), 30, detectors, seconds), GPS + 16)
    # A trial is 0.2 s, and each piece of 96 s loses two to its whitening.
    assert verdict.false_alarm_probability == pytest.approx(floor, rel=0.02)


def test_strain_far_from_the_bounce_counts_in_the_background():
    def often(t):
        return sweep(300, 1500)(t) + sweep(300, 1500)((t - 100) % 4) * (t > 100)

    strain = strain_with(often, 15 * 47**0.5, ["H1"], 300)
    assert (
        predict({"H1": strain["H1"].crop(end=GPS + 100)}, GPS + 16).false_alarm_probability < 0.001
    )
    assert predict(strain, GPS + 16).false_alarm_probability > 0.002
