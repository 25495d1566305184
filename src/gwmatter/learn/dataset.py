"""What a problem hands to the pipeline."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gwmatter.files.cache import fingerprint

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Dataset:
    """Inputs, targets and a description of each row.

    ``inputs`` is a DataFrame or a (row, channel, frequency, time) array. ``targets`` is a
    (row, class) mask of the classes that each row may belong to or, with no ``classes``, a (row,)
    array of values. ``rows`` has at least ``id``, ``group`` and ``answered``; a row that is not
    answered trains nothing and scores as no answer.
    ``name`` is the one that models register under, and ``settings`` travel with them.
    """

    name: str
    inputs: Any
    targets: np.ndarray
    classes: tuple[str, ...]
    rows: pd.DataFrame
    description: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    figures: Callable[[], Iterator[tuple[str, Figure]]] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, index: np.ndarray) -> Dataset:
        inputs = self.inputs.iloc[index] if self.is_table else self.inputs[index]
        return replace(self, inputs=inputs, targets=self.targets[index], rows=self.rows.iloc[index])

    @property
    def is_table(self) -> bool:
        return isinstance(self.inputs, pd.DataFrame)

    @property
    def layout(self) -> list[Any]:
        """A table's column names, or the shape of one row of an array."""
        return list(self.inputs.columns if self.is_table else self.inputs.shape[1:])

    @property
    def labels(self) -> np.ndarray:
        """Each row's class, or -1 where it has several or the target is a value."""
        if not self.classes:
            return np.full(len(self), -1)
        return np.where(self.targets.sum(axis=1) == 1, self.targets.argmax(axis=1), -1)

    @property
    def knows_first_class(self) -> np.ndarray:
        """The rows that say whether they are of the first class, though they may say no more."""
        return ~self.targets[:, 0] | (self.labels == 0)

    @property
    def groups(self) -> np.ndarray:
        return self.rows["group"].to_numpy()

    @property
    def answered(self) -> np.ndarray:
        return self.rows["answered"].to_numpy(bool)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(np.asarray(self.inputs), self.targets, self.groups, self.answered)
