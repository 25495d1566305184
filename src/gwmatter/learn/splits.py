"""Which rows train and which score."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import BaseCrossValidator, GroupKFold

from gwmatter.errors import InputError, require
from gwmatter.files.cache import fingerprint
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.interface.contracts import Inputs, Splitter


class Fold(NamedTuple):
    repeat: int
    train: np.ndarray
    test: np.ndarray


@dataclass
class Split:
    """A scikit-learn splitter, repeated by reseeding; ``by`` names the column of its groups.

    Each ``seed`` has a run of random states to itself, and ``offset`` moves along them.
    """

    splitter: Splitter
    by: str | None = None
    repeats: int = 1
    seed: int = 0
    offset: int = 0

    def draw(self, data: Dataset) -> list[Fold]:
        require(self.repeats >= 1, "split.repeats must be 1 or more")
        require(
            self.by is None or self.by in data.rows,
            f"this split needs each row's {self.by}, which the dataset lacks; try split=stratified",
        )
        groups = data.rows[self.by].to_numpy() if self.by else None
        if isinstance(self.splitter, GroupHoldout):
            _check_groups(data, self.by or "group")
        elif groups is not None and isinstance(self.splitter, GroupKFold):
            count = len(set(groups))
            fewer = f"set split.splitter.n_splits={count}, or " * (count > 1)
            require(
                count >= self.splitter.n_splits,
                f"{self.by} has {count} different values, too few for {self.splitter.n_splits} "
                f"folds; {fewer}use split=stratified and expect an optimistic score",
            )
        folds = []
        for repeat in range(self.repeats):
            splitter = copy(self.splitter)
            splitter.random_state = self.seed * self.repeats + self.offset + repeat
            try:
                folds += [
                    Fold(repeat, *sides)
                    for sides in splitter.split(data.inputs, data.labels, groups)
                ]
            except ValueError as error:
                raise InputError(f"this split cannot be drawn on these rows: {error}") from None
        return folds

    @property
    def chosen_for_score(self) -> bool:
        return getattr(self.splitter, "chosen_for_score", False)

    def caveat(self, data: Dataset, folds: list[Fold]) -> str:
        """Why its scores cannot make a champion, or nothing."""
        if self.chosen_for_score:
            return "its split was chosen for its score"
        groups = data.groups
        if any(set(groups[fold.train]) & set(groups[fold.test]) for fold in folds):
            return "its split puts rows of one group on both sides"
        return ""


def benchmark(data: Dataset, folds: list[Fold]) -> str:
    """A hash of the held-out rows' identities, labels and folds, but not of their inputs."""
    identities = data.rows["id"].to_numpy()
    tests = [fold.test.astype("i8") for fold in folds]
    return fingerprint(identities, data.targets, data.answered, data.classes, *tests)


def set_aside(labels: np.ndarray, groups: np.ndarray, fraction: float, seed: int) -> np.ndarray:
    """A mask of whole groups, about ``fraction`` of the rows, that leaves every class behind."""
    _, group = np.unique(groups, return_inverse=True)
    _, label = np.unique(labels, return_inverse=True)
    counts = np.zeros((group.max() + 1, label.max() + 1), int)
    np.add.at(counts, (group, label), 1)
    left = counts.sum(axis=0)
    chosen: list[int] = []
    for candidate in np.random.default_rng(seed).permutation(len(counts)):
        taken = len(labels) - left.sum()
        if chosen and taken + counts[candidate].sum() / 2 > fraction * len(labels):
            continue
        if (left > counts[candidate]).all():
            left = left - counts[candidate]
            chosen.append(candidate)
    return np.isin(group, chosen)


class _OneFold(BaseCrossValidator):
    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return 1


class GroupHoldout(_OneFold):
    """Hold out whole groups once, but never the last group of a class."""

    def __init__(self, test_size: float = 0.3, random_state: int = 0) -> None:
        self.test_size = test_size
        self.random_state = random_state

    def _iter_test_masks(
        self, X: Inputs, y: np.ndarray, groups: np.ndarray
    ) -> Iterator[np.ndarray]:
        require(0 < self.test_size < 1, "test_size must lie between 0 and 1")
        yield set_aside(y, groups, self.test_size, self.random_state)


class LastGroup(_OneFold):
    """Train on the earlier groups and score on the last."""

    def _iter_test_masks(
        self, X: Inputs, y: np.ndarray, groups: np.ndarray
    ) -> Iterator[np.ndarray]:
        require(len(set(groups)) > 1, "it needs two windows; list two in dataset.noise")
        yield groups == groups.max()


def _check_groups(data: Dataset, by: str) -> None:
    groups = data.rows[by].to_numpy()
    members = {f"class {name}": data.labels == k for k, name in enumerate(data.classes)}
    for name, rows in (members or {"the dataset": np.ones(len(data), bool)}).items():
        require(
            len(set(groups[rows])) != 1,
            f"{name} lies in one {by}, so none can be held out; add independent examples, "
            "or use split=random and expect an optimistic score",
        )
