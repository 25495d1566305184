"""Even out the classes of the training rows."""

from collections import Counter
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_sample_weight

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.interface.contracts import Sampler
from gwmatter.learn.interface.estimators import CheckedEstimator
from gwmatter.learn.interface.features import flat


class Smote(CheckedEstimator):
    """imbalanced-learn's SMOTE, with fewer neighbours when a class is too small for them."""

    def __init__(self, k_neighbors: int = 5, random_state: int | None = None) -> None:
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Only checks the rows, as imbalanced-learn's samplers do."""
        self._training_rows(X, y)
        return self

    def fit_resample(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from imblearn.over_sampling import SMOTE

        counts = Counter(y.tolist())
        most = max(counts.values())
        goals = {label: most for label, count in counts.items() if 1 < count < most}
        if not goals:
            return X, y
        neighbours = min(self.k_neighbors, *(counts[label] - 1 for label in goals))
        smote = SMOTE(
            sampling_strategy=goals, k_neighbors=neighbours, random_state=self.random_state
        )
        return smote.fit_resample(X, y)


def class_weights(data: Dataset) -> np.ndarray:
    """Weights that give every class the same total; a row with several classes keeps 1."""
    labels, weights = data.labels, np.ones(len(data))
    weights[labels >= 0] = compute_sample_weight("balanced", labels[labels >= 0])
    return weights


def resample(data: Dataset, sampler: Sampler, seed: int) -> Dataset:
    """Resample the rows that have one class, and keep the others as they are."""
    sampler = clone(sampler)
    if "random_state" in sampler.get_params():
        sampler.set_params(random_state=seed)
    labels, features = data.labels, flat(data.inputs)
    single = labels >= 0
    # Neighbours in a table would otherwise be decided by the column with the largest unit.
    scale = np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), 1) if data.is_table else 1
    drawn, drawn_labels = sampler.fit_resample(features[single] / scale, labels[single])

    # A new row takes its description, and so its group, from some row of its class.
    rng, source = np.random.default_rng(seed), np.zeros(len(drawn), int)
    for label in np.unique(drawn_labels):
        new, old = drawn_labels == label, np.flatnonzero(labels == label)
        source[new] = np.append(old, rng.choice(old, new.sum()))[: new.sum()]
    balanced = data.take(np.append(source, np.flatnonzero(~single)))
    features = np.vstack([drawn * scale, features[~single]])
    if data.is_table:
        return replace(balanced, inputs=pd.DataFrame(features, columns=list(data.inputs)))
    return replace(balanced, inputs=features.reshape(-1, *data.layout))
