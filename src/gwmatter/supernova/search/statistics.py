"""The fitted forms of the searches of long maps. They need only NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.storage import Stored
from gwmatter.supernova.conditioning.maps import short_part
from gwmatter.supernova.search import detection

# A few hundred maps at a time stay in the processor's cache.
_MAPS_AT_ONCE = 128
# No pixel counts for more than this, so that what is left of a glitch is little.
LOUDEST_PIXEL = 14.0
# Beyond this the exponential overflows.
_SUREST_LOG_ODDS = 600


@dataclass
class Statistic(Stored, ABC):
    """``calibration`` is the slope and intercept that make the statistic a signal's log-odds."""

    calibration: np.ndarray

    @abstractmethod
    def of(self, maps: np.ndarray) -> np.ndarray:
        """(event,) from (event, frequency, time) energy."""

    def scores(self, X: Inputs) -> np.ndarray:
        return np.concatenate([self.of(maps) for maps in in_pieces(X)]).astype(float)

    def predict_proba(self, X: Inputs) -> np.ndarray:
        log_odds = np.polyval(self.calibration, self.scores(X)).clip(
            -_SUREST_LOG_ODDS, _SUREST_LOG_ODDS
        )
        return 1 / (1 + np.exp(np.outer(log_odds, [-1, 1])))


@dataclass
class Templates(Statistic):
    """The log of the likelihood ratio, averaged over templates.

    Each block of columns is first reduced to a few features, by the (block, pixel, feature)
    ``basis``. A template's log ratio is linear in those: (feature, template) ``weights``.
    """

    basis: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    def __post_init__(self) -> None:
        # They are stored in half precision, which a processor cannot multiply quickly.
        self._basis, self._weights = self.basis.astype("f4"), self.weights.astype("f4")

    def of(self, maps: np.ndarray) -> np.ndarray:
        return log_sum_exp(features(maps, self._basis) @ self._weights + self.offsets)


@dataclass
class Boxes(Statistic):
    """The significance of the energy in the loudest box.

    ``corners`` is (box, 4): the first and one-past-last row, and then column. ``mean`` and
    ``spread`` are those of noise's cube root of energy, which is nearly Gaussian.
    """

    corners: np.ndarray
    mean: np.ndarray
    spread: np.ndarray

    def of(self, maps: np.ndarray) -> np.ndarray:
        return ((box_roots(maps, self.corners) - self.mean) / self.spread).max(axis=1)


@dataclass
class Tracks(Statistic):
    """The statistic of the paper's datasets, on their part of the map."""

    def of(self, maps: np.ndarray) -> np.ndarray:
        return detection.statistic(short_part(maps))


def in_pieces(X: Inputs) -> Iterator[np.ndarray]:
    maps = np.asarray(X)[:, 0]
    for start in range(0, len(maps), _MAPS_AT_ONCE):
        yield maps[start : start + _MAPS_AT_ONCE].astype("f4", copy=False)


def in_blocks(maps: np.ndarray, blocks: int) -> np.ndarray:
    """(block, event, pixel) from (event, frequency, time)."""
    return maps.swapaxes(1, 2).reshape(len(maps), blocks, -1).swapaxes(0, 1)


def features(maps: np.ndarray, basis: np.ndarray, loudest: float = LOUDEST_PIXEL) -> np.ndarray:
    """(event, feature)."""
    blocks = in_blocks(np.minimum(maps, np.float32(loudest)), len(basis))
    return (blocks @ basis).swapaxes(0, 1).reshape(len(maps), -1)


def box_roots(maps: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """(event, box) cube roots of energy."""
    capped = np.minimum(maps, np.float32(LOUDEST_PIXEL))
    total = np.pad(capped.cumsum(axis=1).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))
    low, high, start, end = corners.T
    return np.cbrt(
        total[:, high, end] - total[:, low, end] - total[:, high, start] + total[:, low, start]
    )


def log_sum_exp(values: np.ndarray) -> np.ndarray:
    """Over the last axis, floored because subnormal numbers slow a CPU tenfold."""
    peak = values.max(axis=-1, keepdims=True)
    return np.log(np.exp(np.maximum(values - peak, -30)).sum(axis=-1)) + peak[..., 0]
