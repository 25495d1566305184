import numpy as np
import pytest

from gwmatter.supernova.physics import waveforms
from gwmatter.supernova.readers.simulations import fit_ridge


def test_realisations_are_seeded_differ_and_have_their_slope():
    signals = waveforms.plain(np.full(8, 2000.0), np.random.default_rng(0))
    assert np.array_equal(signals, waveforms.plain(np.full(8, 2000.0), np.random.default_rng(0)))
    assert np.abs(np.corrcoef(signals * 1e22) - np.eye(8)).max() < 0.6
    assert [fit_ridge(signal[None])[1] for signal in signals] == pytest.approx([2000] * 8, rel=0.06)


def test_loudness_does_not_give_the_class_away():
    powers = [
        np.mean((waveforms.plain(np.full(400, slope), np.random.default_rng(seed)) * 1e22) ** 2)
        for seed, slope in enumerate((1398, 2131))
    ]
    assert powers[0] == pytest.approx(powers[1], rel=0.08)
