"""What the ridge tracker believes of a map: a histogram for each of its questions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gwmatter.learn.interface.contracts import Classifier, Inputs
from gwmatter.learn.model import histogram_quantiles
from gwmatter.learn.storage import Stored
from gwmatter.supernova.physics.axes import KNOT_TIMES, LONG, ROW_HZ

# The middle of each bin. A ridge may rise out of the map, so its bins go on above it.
SLOPES = np.arange(20.0, 4400, 40)
RIDGE_HZ = LONG.map_frequencies[0] + ROW_HZ * np.arange(96)
BOUNCE_LATE = np.linspace(-0.3, 0.3, 7)
# The tracker's outputs, one question after another.
SIZES = (len(SLOPES), 2, len(BOUNCE_LATE), len(KNOT_TIMES) * len(RIDGE_HZ))


class Beliefs(NamedTuple):
    """(event, bin) histograms, but for the (event,) probability that a ridge is ``rising``, and the
    (event, knot, bin) ``ridge``."""

    slope: np.ndarray
    rising: np.ndarray
    bounce_late: np.ndarray
    ridge: np.ndarray


@dataclass
class TrackedRidge(Stored):
    """As a regressor, it gives the slope."""

    network: Classifier

    def beliefs(self, X: Inputs) -> Beliefs:
        parts = np.split(self.network.predict_proba(X), np.cumsum(SIZES)[:-1], axis=1)
        parts[-1] = parts[-1].reshape(-1, len(KNOT_TIMES), len(RIDGE_HZ))
        slope, rising, late, ridge = (part / part.sum(axis=-1, keepdims=True) for part in parts)
        return Beliefs(slope, rising[:, 0], late, ridge)

    def predict(self, X: Inputs) -> np.ndarray:
        return quantiles(self.beliefs(X).slope, SLOPES)


def quantiles(histograms: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """(row, 3) low, median and high points, given the middles of evenly spaced bins."""
    edges = middles[0] + (np.arange(len(middles) + 1) - 0.5) * (middles[1] - middles[0])
    return histogram_quantiles(histograms, edges)
