"""Searches of long maps for a signal, as estimators: templates, and two baselines."""

from itertools import combinations, product
from typing import Self

import numpy as np
from scipy import linalg, ndimage, optimize, special
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.utils.extmath import randomized_svd

from gwmatter.errors import require
from gwmatter.learn.interface.contracts import Layout
from gwmatter.learn.interface.estimators import MapEstimator, StoredClassifier
from gwmatter.learn.scoring.metrics import FALSE_ALARM_RATE
from gwmatter.supernova.conditioning.maps import ENERGY_PER_PIXEL
from gwmatter.supernova.physics.axes import LONG
from gwmatter.supernova.search import statistics
from gwmatter.supernova.search.statistics import in_blocks, in_pieces

_BLOCKS = 7
# Below this lie scattered light and the inspirals of black holes, and little of a supernova.
_LOWEST_HZ = 80
# Templates are made of loud signals' maps, but are tuned to find a faint one. Its match to its own
# template lies _DEFLECTION standard deviations above the noise's.
_LOUD_SNR, _FAINT_SNR, _DEFLECTION = 25, 9, 3.5
_MAPS_A_TEMPLATE, _MOST_SHAPES = 12, 20_000
# How far the last fit may move a template's log weight, and its scale.
_OFFSET_WIDTH, _SCALE_WIDTH = 0.7, 0.1
# The patterns come from at most this many maps, blurred over this many pixels.
_MAPS_FOR_PATTERNS, _BLUR_PIXELS = 4000, 0.8
# A signal with this log likelihood ratio is found whatever the weights.
_SURE_LOG_RATIO = 15
# The calibration's two parameters are divided by this, so that all have a like effect on the loss.
_CALIBRATION_SCALE = 30
_BOX_EDGES_S = (0, 0.06, 0.12, 0.2, 0.3, 0.45, 0.7, 1.0, 1.56)
_BOX_EDGES_HZ = (40, 80, 200, 300, 450, 650, 850, 1100, 1610)


class _Search(StoredClassifier, MapEstimator):
    def check_layout(self, layout: Layout) -> None:
        require(layout == LONG.layout, "this search needs dataset=supernovae_long")

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """The first class is the signals."""
        maps, y = self._training_rows(X, y)
        is_signal = self._encode(y) == 0
        self.check_layout(list(maps.shape[1:]))
        statistic = self._statistic(maps, is_signal)
        fitted = LogisticRegression().fit(statistic.scores(maps)[:, None], is_signal)
        statistic.calibration = np.append(fitted.coef_, fitted.intercept_)
        self.predictor_ = statistic
        return self

    def _statistic(self, maps: np.ndarray, is_signal: np.ndarray) -> statistics.Statistic:
        raise NotImplementedError


class TemplateSearch(_Search):
    """Clusters the loud signals' maps into ``templates``, each of which is matched against the
    noise's own covariance. A last fit weighs them, on all the rows and their glitches.

    ``features`` is how many numbers stand for each quarter of a second.
    """

    def __init__(self, templates: int = 600, features: int = 48, random_state: int = 0) -> None:
        self.templates = templates
        self.features = features
        self.random_state = random_state

    def _statistic(self, maps: np.ndarray, is_signal: np.ndarray) -> statistics.Statistic:
        require(min(self.templates, self.features) >= 1, "templates and features are 1 or more")
        shapes = _faint_shapes(maps, is_signal)
        basis = self._basis(shapes)
        rows = np.vstack(
            [statistics.features(piece, basis.astype("f4")) for piece in in_pieces(maps)]
        )
        noise = rows[~is_signal].astype(float)
        # With few rows of noise, their covariance shrinks to its diagonal.
        covariance, trust = np.cov(noise.T), len(noise) / (len(noise) + 2 * noise.shape[1])
        covariance = trust * covariance + (1 - trust) * np.diag(np.diag(covariance) + 1e-6)
        whitening = linalg.inv(linalg.cholesky(covariance))

        directions = statistics.features(shapes, basis.astype("f4")) @ whitening
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        count = min(self.templates, 1 + len(shapes) // _MAPS_A_TEMPLATE)
        clusters = KMeans(
            count, init="random", n_init=1, max_iter=20, random_state=self.random_state
        )
        sizes = np.bincount(clusters.fit_predict(directions.astype("f4")), minlength=count)
        centres = clusters.cluster_centers_
        weights = whitening @ (centres / np.linalg.norm(centres, axis=1, keepdims=True)).T

        centre = noise.mean(axis=0)
        matches = ((rows - centre) @ weights).astype("f4")
        scales, offsets = _weighed(matches, is_signal, np.log((sizes + 1) / sizes.sum()))
        stored = (weights * scales).astype("f2")
        return statistics.Templates(
            np.ones(2), basis, stored, (offsets - centre @ stored).astype("f4")
        )

    def _basis(self, shapes: np.ndarray) -> np.ndarray:
        """(block, pixel, feature): the leading patterns of each block of columns."""
        smooth = ndimage.gaussian_filter(
            shapes[:_MAPS_FOR_PATTERNS], (0, _BLUR_PIXELS, _BLUR_PIXELS)
        )
        smooth[:, LONG.map_frequencies < _LOWEST_HZ] = 0
        count = min(self.features, len(smooth))
        patterns = [
            randomized_svd(block, count, n_iter=3, random_state=self.random_state)[2].T
            for block in in_blocks(smooth, _BLOCKS)
        ]
        return np.array(patterns, "f2")


class ExcessPower(_Search):
    """The field's usual search: the energy in the loudest of some time-frequency ``boxes``.

    They are chosen one by one from a grid, each to find the most training signals.
    """

    def __init__(self, boxes: int = 30) -> None:
        self.boxes = boxes

    def _statistic(self, maps: np.ndarray, is_signal: np.ndarray) -> statistics.Statistic:
        require(self.boxes >= 1, "boxes is 1 or more")
        rows = np.searchsorted(LONG.map_frequencies, _BOX_EDGES_HZ)
        columns = np.searchsorted(LONG.map_times, _BOX_EDGES_S)
        corners = np.array(
            [(*a, *b) for a, b in product(*(combinations(e, 2) for e in (rows, columns)))]
        )
        roots = np.vstack([statistics.box_roots(piece, corners) for piece in in_pieces(maps)])
        mean, spread = roots[~is_signal].mean(axis=0), roots[~is_signal].std(axis=0)
        signal, noise = (
            ((roots[side] - mean) / spread).T.copy() for side in (is_signal, ~is_signal)
        )
        chosen: list[int] = []
        rank = int(noise.shape[1] * (1 - FALSE_ALARM_RATE))
        for _ in range(min(self.boxes, len(corners))):
            found = (signal > np.partition(noise, rank)[:, [rank]]).sum(axis=1)
            found[chosen] = -1
            chosen.append(best := int(found.argmax()))
            signal, noise = np.maximum(signal, signal[best]), np.maximum(noise, noise[best])
        return statistics.Boxes(np.ones(2), corners[chosen], mean[chosen], spread[chosen])


class RisingTracks(_Search):
    """The search that marks the events of dataset=supernovae as detected:
    straight rising tracks from 0.1 to 0.6 s."""

    def _statistic(self, maps: np.ndarray, is_signal: np.ndarray) -> statistics.Statistic:
        return statistics.Tracks(np.ones(2))


def _faint_shapes(maps: np.ndarray, is_signal: np.ndarray) -> np.ndarray:
    """(signal, frequency, time): the best weight of each pixel, were a loud signal faint."""
    excess = np.concatenate([(piece - 1).sum(axis=(1, 2)) for piece in in_pieces(maps)])
    loud = np.flatnonzero(is_signal & (excess * ENERGY_PER_PIXEL > _LOUD_SNR**2))[:_MOST_SHAPES]
    require(
        len(loud) >= _MAPS_A_TEMPLATE,
        f"templates are made of signals with an SNR over {_LOUD_SNR}, and there are {len(loud)}; "
        "raise dataset.snr or dataset.events",
    )
    shapes = maps[loud, 0].astype("f4") - 1
    shapes *= (_FAINT_SNR**2 / ENERGY_PER_PIXEL / excess[loud])[:, None, None]
    return shapes / (1 + np.abs(shapes))


def _weighed(
    matches: np.ndarray, is_signal: np.ndarray, log_prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each template's scale and offset, by logistic regression of the average likelihood ratio.

    ``matches`` is (row, template), with unit variance in noise.
    """
    start = np.array([np.full(len(log_prior), _DEFLECTION), log_prior - _DEFLECTION**2 / 2])
    widths = np.array([[_SCALE_WIDTH * _DEFLECTION], [_OFFSET_WIDTH]])
    first_ratio = statistics.log_sum_exp(matches * _DEFLECTION + start[1].astype("f4"))
    unsure = ~is_signal | (first_ratio < _SURE_LOG_RATIO)
    matches, is_signal = matches[unsure], is_signal[unsure]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        moves, (slope, intercept) = (
            flat[:-2].reshape(2, -1),
            flat[-2:] / _CALIBRATION_SCALE + (1, 0),
        )
        scales, offsets = (start + widths * moves).astype("f4")
        terms = matches * scales + offsets
        ratio = statistics.log_sum_exp(terms)
        odds = slope * ratio + intercept
        error = special.expit(odds) - is_signal
        pulls = (
            np.exp(np.maximum(terms - ratio[:, None], -30)) * (slope * error).astype("f4")[:, None]
        )
        gradient = widths * [np.einsum("rt,rt->t", pulls, matches), pulls.sum(axis=0)] + moves
        value = np.sum(np.logaddexp(0, odds) - odds * is_signal) + np.sum(moves**2) / 2
        return value, np.append(
            gradient, np.array([error @ ratio, error.sum()]) / _CALIBRATION_SCALE
        )

    best = optimize.minimize(
        loss, np.zeros(start.size + 2), jac=True, method="L-BFGS-B", options={"maxiter": 25}
    )
    scales, offsets = start + widths * best.x[:-2].reshape(2, -1)
    return scales, offsets
