"""How well a value of lambda_tilde fits an event's samples, with their prior divided out."""

import numpy as np

from gwmatter.remnant.evidence.samples import Samples
from gwmatter.remnant.physics.conversions import lambdas_to_lambda_tilde

_BINS = 200
# No EOS is asked to match the root of lambda_tilde more closely than this fraction of it.
_NARROWEST = 0.025
# It leaves an ensemble's own weights in force when nothing in it fits.
_FLOOR = 1e-12


def stated_likelihood(lambda_tilde: np.ndarray, stated: np.ndarray | float) -> np.ndarray:
    """Of ``lambda_tilde``, relative to its peak, given one value in place of samples."""
    root = np.sqrt(stated)
    return (
        np.exp(-0.5 * ((np.sqrt(lambda_tilde) - root) / np.maximum(_NARROWEST * root, 0.1)) ** 2)
        + _FLOOR
    )


class TidalLikelihood:
    """At each of some mass points, whose ``mass_ratios`` are in order.

    In each slice of mass ratio it is the samples' density over their prior's. Both are smoothed
    alike, in the root of lambda_tilde, so their ratio stays finite where the prior vanishes. It is
    also found for ``replicates`` other sets of samples that the same analysis might have drawn.
    """

    def __init__(
        self, samples: Samples, measured: np.ndarray, mass_ratios: np.ndarray, replicates: int
    ) -> None:
        roots, rng = np.sqrt(measured), np.random.default_rng(0)
        self._edges = edges = np.linspace(0, 1.3 * roots.max() + 1, _BINS + 1)
        self._centres = centres = (edges[1:] + edges[:-1]) / 2
        self._slices = np.array_split(
            np.arange(len(mass_ratios)), int(np.clip(samples.worth // 300, 1, 8))
        )
        curves = []
        for points in self._slices:
            low = mass_ratios[points[0] - 1] if points[0] else 0
            high = mass_ratios[points[-1]] if points[-1] + 1 < len(mass_ratios) else 1
            rows = (low <= samples.mass_ratio) & (samples.mass_ratio <= high)
            weight = samples.weight[rows] / samples.weight[rows].sum()
            mean = weight @ roots[rows]
            scatter = np.sqrt(weight @ (roots[rows] - mean) ** 2)
            width = max(0.9 * scatter * np.sum(weight**2) ** 0.2, _NARROWEST * mean, edges[1])
            kernel = np.exp(-0.5 * ((centres[:, None] - centres) / width) ** 2)
            below = _prior_below(samples, float(np.median(mass_ratios[points])), edges**2)
            prior = kernel @ np.diff(below)
            histograms = _resampled(roots[rows], weight, edges, replicates, rng)
            # Past the prior's end the samples say nothing.
            curves.append(histograms @ kernel / np.where(prior > 1e-3 * prior.max(), prior, np.inf))
        # (slice, replicate, bin), with the samples as they are first.
        self._curves = np.array(curves) / max(curve[0].max() for curve in curves) + _FLOOR

    def at(self, lambda_tilde: np.ndarray) -> np.ndarray:
        """Of (eos, point) lambda_tilde, relative to its peak."""
        return np.hstack(
            [
                np.interp(np.sqrt(lambda_tilde[:, points]), self._centres, curves[0], right=_FLOOR)
                for points, curves in zip(self._slices, self._curves, strict=True)
            ]
        )

    def changes(self, lambda_tilde: np.ndarray, points: np.ndarray) -> np.ndarray:
        """(replicate, row) factors on the likelihood of each row's lambda_tilde, at its masses."""
        which = np.searchsorted([each[-1] for each in self._slices], points)
        bins = np.searchsorted(self._edges[1:-1], np.sqrt(lambda_tilde))
        return (self._curves[:, 1:] / self._curves[:, :1])[which, :, bins].T


def _resampled(
    values: np.ndarray, weight: np.ndarray, edges: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(1 + count, bin) probabilities: the histogram, and then its Bayesian bootstraps."""
    bins = (values / edges[1]).astype(int)
    histogram, squares = (np.bincount(bins, each, _BINS) for each in (weight, weight**2))
    worth = np.maximum(histogram**2 / np.maximum(squares, 1e-300), 1)
    histograms = np.vstack([histogram, histogram * rng.gamma(worth, 1 / worth, (count, _BINS))])
    return histograms / histograms.sum(axis=1, keepdims=True)


def _prior_below(samples: Samples, mass_ratio: float, lambda_tilde: np.ndarray) -> np.ndarray:
    """The sampling prior's probability below each lambda_tilde, up to a constant factor."""
    if samples.tidal_prior != "stars":
        return lambda_tilde
    # The sum of two uniform variables has a trapezoid for its density.
    masses = np.array(1.0), np.array(mass_ratio)
    a = lambdas_to_lambda_tilde(*masses, samples.lambda_limit, 0)
    b = lambdas_to_lambda_tilde(*masses, 0, samples.lambda_limit)
    ramps = [np.maximum(np.minimum(lambda_tilde, a + b) - corner, 0) ** 2 for corner in (0, a, b)]
    return (ramps[0] - ramps[1] - ramps[2]) / (2 * a * b)
