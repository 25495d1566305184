"""What is no supernova, and the opening burst that looks so like it."""

import lalsimulation
import numpy as np
import pytest
from lal import MSUN_SI
from support import GPS, strain_with, sweep

from gwmatter.supernova import predict

BOUNCE = GPS + 16


def burst(time):
    """Prompt convection: 40 ms of ringing between 100 and 400 Hz."""
    hertz, phases = np.random.default_rng(3).uniform((100, 0), (400, 6.3), (20, 2)).T[..., None]
    return lambda t: (
        np.sin(2 * np.pi * hertz * t + phases).sum(axis=0) * np.exp(-(((t - time) / 0.025) ** 2))
    )


def merger(time, mass_1, mass_2):
    """Unequal masses with spin, from another model than the search's."""
    wave = lalsimulation.SimInspiralChooseTDWaveform(
        mass_1 * MSUN_SI,
        mass_2 * MSUN_SI,
        0,
        0,
        0.2,
        0,
        0,
        -0.1,
        1e25,
        0,
        0,
        0,
        0,
        0,
        1 / 4096,
        30,
        30,
        None,
        lalsimulation.IMRPhenomT,
    )[0]
    times = float(wave.epoch) + np.arange(wave.data.length) / 4096
    # A detector's seismic noise would hide the slow start.
    heard = np.diff(wave.data.data, prepend=0)
    return lambda t: np.interp(t - time, times, heard, 0, 0)


@pytest.mark.parametrize("snr", [10, 60])
def test_a_burst_at_the_bounce_needs_two_detectors(snr):
    assert predict(strain_with(burst(0.03), snr), BOUNCE).detected
    for detectors in (["H1", "L1"], ["H1"]):
        verdict = predict(strain_with(burst(0.03), snr, detectors, struck=["H1"]), BOUNCE)
        # A faint burst passes for a flicker of the ridge, until the other detector contradicts it.
        said = "H1 is left out" if snr == 10 and "L1" in detectors else "H1 has a short transient"
        assert not verdict.detected and said in " ".join(verdict.assumptions)


@pytest.mark.parametrize(
    ("time", "masses", "snr"), [(0.03, (40, 30), 20), (0.3, (12, 8), 14), (0.5, (22, 18), 14)]
)
def test_a_merger_of_black_holes_is_named_and_no_supernova(time, masses, snr):
    verdict = predict(strain_with(merger(time, *masses), snr), BOUNCE)
    assert not verdict.detected and "black holes" in " ".join(verdict.assumptions)


def test_a_supernova_is_found_beside_a_merger():
    def both(t):
        parts = merger(0.8, 30, 25)(t), sweep(300, 1500)(t)
        return sum(part / np.linalg.norm(part) for part in parts)

    assert predict(strain_with(both, 30), BOUNCE).slope["median"] == pytest.approx(1500, rel=0.1)


def test_one_detectors_lasting_excess_is_left_out_unless_it_is_a_ridge():
    verdict = predict(strain_with(sweep(500, 0), 40, struck=["L1"]), BOUNCE)
    assert not verdict.detected and "L1 is left out" in " ".join(verdict.assumptions)
    assert predict(strain_with(sweep(300, 1500), 40, struck=["L1"]), BOUNCE).slope


def test_noise_that_swells_for_some_seconds_is_no_signal():
    for seed in range(3):
        strain = strain_with(sweep(300, 1500), 0, ["H1"], seed=seed)
        strain["H1"].value[14 * 4096 : 19 * 4096] *= 1.15
        assert not predict(strain, BOUNCE).detected


def test_strain_that_ends_two_seconds_after_the_bounce_is_enough():
    verdict = predict(strain_with(sweep(300, 1500), 30, seconds=18), BOUNCE)
    assert verdict.slope["median"] == pytest.approx(1500, rel=0.1)
    assert verdict.lost[-1] and "ends too soon" in " ".join(verdict.assumptions)


@pytest.mark.parametrize("detectors", [["H1"], ["H1", "L1"]])
@pytest.mark.parametrize("hertz", [250, 450])
def test_a_glitch_that_is_as_thin_as_a_ridge_is_cut_out(detectors, hertz):
    def ringing(t):
        return np.sin(2 * np.pi * hertz * t) * np.exp(-(((t - 0.15) * hertz / 4) ** 2))

    verdict = predict(strain_with(ringing, 16, detectors, struck=["H1"]), BOUNCE)
    assert not verdict.detected and "H1 has a short transient" in " ".join(verdict.assumptions)


@pytest.mark.parametrize("snr", [10, 30])
def test_no_ridge_is_drawn_through_the_noise_after_a_burst(snr):
    verdicts = [predict(strain_with(burst(0.03), snr, seed=seed), BOUNCE) for seed in range(3)]
    assert [(verdict.detected, verdict.ridge) for verdict in verdicts] == [(True, None)] * 3
