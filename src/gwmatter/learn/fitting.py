"""The one way that a model is fitted, for the tuner, the folds and the final model alike."""

import inspect
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import BaseEnsemble
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from threadpoolctl import ThreadpoolController

from gwmatter.cores import cores
from gwmatter.errors import InputError, require
from gwmatter.learn.balance import class_weights, resample
from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.interface.contracts import (
    ChecksLayout,
    ChecksParameters,
    Inputs,
    LearnsMore,
    LeavesPredictor,
    OnEpoch,
    Sampler,
    Stopping,
)
from gwmatter.learn.interface.features import flat
from gwmatter.learn.model import Model
from gwmatter.learn.splits import set_aside

VALIDATION_FRACTION = 0.15
_SMALL_TABLE_ROWS = 20_000
_threads = ThreadpoolController()


class Fit(NamedTuple):
    """``stopping`` is what the validation rows chose, if the estimator can be told it."""

    model: Model
    stopping: Stopping | None


@dataclass
class Recipe:
    """An unfitted estimator, a sampler or class weights to balance with, and a seed.

    ``tuned`` holds the parameters that were set after the estimator was built.
    """

    estimator: BaseEstimator
    sampler: Sampler | None = None
    class_weights: bool = False
    seed: int = 0
    tuned: Mapping[str, object] = field(default_factory=dict)

    def with_params(self, params: Mapping[str, object]) -> "Recipe":
        """A name such as ``options.depth`` sets one entry of a parameter that is a dict."""
        estimator = clone(self.estimator)
        for name, value in params.items():
            parameter, _, entry = name.partition(".")
            if entry:
                value = {**(estimator.get_params()[parameter] or {}), entry: value}
            estimator.set_params(**{parameter: value})
        return replace(self, estimator=estimator, tuned={**self.tuned, **params})

    def param(self, name: str) -> object:
        """By the same names, and None for a dict's entry that is not set."""
        parameter, _, entry = name.partition(".")
        value = self.estimator.get_params()[parameter]
        return (value or {}).get(entry) if entry else value

    def check(self, data: Dataset) -> None:
        """Refuse what cannot work, before anything is fitted."""
        name, asks = type(self.estimator).__name__, _fit_arguments(self.estimator)
        if data.classes:
            require(hasattr(self.estimator, "predict_proba"), f"{name} gives no probabilities")
            require(
                len(set(data.labels[data.answered]) - {-1}) > 1,
                "fewer than two classes have a usable row, so there is nothing to learn",
            )
        else:
            require(
                self.sampler is None and not self.class_weights,
                "a regressor has no classes to balance; use balance=none",
            )
        require(
            not self.class_weights or "sample_weight" in asks,
            f"{name} takes no sample weights; use balance=smote or balance=none",
        )
        lacking = [column for column in _further_targets(self.estimator) if column not in data.rows]
        require(
            not lacking, f"{name} learns from {', '.join(lacking[:2])}, which this dataset lacks"
        )
        tags = get_tags(self.estimator).input_tags
        require(tags.two_d_array or not data.is_table, f"{name} needs maps, and this is a table")
        _check_parameters(self.estimator)
        if isinstance(self.estimator, ChecksLayout):
            self.estimator.check_layout(data.layout)

    @property
    def takes_stopping(self) -> bool:
        return {"validation", "stopping"} <= set(_fit_arguments(self.estimator))

    def fit(self, data: Dataset, on_epoch: OnEpoch | None = None) -> Model:
        return self.fit_and_stop(data, on_epoch).model

    def fit_and_stop(
        self,
        data: Dataset,
        on_epoch: OnEpoch | None = None,
        stopping: Stopping | None = None,
        checkpoints: Checkpoints | None = None,
    ) -> Fit:
        """Set whole groups aside for early stopping, unless it is known where to stop. Then
        balance what is left, and fit."""
        estimator = clone(self.estimator)
        seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
        estimator.set_params(**dict.fromkeys(seeds, self.seed))
        asks = _fit_arguments(estimator)
        flatten = not data.is_table and not get_tags(estimator).input_tags.three_d_array

        takes_bounds = "possible" in asks or not data.classes
        further = _further_targets(estimator)
        rows = np.flatnonzero((data.answered | bool(further)) & (takes_bounds | (data.labels >= 0)))
        seen = np.arange(len(data.classes)) if takes_bounds else np.unique(data.labels[rows])
        require(
            len(seen) > 1 or (not data.classes and len(rows) > 1),
            "a training side has fewer than two classes; add rows or choose another split",
        )

        def arrays(part: Dataset) -> tuple[Inputs, np.ndarray]:
            y = part.targets[:, seen].argmax(axis=1) if part.classes else part.targets
            y = np.column_stack([y, part.rows[further].to_numpy(float)]) if further else y
            return flat(part.inputs) if flatten else part.inputs, y

        offers: dict[str, object] = {"on_epoch": on_epoch, "stopping": stopping, "validation": None}
        offers["checkpoints"] = checkpoints
        if "validation" in asks and stopping is None:
            aside = validation_mask(
                data.labels[rows], data.groups[rows], VALIDATION_FRACTION, self.seed
            )
            offers["validation"] = arrays(data.take(rows[aside])) if aside.any() else None
            rows = rows[~aside]
        train = data.take(rows)
        if self.sampler is not None:
            train = resample(train, self.sampler, self.seed)
        if self.class_weights:
            offers["sample_weight"] = class_weights(train)
        offers |= {"possible": train.targets, "groups": pd.factorize(train.groups)[0]}

        small = data.is_table and len(train) < _SMALL_TABLE_ROWS
        inputs, y = arrays(train)
        given = {asks[name]: offer for name, offer in offers.items() if name in asks}
        with _threads.limit(limits=1 if small else cores()), _checked_once(estimator, inputs):
            estimator.fit(inputs, y, **given)
        stopping = estimator.stopping_ if self.takes_stopping else None
        if isinstance(estimator, LeavesPredictor):
            estimator = estimator.fitted_predictor()
        layout, classes = data.layout, list(data.classes)
        model = Model(estimator, data.name, layout, classes, seen.tolist(), flatten, data.settings)
        return Fit(model, stopping)


def validation_mask(
    labels: np.ndarray, groups: np.ndarray, fraction: float, seed: int
) -> np.ndarray:
    """Whole groups if some can be spared, as with one waveform a class they cannot; else rows."""
    aside = set_aside(labels, groups, fraction, seed)
    return aside if aside.any() else set_aside(labels, np.arange(len(labels)), fraction, seed)


def _further_targets(estimator: BaseEstimator) -> list[str]:
    return list(estimator.further_targets) if isinstance(estimator, LearnsMore) else []


def _fit_arguments(estimator: BaseEstimator) -> dict[str, str]:
    """What ``fit`` names, and the keyword that delivers it."""
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        # Validation rows would skip the pipeline's earlier steps.
        inner = _fit_arguments(last).items()
        return {name: f"{step}__{keyword}" for name, keyword in inner if name != "validation"}
    return {name: name for name in inspect.signature(estimator.fit).parameters}


def _checked_once(estimator: BaseEstimator, inputs: Inputs) -> AbstractContextManager[None]:
    """An ensemble would check the same settings and numbers for each of its trees, which on a
    small table takes a sixth of the fit."""
    if not isinstance(estimator, BaseEnsemble):
        return nullcontext()
    _check_parameters(estimator)
    is_finite = bool(np.isfinite(np.asarray(inputs)).all())
    return config_context(skip_parameter_validation=True, assume_finite=is_finite)


def _check_parameters(estimator: BaseEstimator) -> None:
    for part in (estimator, *estimator.get_params().values()):
        if isinstance(part, ChecksParameters):
            part.check_parameters()
        elif isinstance(part, BaseEstimator) and hasattr(part, "_parameter_constraints"):
            try:
                part._validate_params()
            except ValueError as error:
                raise InputError(str(error)) from None
