"""The binaries that a verdict averages over: the samples as they are, or under an EOS ensemble."""

from dataclasses import dataclass

import numpy as np

from gwmatter.remnant.conversions import lambdas_to_lambda_tilde, total_mass_to_components
from gwmatter.remnant.eos import Ensemble
from gwmatter.remnant.samples import Samples

# Causality allows no heavier neutron star, whatever the EOS.
HEAVIEST_STAR = 3.0
_MOST_SAMPLES = 10_000
_MASS_POINTS = 128
_DRAWS = 3000
_TIDE_BINS = 200


@dataclass
class Scenarios:
    """Equally likely pairs of neutron stars, as a model's inputs.

    ``agreement`` is the tides' likelihood under the ensemble, over its highest possible value.
    """

    inputs: dict[str, np.ndarray]
    black_hole_primary: float
    agreement: float = 1.0


def as_measured(samples: Samples) -> Scenarios | None:
    """None if there are no tides to go on, or no two neutron stars."""
    is_star = samples.total_mass / (1 + samples.mass_ratio) <= HEAVIEST_STAR
    weight = samples.weight * is_star
    if samples.lambda_tilde is None or not weight.any():
        return None
    rows = np.flatnonzero(weight)
    if len(rows) > _MOST_SAMPLES or np.ptp(weight[rows]) > 0:
        rows = _evenly(weight, _MOST_SAMPLES, np.argsort(samples.lambda_tilde))
    inputs = _masses_and_spin(samples, rows) | {"lambda_tilde": samples.lambda_tilde[rows]}
    return Scenarios(inputs, float(samples.weight[~is_star].sum()))


class EosGrid:
    """Every EOS of an ensemble at each of some typical masses, and how well its tides fit there.

    The sets of weights share their curves, so one grid serves them all.
    """

    def __init__(self, samples: Samples, ensemble: Ensemble) -> None:
        rows = _evenly(samples.weight, _MASS_POINTS, np.argsort(samples.mass_ratio, kind="stable"))
        self.points, self.max_mass = _masses_and_spin(samples, rows), ensemble.max_mass
        mass_1, mass_2 = total_mass_to_components(
            self.points["total_mass"], self.points["mass_ratio"]
        )
        lambdas = ensemble.deformability(mass_1), ensemble.deformability(mass_2)
        self.tides = lambdas_to_lambda_tilde(mass_1, mass_2, *lambdas)
        self.two_stars = mass_1 <= ensemble.max_mass[:, None]
        self.likelihood = _tidal_likelihood(samples, self.points["mass_ratio"], self.tides)
        if samples.lambda_tilde is not None and np.ptp(samples.lambda_tilde) == 0:
            # One stated value is used as it stands, and the ensemble adds only the maximum mass.
            self.tides = np.full_like(self.tides, samples.lambda_tilde[0])

    def scenarios(self, eos_weight: np.ndarray) -> Scenarios | None:
        """None if no EOS holds up the heavier body."""
        joint = eos_weight[:, None] * self.likelihood
        stars = joint * self.two_stars
        if not stars.any():
            return None
        eos, point = np.unravel_index(_evenly(stars.ravel(), _DRAWS), stars.shape)
        inputs = {name: column[point] for name, column in self.points.items()}
        inputs |= {"lambda_tilde": self.tides[eos, point], "max_mass": self.max_mass[eos]}
        return Scenarios(
            inputs, float(1 - stars.sum() / joint.sum()), float(joint.sum() / _MASS_POINTS)
        )


def _masses_and_spin(samples: Samples, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "total_mass": samples.total_mass[rows],
        "mass_ratio": samples.mass_ratio[rows],
        "chi_eff": np.zeros(len(rows)) if samples.chi_eff is None else samples.chi_eff[rows],
    }


def _evenly(weight: np.ndarray, count: int, order: np.ndarray | None = None) -> np.ndarray:
    """Systematic resampling, which needs no seed and is nearly exact along ``order``."""
    total = np.cumsum(weight if order is None else weight[order])
    picks = np.searchsorted(total, (np.arange(count) + 0.5) / count * total[-1])
    return picks if order is None else order[picks]


def _tidal_likelihood(samples: Samples, mass_ratios: np.ndarray, tides: np.ndarray) -> np.ndarray:
    """The likelihood of (eos, point) tides, relative to its peak; ``mass_ratios`` are in order.

    In each slice of mass ratio it is the samples' density over their prior's. Both are smoothed
    alike, in the root of lambda_tilde, so their ratio stays finite where the prior vanishes.
    """
    if samples.lambda_tilde is None:
        return np.ones_like(tides)
    roots = np.sqrt(samples.lambda_tilde)
    edges = np.linspace(0, 1.3 * roots.max() + 1, _TIDE_BINS + 1)
    centres = (edges[1:] + edges[:-1]) / 2
    worth = 1 / np.sum(samples.weight**2)
    likelihood, peak = np.empty_like(tides), 0.0
    for points in np.array_split(np.arange(len(mass_ratios)), int(np.clip(worth // 300, 1, 8))):
        low = mass_ratios[points[0] - 1] if points[0] else 0
        high = mass_ratios[points[-1]] if points[-1] + 1 < len(mass_ratios) else 1
        rows = (low <= samples.mass_ratio) & (samples.mass_ratio <= high)
        weight = samples.weight[rows] / samples.weight[rows].sum()
        mean = weight @ roots[rows]
        scatter = np.sqrt(weight @ (roots[rows] - mean) ** 2)
        width = max(0.9 * scatter * np.sum(weight**2) ** 0.2, 0.025 * mean, edges[1])
        kernel = np.exp(-0.5 * ((centres[:, None] - centres) / width) ** 2)
        prior = np.diff(_prior_below(samples, float(np.median(mass_ratios[points])), edges**2))
        smooth_prior = kernel @ prior
        ratio = (
            kernel
            @ np.histogram(roots[rows], edges, weights=weight)[0]
            / np.maximum(smooth_prior, 1e-300)
        )
        # Past the prior's end the samples say nothing.
        ratio *= smooth_prior > 1e-3 * smooth_prior.max()
        likelihood[:, points] = np.interp(np.sqrt(tides[:, points]), centres, ratio, right=0)
        peak = max(peak, ratio.max())
    # The floor leaves the ensemble's own weights in force when nothing in it fits.
    return likelihood / peak + 1e-12


def _prior_below(samples: Samples, mass_ratio: float, tides: np.ndarray) -> np.ndarray:
    """The sampling prior's probability below each lambda_tilde, up to a constant factor."""
    if samples.tidal_prior != "stars":
        return tides
    # The sum of two uniform variables has a trapezoid for its density.
    masses = np.array(1.0), np.array(mass_ratio)
    a = lambdas_to_lambda_tilde(*masses, samples.lambda_limit, 0)
    b = lambdas_to_lambda_tilde(*masses, 0, samples.lambda_limit)
    ramps = [np.maximum(np.minimum(tides, a + b) - corner, 0) ** 2 for corner in (0, a, b)]
    return (ramps[0] - ramps[1] - ramps[2]) / (2 * a * b)
