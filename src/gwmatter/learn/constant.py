"""The baseline that ignores the inputs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.utils import Tags

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.interface.estimators import StoredClassifier
from gwmatter.learn.interface.features import flat
from gwmatter.learn.scoring.frequencies import class_frequencies
from gwmatter.learn.storage import Stored


@dataclass
class Constant(Stored):
    probabilities: np.ndarray

    def predict_proba(self, X: Inputs) -> np.ndarray:
        return np.tile(self.probabilities, (len(flat(X)), 1))


class ClassFrequencies(StoredClassifier):
    """Unlike scikit-learn's dummy, it counts the rows whose label is a set of classes."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags

    def fit(self, X: Inputs, y: np.ndarray, possible: np.ndarray | None = None) -> Self:
        _, y = self._training_rows(X, y)
        sets, counts = np.unique(self._label_sets(y, possible), axis=0, return_counts=True)
        self.predictor_ = Constant(class_frequencies(sets, counts[None])[0])
        return self
