import numpy as np
import pytest

from gwmatter.supernova.generation.long_events import true_slopes
from gwmatter.supernova.physics.axes import LONG
from gwmatter.supernova.physics.realistic import FRAME_TIMES, realistic, synthesise
from gwmatter.supernova.readers.simulations import fit_ridge


def test_the_signals_have_their_slope_and_the_simulations_variety():
    made = realistic(np.full(60, 1500.0), np.random.default_rng(0))
    assert np.median(true_slopes(made)) == pytest.approx(1500, rel=0.05)
    assert np.median([fit_ridge(strain)[1] for strain in made.strain[:12]]) == pytest.approx(
        1500, rel=0.1
    )
    # Every ridge rises, and then bends over.
    early, middle, late = (
        np.array([np.interp(t, FRAME_TIMES, r) for r in made.ridge]) for t in (0.1, 0.7, 1.3)
    )
    assert ((late - middle >= 0) & (late - middle < middle - early)).all()

    power = (made.strain.astype(float) * 1e22) ** 2
    total = power.sum(axis=1).cumsum(axis=1) / power.sum(axis=(1, 2))[:, None]
    ends = LONG.times[(total < 1 - 1e-6).sum(axis=1)]
    assert ends.min() < 0.45 and ends.max() > 1.55
    before, opening = (total[:, np.searchsorted(LONG.times, time)] for time in (-0.04, 0.1))
    assert before.max() < 1e-6 and opening.min() < 0.02 and opening.max() > 0.5
    assert 0.2 < np.mean(power[:, 1].sum(axis=1) == 0) < 0.6


def test_synthesis_gives_each_polarisation_the_power_that_is_asked_for():
    frames = np.ones((20, len(FRAME_TIMES)), "f4")
    spectrum = frames[..., None] * np.where(np.abs(np.arange(65) - 20) < 5, 2 / 9, 0).astype("f4")
    strain = synthesise(
        spectrum, [(1200 * frames, 3 * frames)], np.full((20, 1), 20), np.random.default_rng(0)
    )
    assert strain.var(axis=(0, 2)) == pytest.approx([5, 5], rel=0.05)
    assert abs(np.corrcoef(strain[:, 0].ravel(), strain[:, 1].ravel())[0, 1]) < 0.05
