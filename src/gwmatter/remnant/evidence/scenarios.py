"""The binaries that a verdict averages over: the samples as they are, or under an EOS ensemble."""

from dataclasses import dataclass

import numpy as np

from gwmatter.remnant.evidence.eos import Ensemble
from gwmatter.remnant.evidence.likelihood import TidalLikelihood, stated_likelihood
from gwmatter.remnant.evidence.samples import HEAVIEST_STAR, Samples
from gwmatter.remnant.physics.conversions import total_mass_to_components

_MOST_SAMPLES = 10_000
_MASS_POINTS = 128
_DRAWS = 3000
_REPLICATES = 100


@dataclass
class Scenarios:
    """Equally likely pairs of neutron stars, as a model's inputs, and other ways to weigh them.

    ``by_prior`` is (variant, row): their weights under each variant of the EOS ensemble.
    ``by_chance`` is (replicate, row): factors on those, had other samples been drawn or picked.
    ``agreement`` is the tidal likelihood under the ensemble, over its highest possible value.
    """

    inputs: dict[str, np.ndarray]
    by_prior: np.ndarray
    by_chance: np.ndarray
    black_hole_primary: float
    agreement: float = 1.0


def as_measured(samples: Samples) -> Scenarios | None:
    """None if there is no deformability to go on, or no two neutron stars."""
    is_star = samples.total_mass / (1 + samples.mass_ratio) <= HEAVIEST_STAR
    weight = samples.weight * is_star
    if samples.lambda_tilde is None or not weight.any():
        return None
    rows = np.flatnonzero(weight)
    if len(rows) > _MOST_SAMPLES or np.ptp(weight[rows]) > 0:
        rows = evenly(weight, _MOST_SAMPLES, np.argsort(samples.lambda_tilde))
    else:
        # So that the order of a file's rows changes nothing.
        rows = rows[np.lexsort([samples.mass_ratio[rows], samples.lambda_tilde[rows]])]
    inputs = _masses_and_spin(samples, rows) | {"lambda_tilde": samples.lambda_tilde[rows]}
    black_hole = float(samples.weight[~is_star].sum())
    return Scenarios(inputs, np.ones((1, len(rows))), _bootstrap(rows), black_hole)


class EosGrid:
    """Every EOS of an ensemble at some typical masses, and how well its lambda_tilde fits there.

    The shipped sets of weights share their curves, so one grid serves them all.
    """

    def __init__(self, samples: Samples, ensemble: Ensemble) -> None:
        rows = evenly(samples.weight, _MASS_POINTS, np.argsort(samples.mass_ratio, kind="stable"))
        self.points, self._by_chance = _masses_and_spin(samples, rows), _bootstrap(rows)
        total, ratio = self.points["total_mass"], self.points["mass_ratio"]
        self.lambda_tilde = ensemble.lambda_tilde(total, ratio)
        self.two_stars = total_mass_to_components(total, ratio)[0] <= ensemble.max_mass[:, None]
        self._fit, measured = None, samples.lambda_tilde
        if measured is None:
            self.likelihood = np.ones_like(self.lambda_tilde)
        elif np.ptp(measured) == 0:
            # One stated value is used as it stands, and the ensemble adds only the maximum mass.
            self.likelihood = stated_likelihood(self.lambda_tilde, measured[0])
            self.lambda_tilde = np.full_like(self.lambda_tilde, measured[0])
        else:
            self._fit = TidalLikelihood(samples, measured, ratio, _REPLICATES)
            self.likelihood = self._fit.at(self.lambda_tilde)
        self._order = ensemble.order(total.mean(), ratio.mean(), self.lambda_tilde.mean(axis=1))

    def scenarios(self, ensemble: Ensemble) -> Scenarios | None:
        """Under that ensemble's weights. None if no EOS holds up the heavier body."""
        joint = ensemble.weight[:, None] * self.likelihood
        stars = (joint * self.two_stars)[self._order]
        if not stars.any():
            return None
        rank, point = np.unravel_index(evenly(stars.ravel(), _DRAWS), stars.shape)
        eos = self._order[rank]
        inputs = {name: column[point] for name, column in self.points.items()}
        inputs |= {
            "lambda_tilde": self.lambda_tilde[eos, point],
            "max_mass": ensemble.max_mass[eos],
        }
        by_chance = self._by_chance[:, point]
        if self._fit is not None:
            by_chance = by_chance * self._fit.changes(inputs["lambda_tilde"], point)
        return Scenarios(
            inputs,
            by_prior(ensemble.variants[:, self._order], stars.sum(axis=1), _DRAWS),
            by_chance,
            float(np.sum(joint, where=~self.two_stars) / joint.sum()),
            float(joint.sum() / _MASS_POINTS),
        )


def by_prior(variants: np.ndarray, weight: np.ndarray, count: int) -> np.ndarray:
    """(variant, row) weights of the ``count`` rows that ``evenly`` picks by the (eos,) ``weight``.
    Each row stands for a run of like equations of state, and gets their whole weight."""
    below = np.append(0, np.cumsum(weight))
    ends = np.interp(np.linspace(0, below[-1], count + 1), below, np.arange(len(below)))
    last = np.minimum(ends.astype(int), len(weight) - 1)
    own = variants * weight
    within = np.cumsum(own, axis=1)[:, last] - own[:, last] * (last + 1 - ends)
    return np.maximum(np.diff(within), 0)


def evenly(weight: np.ndarray, count: int, order: np.ndarray | None = None) -> np.ndarray:
    """Systematic resampling, which needs no seed and is nearly exact along ``order``."""
    total = np.cumsum(weight if order is None else weight[order])
    picks = np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])
    return picks if order is None else order[picks]


def _bootstrap(rows: np.ndarray) -> np.ndarray:
    """(replicate, row) random weights of samples. A sample's repeats follow it, and share one."""
    sample = np.cumsum(np.diff(rows, prepend=rows[0]) != 0)
    rng = np.random.default_rng(0)
    return rng.standard_exponential((_REPLICATES, sample[-1] + 1))[:, sample]


def _masses_and_spin(samples: Samples, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "total_mass": samples.total_mass[rows],
        "mass_ratio": samples.mass_ratio[rows],
        "chi_eff": np.zeros(len(rows)) if samples.chi_eff is None else samples.chi_eff[rows],
    }
