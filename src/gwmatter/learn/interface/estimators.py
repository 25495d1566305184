"""What gwmatter's own estimators share."""

import inspect
from collections.abc import Mapping
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gwmatter.errors import require
from gwmatter.learn.interface.contracts import Classifier, Inputs, Predictor
from gwmatter.learn.interface.features import column_names, named_columns


class CheckedEstimator(BaseEstimator):
    """Checks its parameters, and its rows as scikit-learn does, but takes columns in any order."""

    def check_parameters(self) -> None:
        """A number whose default is not negative may not be negative either."""
        for name, parameter in inspect.signature(type(self), eval_str=True).parameters.items():
            kind = {int: Integral, float: Real}.get(parameter.annotation)
            if (
                kind is not None
                and isinstance(parameter.default, int | float)
                and parameter.default >= 0
            ):
                value = getattr(self, name)
                require(
                    isinstance(value, Real) and isinstance(value, kind) and float(value) >= 0,
                    f"{name} must be a {'whole ' * (kind is Integral)}number of zero or more, "
                    f"not {value!r}",
                )

    def _training_rows(self, X: Inputs, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        X = _frame(X) if isinstance(X, Mapping) and column_names(X) else X
        return validate_data(self, X, y, ensure_min_samples=2, **self._accepted())

    def _rows(self, X: Inputs) -> np.ndarray:
        if self._columns and column_names(X):
            X = _frame(named_columns(X, self._columns))
        return validate_data(self, X, reset=False, **self._accepted())

    @property
    def _columns(self) -> list[str] | None:
        return list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None

    def _accepted(self) -> dict[str, bool]:
        return {"allow_nd": True, "ensure_all_finite": not get_tags(self).input_tags.allow_nan}


class MapEstimator(CheckedEstimator):
    """Takes maps whole, where other estimators get them flattened, and takes no table."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


class StoredClassifier(ClassifierMixin, CheckedEstimator):
    """A classifier whose ``fit`` leaves a ``Stored`` predictor, which is all that gets saved."""

    predictor_: Classifier
    classes_: np.ndarray

    def predict_proba(self, X: Inputs) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict_proba(self._rows(X))

    def predict(self, X: Inputs) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def fitted_predictor(self) -> Predictor:
        """A subclass that predicts in its own way has to be kept whole."""
        is_plain = type(self).predict_proba is StoredClassifier.predict_proba
        return self.predictor_ if is_plain else self

    def _encode(self, y: np.ndarray) -> np.ndarray:
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        require(len(self.classes_) > 1, "the rows have one class, so there is nothing to learn")
        return labels

    def _label_sets(self, y: np.ndarray, possible: np.ndarray | None) -> np.ndarray:
        if possible is None:
            labels = self._encode(y)
            return np.eye(len(self.classes_), dtype=bool)[labels]
        self.classes_ = np.arange(possible.shape[1])
        return possible


def _frame(columns: Mapping[str, ArrayLike]) -> Inputs:
    """Only tables need pandas, which a machine that trains networks may lack."""
    import pandas as pd

    return pd.DataFrame(columns)


def row_weights(sample_weight: ArrayLike | None, rows: int) -> np.ndarray:
    """(row,) weights, which are ones if none are given."""
    if sample_weight is None:
        return np.ones(rows)
    weight = check_array(sample_weight, ensure_2d=False, dtype=float, ensure_non_negative=True)
    require(weight.shape == (rows,), f"sample_weight has shape {weight.shape}, for {rows} rows")
    require(weight.any(), "the sample weights are all zero")
    return weight
