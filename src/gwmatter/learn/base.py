"""What gwmatter's own classifiers share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

Validation = tuple[Any, np.ndarray] | None


class MapEstimator(BaseEstimator):
    """Takes maps whole, where other estimators get them flattened, and takes no table."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class StoredClassifier(ClassifierMixin, BaseEstimator):
    """A classifier whose ``fit`` leaves a ``Stored`` predictor, which is all that gets saved."""

    predictor_: Any
    classes_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _encode(self, y: np.ndarray) -> np.ndarray:
        self.classes_, labels = np.unique(y, return_inverse=True)
        return labels

    def _label_sets(self, y: np.ndarray, possible: np.ndarray | None) -> np.ndarray:
        if possible is None:
            labels = self._encode(y)
            return np.eye(len(self.classes_), dtype=bool)[labels]
        self.classes_ = np.arange(possible.shape[1])
        return possible
