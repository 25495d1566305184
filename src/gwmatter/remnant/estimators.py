"""Classifiers of remnants that learn from bounds and respect the physics."""

from typing import Any

import numpy as np
from sklearn.base import clone

from gwmatter.errors import require
from gwmatter.learn.base import StoredClassifier
from gwmatter.learn.ordinal import MonotoneBoosting, OrdinalLogit
from gwmatter.remnant.lifetime import SIGNS, LifetimeModel, features

# Below about this mass ratio the lighter star is torn apart, and its debris sinks the heavier.
DISRUPTION_MASS_RATIO = 0.7


class LifetimeClassifier(StoredClassifier):
    """An ordinal model, a monotone boosted one, or the average of both."""

    def __init__(
        self,
        ordinal: OrdinalLogit | None = None,
        monotone: MonotoneBoosting | None = None,
        members: int = 100,
    ) -> None:
        self.ordinal = ordinal
        self.monotone = monotone
        self.members = members

    def check_layout(self, layout: list[Any]) -> None:
        require("lambda_tilde" in layout, "this model is for dataset=mergers")
        require(
            self.ordinal is not None or self.monotone is not None,
            "give it an ordinal or a monotone part",
        )

    def fit(
        self,
        X: Any,
        y: np.ndarray,
        possible: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
    ) -> "LifetimeClassifier":
        table, possible = features(X), self._label_sets(y, possible)
        parts = [clone(part) for part in (self.ordinal, self.monotone) if part is not None]
        if self.ordinal is not None:
            parts[0].set_params(bends={list(SIGNS).index("mass_ratio"): DISRUPTION_MASS_RATIO})
        for part in parts:
            part.set_params(
                signs=list(SIGNS.values())[: table.shape[1]], members=self.members // len(parts)
            )
            part.fit(table, y, possible, groups, sample_weight)
        self.predictor_ = LifetimeModel([part.predictor_ for part in parts])
        return self
