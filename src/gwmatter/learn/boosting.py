"""LightGBM, stopped early on groups that were set aside, and saved as its own text."""

from dataclasses import dataclass
from typing import Self

import lightgbm
import numpy as np
from sklearn.utils import Tags

from gwmatter.cores import cores
from gwmatter.errors import InputError
from gwmatter.learn.interface.contracts import Inputs, Stopping, Validation
from gwmatter.learn.interface.estimators import StoredClassifier, row_weights
from gwmatter.learn.interface.features import flat
from gwmatter.learn.storage import Stored


def threads_for(features: np.ndarray) -> int:
    """On a small table, threads spend longer waiting for each other than working."""
    return 1 if features.size < 10**5 else cores()


def base_params(features: np.ndarray) -> dict[str, object]:
    repeatable = {"deterministic": True, "force_col_wise": True}
    return repeatable | {"verbose": -1, "min_data_in_bin": 1, "num_threads": threads_for(features)}


@dataclass
class BoostedTrees(Stored):
    text: str
    columns: list[str] | None = None

    def predict_proba(self, X: Inputs) -> np.ndarray:
        features = flat(X, self.columns)
        booster = lightgbm.Booster(model_str=self.text)
        given = np.asarray(booster.predict(features, num_threads=threads_for(features)))
        return given if given.ndim == 2 else np.column_stack([1 - given, given])

    @property
    def feature_importances_(self) -> np.ndarray:
        return lightgbm.Booster(model_str=self.text).feature_importance("gain")


class LightGBM(StoredClassifier):
    def __init__(
        self,
        n_estimators: int = 300,
        learning_rate: float = 0.1,
        max_depth: int = 3,
        min_child_samples: int = 5,
        reg_lambda: float = 1.0,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        max_bin: int = 63,
        patience: int = 15,
        random_state: int = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_child_samples = min_child_samples
        self.reg_lambda = reg_lambda
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.max_bin = max_bin
        self.patience = patience
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(
        self,
        X: Inputs,
        y: np.ndarray,
        sample_weight: np.ndarray | None = None,
        validation: Validation = None,
        stopping: Stopping | None = None,
    ) -> Self:
        rows, y = self._training_rows(X, y)
        features, weight = flat(rows), row_weights(sample_weight, len(y))
        train = lightgbm.Dataset(features, self._encode(y), weight=weight)
        params = (
            self.get_params() | base_params(features) | {"subsample_freq": 1, "objective": "binary"}
        )
        if len(self.classes_) > 2:
            params |= {"objective": "multiclass", "num_class": len(self.classes_)}
        rounds, patience, checks = params.pop("n_estimators"), params.pop("patience"), []
        if stopping is not None:
            rounds = round(stopping["trees"])
        if validation is not None:
            labels = np.searchsorted(self.classes_, validation[1])
            checks = [train.create_valid(flat(self._rows(validation[0])), labels)]
            params["early_stopping_round"] = patience
        try:
            booster = lightgbm.train(params, train, rounds, checks)
        except lightgbm.basic.LightGBMError as error:
            raise InputError(f"LightGBM refuses its settings: {error}") from None
        self.predictor_ = BoostedTrees(booster.model_to_string(), self._columns)
        self.stopping_ = {"trees": booster.best_iteration or rounds}
        return self
