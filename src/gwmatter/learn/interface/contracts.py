"""The interfaces that a user's own classes may implement. None needs inheriting from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol, Self, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    import pandas as pd
    import torch

# A (row, channel, frequency, time) array of maps, or a table as a DataFrame or as named columns.
Inputs: TypeAlias = "np.ndarray | pd.DataFrame | Mapping[str, ArrayLike]"
# A table's column names, or the shape of one map.
Layout: TypeAlias = list[str] | list[int]
# The inputs and labels of whole groups that were set aside.
Validation: TypeAlias = "tuple[Inputs, np.ndarray] | None"
# What validation rows chose, such as a number of trees.
Stopping: TypeAlias = Mapping[str, float]
# Called with an epoch's number and its losses.
OnEpoch: TypeAlias = Callable[[int, Mapping[str, float]], None]
Curve: TypeAlias = list[tuple[int, Mapping[str, float]]]


class Classifier(Protocol):
    def predict_proba(self, X: Inputs, /) -> np.ndarray:
        """(row, class) probabilities."""


class Regressor(Protocol):
    def predict(self, X: Inputs, /) -> np.ndarray:
        """(row, 3) values: the 5, 50 and 95% points."""


# What a fit leaves.
Predictor: TypeAlias = Classifier | Regressor


@runtime_checkable
class Ensemble(Protocol):
    """A classifier that carries its own uncertainty."""

    def draws(self, X: Inputs, /) -> np.ndarray:
        """(member, row, class) probabilities."""


@runtime_checkable
class ChecksParameters(Protocol):
    def check_parameters(self) -> None:
        """Raise ``InputError``, before a run starts, for a value that cannot work."""


@runtime_checkable
class ChecksLayout(Protocol):
    def check_layout(self, layout: Layout, /) -> None:
        """Raise ``InputError``, before a run starts, for inputs that cannot be used."""


@runtime_checkable
class LeavesPredictor(Protocol):
    def fitted_predictor(self) -> Predictor:
        """What to keep and save in place of this fitted estimator."""


@runtime_checkable
class LearnsMore(Protocol):
    """A regressor whose ``y`` has these columns of the dataset's ``rows`` beside the target. It
    also trains on the rows that are not answered."""

    further_targets: Sequence[str]


class Sampler(Protocol):
    def fit_resample(self, X: np.ndarray, y: np.ndarray, /) -> tuple[np.ndarray, np.ndarray]:
        """(row, feature) inputs and (row,) labels, with the classes evened out."""

    def get_params(self) -> Mapping[str, object]: ...

    def set_params(self, **params: object) -> Self: ...


class Splitter(Protocol):
    random_state: int

    def split(
        self, X: Inputs, y: np.ndarray, groups: np.ndarray | None, /
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each fold's training and held-out row numbers."""


class Network(Protocol):
    """A class of ``nn.Module`` that maps (row, *shape) inputs to (row, output) logits."""

    def __call__(self, shape: list[int], outputs: int, **options: object) -> torch.nn.Module: ...


@runtime_checkable
class StartsFromRows(Protocol):
    def start_from(self, inputs: torch.Tensor, targets: torch.Tensor, /) -> None:
        """Set a network's first weights from some training rows and their (row, output) targets."""
