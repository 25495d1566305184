"""The ridge tracker as an estimator. It is scored as a regressor of the slope."""

from typing import Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.interface.contracts import OnEpoch, Predictor, Stopping, Validation
from gwmatter.learn.neural import NetworkEstimator
from gwmatter.supernova.measurement.beliefs import (
    BOUNCE_LATE,
    RIDGE_HZ,
    SIZES,
    SLOPES,
    TrackedRidge,
)
from gwmatter.supernova.physics.axes import KNOT_COLUMNS, ROW_HZ

# How much each question counts in the loss. The knots are many, and say much the same.
_WEIGHTS = {"slope": 1.5, "rising": 1.0, "bounce": 1.0, "knot": 0.4}


class RidgeTracker(RegressorMixin, NetworkEstimator):
    """Also learns where the ridge runs, whether there is one, and whether the bounce time fits."""

    further_targets = ("has_ridge", "bounce_late", *KNOT_COLUMNS)
    _probe_outputs = sum(SIZES)

    def fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        validation: Validation = None,
        on_epoch: OnEpoch | None = None,
        stopping: Stopping | None = None,
        checkpoints: Checkpoints | None = None,
    ) -> Self:
        """``y`` is (row, target): the slope, and then the ``further_targets``."""
        maps, _ = self._training_rows(X, y[:, 0])
        aside = validation and (self._rows(validation[0]), _histograms(validation[1]))
        network = self._train(maps, _histograms(y), aside, on_epoch, stopping, checkpoints)
        # One temperature cannot suit every question.
        network.temperature = 1.0
        self.predictor_ = TrackedRidge(network)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict(self._rows(X))

    def fitted_predictor(self) -> Predictor:
        return self.predictor_


def _histograms(targets: np.ndarray) -> np.ndarray:
    """(row, output) weights of the true answers, which are zero where a question has none."""
    (slope, has_ridge, late), knots = targets.T[:3, :, None], targets[:, 3:, None]

    def nearest(values: np.ndarray, middles: np.ndarray) -> np.ndarray:
        return np.eye(len(middles), dtype="f4")[np.abs(values - middles).argmin(axis=1)]

    distance = np.abs(knots.clip(RIDGE_HZ[0], RIDGE_HZ[-1]).astype("f4") - RIDGE_HZ.astype("f4"))
    between_bins = np.nan_to_num(np.maximum(1 - distance / ROW_HZ, 0))
    parts = [
        _WEIGHTS["slope"] * nearest(slope, SLOPES) * has_ridge * (late == 0),
        _WEIGHTS["rising"] * np.hstack([has_ridge, 1 - has_ridge]),
        _WEIGHTS["bounce"] * nearest(late, BOUNCE_LATE) * has_ridge,
        _WEIGHTS["knot"] * between_bins.reshape(len(targets), -1),
    ]
    return np.hstack(parts, dtype="f4")
