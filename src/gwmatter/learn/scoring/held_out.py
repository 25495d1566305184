"""Predictions for rows that the model did not train on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gwmatter.learn.dataset import Dataset


@dataclass
class HeldOut:
    """Every fold's held-out rows, one after another, with their (row, output) predictions.

    ``unit`` is the column that tells independent rows apart.
    """

    data: Dataset
    predictions: np.ndarray
    repeat: np.ndarray
    unit: str = "group"

    def take(self, rows: np.ndarray) -> Self:
        data, predictions = self.data.take(rows), self.predictions[rows]
        return replace(self, data=data, predictions=predictions, repeat=self.repeat[rows])

    def repeats(self) -> list[Self]:
        return [self.take(np.flatnonzero(self.repeat == each)) for each in np.unique(self.repeat)]


def gather(data: Dataset, parts: Sequence[tuple[int, np.ndarray, np.ndarray]]) -> HeldOut:
    """From each fold's repeat, the numbers of its held-out rows, and their predictions."""
    repeats, rows, predictions = zip(*parts, strict=True)
    # Scores need no inputs, and thirty repeats of a map dataset would copy a great many.
    described = replace(data, inputs=np.empty((len(data), 0)), figures=None)
    # A dataset that is all one group, as with one waveform a class, is split by its rows.
    unit = "group" if len(set(data.groups)) > 1 else "id"
    repeat = np.repeat(repeats, [len(each) for each in rows])
    return HeldOut(described.take(np.concatenate(rows)), np.vstack(predictions), repeat, unit)
