"""scikit-learn's gradient boosting, stopped early on groups that were set aside."""

from typing import Self

import numpy as np
from scipy.special import log_softmax
from sklearn.ensemble import GradientBoostingClassifier

from gwmatter.learn.interface.contracts import Inputs, Stopping, Validation

PATIENCE = 15


class StoppedGradientBoosting(GradientBoostingClassifier):
    """scikit-learn's own early stopping splits rows at random, and so validates on near-copies."""

    def fit(
        self,
        X: Inputs,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        validation: Validation = None,
        stopping: Stopping | None = None,
    ) -> Self:
        if validation is None:
            trees = round(stopping["trees"]) if stopping else self.n_estimators
            self.stopping_ = {"trees": trees}
            return super().fit(X, y, sample_weight, monitor=lambda stage, *_: stage + 1 >= trees)
        losses: list[float] = []
        stages = None

        def has_stalled(stage: int, *_: object) -> bool:
            nonlocal stages
            # The generator reads each tree as it is reached, so it can follow the fit.
            stages = stages or self.staged_decision_function(validation[0])
            logits = next(stages)
            if logits.shape[1] == 1:
                logits = np.hstack([np.zeros_like(logits), logits])
            labels = np.searchsorted(self.classes_, validation[1])
            losses.append(-log_softmax(logits, axis=1)[np.arange(len(labels)), labels].mean())
            return stage - int(np.argmin(losses)) >= PATIENCE

        super().fit(X, y, sample_weight, monitor=has_stalled)
        self.n_estimators_ = int(np.argmin(losses)) + 1
        self.estimators_: np.ndarray = self.estimators_[: self.n_estimators_]
        self.stopping_ = {"trees": self.n_estimators_}
        return self
