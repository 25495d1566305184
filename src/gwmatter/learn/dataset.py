"""What a problem hands to the pipeline."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from gwmatter.files.cache import fingerprint
from gwmatter.learn.interface.contracts import Layout
from gwmatter.learn.interface.features import flat
from gwmatter.learn.interface.records import Settings
from gwmatter.learn.model import Model

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Dataset:
    """Inputs, targets and a description of each row.

    inputs: a DataFrame, or a (row, channel, frequency, time) array of maps.
    targets, classes: a (row, class) mask of the classes that each row may belong to. With no
        classes it is (row,) values, whose name and unit are ``quantity``.
    rows: a DataFrame with at least ``id``, ``group`` and ``answered``. A row that is not answered,
        such as an undetected event, trains nothing and is scored as no answer. Rows with one
        ``origin`` are copies in all that a model could memorise; by default it hashes the inputs.
    name, settings: the name that its models register under, and what they carry with them.
    description, figures: the data in words, and a function that draws it.
    axes: the columns of ``rows`` along which a run is scored.
    coordinates: a map's frequencies in Hz, and its times in seconds after the bounce.
    """

    name: str
    inputs: pd.DataFrame | np.ndarray
    targets: np.ndarray
    classes: tuple[str, ...]
    rows: pd.DataFrame
    description: str = ""
    settings: Settings = field(default_factory=Settings)
    figures: Callable[[], Iterator[tuple[str, Figure]]] | None = None
    axes: tuple[str, ...] = ()
    coordinates: dict[str, np.ndarray] = field(default_factory=dict)
    quantity: str = "value"

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, index: np.ndarray) -> Dataset:
        inputs = self.inputs.take(index, axis=0)
        return replace(self, inputs=inputs, targets=self.targets[index], rows=self.rows.iloc[index])

    @property
    def is_table(self) -> bool:
        return isinstance(self.inputs, pd.DataFrame)

    @property
    def layout(self) -> Layout:
        """A table's column names, or the shape of one row of an array."""
        if isinstance(self.inputs, np.ndarray):
            return list(self.inputs.shape[1:])
        return [name for name in self.inputs if name not in self.settings.get("optional", {})]

    @property
    def labels(self) -> np.ndarray:
        """Each row's class, or -1 where it has several or the target is a value."""
        if not self.classes:
            return np.full(len(self), -1)
        return np.where(self.targets.sum(axis=1) == 1, self.targets.argmax(axis=1), -1)

    @property
    def target_names(self) -> np.ndarray:
        """Each row's value, or the classes that it may belong to, as in ``a|b``."""
        if not self.classes:
            return self.targets
        sets, which = np.unique(self.targets, axis=0, return_inverse=True)
        return np.array(["|".join(np.compress(row, self.classes)) for row in sets])[which]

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

    def origins(self, layout: Layout) -> np.ndarray:
        """(row,) text, for a model with that layout."""
        if "origin" in self.rows:
            return self.rows["origin"].to_numpy(str)
        rows = flat(self.inputs, list(map(str, layout)) if self.is_table else None).astype("f4")
        return np.array([fingerprint(row) for row in rows])

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(np.asarray(self.inputs), self.targets, self.groups, self.answered)


class DatasetSource(Protocol):
    """What a file in conf/dataset builds: a dataclass of settings."""

    def load(self, regression: bool = False) -> Dataset:
        """With each row's value as its target if ``regression``, and else its classes."""


@runtime_checkable
class HasViews(Protocol):
    """A source that can show the same rows in several ways."""

    def view_for(self, model: Model) -> Mapping[str, object]:
        """The settings that give a model its own kind of inputs and classes."""
