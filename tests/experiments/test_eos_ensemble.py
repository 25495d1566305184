import lalsimulation
import numpy as np
import pytest
from experiments.eos_ensemble.matter import CONSTRUCTIONS, GEOMETRIC, draw_matter
from experiments.eos_ensemble.prior import PRIORS, draw_stars
from experiments.eos_ensemble.structure import solve_many

from gwmatter.remnant.evidence.eos import load_ensemble
from gwmatter.remnant.physics.stars import solve


@pytest.mark.parametrize("construction", CONSTRUCTIONS)
def test_drawn_matter_is_stable_and_causal_and_its_stars_are_lalsimulations(construction):
    pressure, energy = draw_matter(construction, 30, np.random.default_rng(0))
    assert ((np.diff(pressure) > 0) & (np.diff(pressure) < 1.001 * np.diff(energy))).all()
    solved = solve_many(pressure, energy)
    k = np.argmin([abs(stars.mass[-1] - 2.2) for stars in solved])
    np.savetxt("eos.dat", GEOMETRIC * np.column_stack([pressure[k], energy[k]]), delimiter="\t")

    def summary(stars):
        tides = np.exp(np.interp(1.4, stars.mass, np.log(stars.deformability)))
        return stars.mass[-1], np.interp(1.4, stars.mass, stars.radius_km), tides

    expected = solve(lalsimulation.SimNeutronStarEOSFromFile("eos.dat"), count=100)
    assert summary(solved[k]) == pytest.approx(summary(expected), rel=0.005)


def test_the_shipped_ensemble_is_what_the_code_draws():
    ensemble = load_ensemble("current")
    assert len(ensemble.priors) == len(PRIORS) == len(ensemble.variants)
    for construction in CONSTRUCTIONS:
        drawn = np.array([stars.mass[-1] for stars in draw_stars(construction, 0)])
        weight = ensemble.priors[[prior[0] for prior in PRIORS].index(construction)]
        first = ensemble.max_mass[weight > 0][:2]
        assert np.abs(drawn[:, None] - first).min(axis=0) == pytest.approx(0, abs=1e-5)
