from pathlib import Path

import numpy as np
import pytest

from gwmatter.errors import InputError
from gwmatter.remnant.columns import Columns
from gwmatter.remnant.eos import SHIPPED, Ensemble, load_ensemble
from gwmatter.remnant.eos_prior import draw_matter, draw_stars
from gwmatter.remnant.samples import to_samples
from gwmatter.remnant.scenarios import EosGrid

PUBLISHED = {
    "APR4_EPP": (2.159, 248),
    "H4": (2.031, 897),
    "MPA1": (2.469, 513),
    "SLY": (2.053, 313),
}


def summary(ensemble):
    return ensemble.max_mass[0], ensemble.deformability(np.array([1.4]))[0, 0]


def quantiles(values, weight):
    return np.quantile(values, [0.05, 0.5, 0.95], weights=weight, method="inverted_cdf")


@pytest.mark.parametrize("name", PUBLISHED)
def test_named_equations_of_state(name):
    assert summary(load_ensemble(name.lower())) == pytest.approx(PUBLISHED[name], rel=0.005)


@pytest.mark.parametrize("name", PUBLISHED)
def test_tabulated_equations_of_state(data, name):
    assert summary(load_ensemble(data / "eos" / f"{name}.npz")) == pytest.approx(
        PUBLISHED[name], rel=0.005
    )


def test_the_published_archive_is_read_with_its_weights(data):
    published = load_ensemble(data / "eos" / "chiralEFT_MTOV_NICER.tar.gz")
    assert quantiles(published.max_mass, published.weight) == pytest.approx(
        [2.06, 2.21, 2.42], abs=0.006
    )


def test_the_shipped_ensemble_resembles_the_published_one():
    current, pulsars = load_ensemble("current"), load_ensemble("pulsars")
    assert len(current.weight) >= 2000
    assert quantiles(current.max_mass, current.weight) == pytest.approx([2.06, 2.21, 2.42], abs=0.1)
    assert quantiles(np.load(SHIPPED)["radius_km_at_1_4"], current.weight) == pytest.approx(
        [11.06, 12.06, 13.02], abs=0.6
    )
    assert (
        quantiles(pulsars.max_mass, pulsars.weight) > quantiles(current.max_mass, current.weight)
    ).all()


def test_the_shipped_ensemble_is_what_the_code_draws():
    drawn = [draw_stars(seed).mass[-1] for seed in range(3)]
    assert drawn == pytest.approx(load_ensemble("current").max_mass[:3], abs=1e-3)


def test_drawn_matter_is_stable_and_causal():
    rng = np.random.default_rng(0)
    for _ in range(100):
        pressure, energy = draw_matter(rng)
        assert ((np.diff(pressure) > 0) & (np.diff(pressure) < 1.001 * np.diff(energy))).all()


def test_a_folder_is_weighted_in_numerical_order_whatever_its_columns():
    Path("eos").mkdir()
    for name, heaviest, order in (("2", 2.0, [0, 1, 2]), ("10", 2.4, [2, 0, 1])):
        mass = np.linspace(0.9, heaviest, 40)
        np.savetxt(
            f"eos/{name}.dat",
            np.column_stack([12 + 0 * mass, mass, 400 * (mass / 1.4) ** -6])[::-1, order],
        )
    Path("eos/weights.txt").write_text("1\n3\n")
    ensemble = load_ensemble("eos")
    assert (ensemble.max_mass.tolist(), ensemble.weight.tolist()) == ([2.0, 2.4], [0.25, 0.75])
    assert ensemble.deformability(np.array([1.4, 2.2]))[0] == pytest.approx([400, 0], rel=0.003)
    Path("eos/weights.txt").write_text("1\n3\n5\n")
    with pytest.raises(InputError, match="3 weights for 2 tables"):
        load_ensemble("eos")


def test_the_sampling_prior_is_divided_out():
    """Samples of the prior times a known likelihood must give that likelihood back."""
    rng = np.random.default_rng(0)
    lambdas = rng.uniform(0, 5000, (2, 2_000_000))
    kept = lambdas[:, rng.random(lambdas.shape[1]) < np.exp(-lambdas.mean(axis=0) / 400)]
    mass = np.full(kept.shape[1], 1.4)
    samples = to_samples(
        Columns(
            {"mass_1_source": mass, "mass_2_source": mass, "lambda_1": kept[0], "lambda_2": kept[1]}
        )
    )
    tides = np.array([200.0, 500, 900])
    ensemble = Ensemble(
        "flat", np.full(3, 2.2), np.log(tides)[:, None] * np.ones(32), np.ones(3) / 3
    )
    found = EosGrid(samples, ensemble).likelihood.mean(axis=1)
    assert found / found[0] == pytest.approx(np.exp(-(tides - 200) / 400), rel=0.1)
