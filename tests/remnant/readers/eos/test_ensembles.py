from pathlib import Path

import numpy as np
import pytest

from gwmatter.errors import InputError
from gwmatter.remnant.evidence.eos import load_ensemble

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
