"""A table of different binaries, and the scenarios of each under an EOS ensemble."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gwmatter.errors import require
from gwmatter.remnant.evidence.eos import Ensemble
from gwmatter.remnant.evidence.likelihood import stated_likelihood
from gwmatter.remnant.evidence.samples import HEAVIEST_STAR, aligned
from gwmatter.remnant.evidence.scenarios import by_prior, evenly
from gwmatter.remnant.physics.outcomes import LIMITS
from gwmatter.remnant.readers.posteriors import spins, tidal
from gwmatter.remnant.readers.posteriors.columns import Columns
from gwmatter.remnant.readers.posteriors.frames import given_redshift, source_masses

MAX_BINARIES = 200_000
# The draws are in order of their thresholds, so few give the mean to within a point.
_DRAWS = 200


@dataclass
class Binaries:
    """``inputs`` are a model's, less lambda_tilde if the table has none."""

    inputs: dict[str, np.ndarray]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.inputs["total_mass"])


class EachScenarios(NamedTuple):
    """As ``Scenarios``, with a first axis of binaries. ``inputs`` are (binary * row,)."""

    inputs: dict[str, np.ndarray]
    by_prior: np.ndarray
    black_hole_primary: np.ndarray
    agreement: np.ndarray


def to_binaries(
    columns: Columns, frame: str | None, distance_mpc: float | None, redshift: float | None
) -> Binaries:
    require(not columns.chirp_mass_only, "is one event, not a table of binaries; drop `each`")
    require(
        max(map(len, columns.values.values()), default=0) <= MAX_BINARIES,
        f"has more than {MAX_BINARIES:,} binaries; split it",
    )
    notes = list(columns.notes)
    # A list of binaries is in the source frame, unless a distance or its names say otherwise.
    if columns.frame is None and not columns.question("distance"):
        columns = replace(columns, frame="source")
    columns = replace(columns, values=aligned(columns.values, notes), notes=notes)
    masses = source_masses(columns, frame, given_redshift(distance_mpc, redshift))
    measured, spin = tidal.lambda_tilde(columns, *masses), spins.chi_eff(columns, *masses)
    inputs = {
        "total_mass": masses.sum(axis=0),
        "mass_ratio": masses.min(axis=0) / masses.max(axis=0),
        "chi_eff": np.zeros(masses.shape[1]) if spin is None else spin,
    }
    return Binaries(inputs | ({} if measured is None else {"lambda_tilde": measured}), notes)


def draws_each(ensemble: Ensemble | None) -> int:
    return 1 if ensemble is None or len(ensemble.weight) == 1 else _DRAWS


def each_scenarios(inputs: dict[str, np.ndarray], ensemble: Ensemble | None) -> EachScenarios:
    # A model refuses a binary far heavier than any stars, which holds a black hole in any case.
    inputs = {name: v.clip(LIMITS[name][0], LIMITS[name][1]) for name, v in inputs.items()}
    total, ratio = inputs["total_mass"], inputs["mass_ratio"]
    heavier, count = total / (1 + ratio), draws_each(ensemble)
    weights = np.ones((len(total), 1, 1))
    if ensemble is None:
        return EachScenarios(inputs, weights, 1.0 * (heavier > HEAVIEST_STAR), np.ones(len(total)))

    own = ensemble.lambda_tilde(total, ratio)
    joint = np.repeat(ensemble.weight[:, None], len(total), axis=1)
    if "lambda_tilde" in inputs:
        joint *= stated_likelihood(own, inputs["lambda_tilde"])
        own[:] = inputs["lambda_tilde"]
    two_stars = heavier <= ensemble.max_mass[:, None]
    eos = np.zeros((len(total), 1), int)
    if count > 1:
        # A binary that no EOS holds up gets no answer, whatever is drawn for it.
        stars = joint * (two_stars | ~two_stars.any(axis=0))
        eos = np.empty((len(total), count), int)
        weights = np.empty((len(total), len(ensemble.variants), count))
        for k, weight in enumerate(stars.T):
            order = ensemble.order(total[k], ratio[k], own[:, k])
            eos[k] = evenly(weight, count, order)
            weights[k] = by_prior(ensemble.variants.take(order, axis=1), weight[order], count)
    drawn = {
        "lambda_tilde": np.take_along_axis(own.T, eos, axis=1).ravel(),
        "max_mass": ensemble.max_mass[eos].ravel(),
    }
    return EachScenarios(
        {name: np.repeat(column, count) for name, column in inputs.items()} | drawn,
        weights,
        (joint * ~two_stars).sum(axis=0) / joint.sum(axis=0),
        joint.sum(axis=0),
    )
