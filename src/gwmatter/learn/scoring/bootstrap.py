"""Resample whole groups, because rows of one group are near-copies of each other."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

RESAMPLES = 1000
# Effective numbers of groups: the fewest that give an interval, and that need no widening of it.
FEWEST_GROUPS = 3.5
_PLENTY_OF_GROUPS = 10
_GROUPS_AT_ONCE = 2000


class Difference(NamedTuple):
    """A mean difference in loss and its 95% interval."""

    mean: float
    low: float
    high: float
    groups: int

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0


def group_sums(values: np.ndarray, group: np.ndarray, groups: int) -> np.ndarray:
    """(group, column) sums of (row, column) values."""
    return np.column_stack([np.bincount(group, column, groups) for column in values.T])


def resampled_sums(sums: np.ndarray) -> np.ndarray:
    """(resample, column) totals. Every call draws alike, so its results can be paired."""
    if len(sums) < _GROUPS_AT_ONCE:
        return _kept_counts(len(sums)) @ sums
    return np.vstack([counts @ sums for counts in _counts(len(sums))])


def _counts(groups: int) -> Iterator[np.ndarray]:
    """How often each group is drawn, as (resample, group) pieces: there may be a group a row."""
    rng, even = np.random.default_rng(0), np.full(groups, 1 / groups)
    for piece in np.array_split(range(RESAMPLES), min(1 + groups // _GROUPS_AT_ONCE, RESAMPLES)):
        yield rng.multinomial(groups, even, len(piece))


@lru_cache(1)
def _kept_counts(groups: int) -> np.ndarray:
    return np.vstack([*_counts(groups)]).astype(float)


def effective_count(sizes: np.ndarray) -> float:
    """How many equal groups these uneven ones are worth (Kish's formula)."""
    return float(sizes.sum() ** 2 / (sizes**2).sum())


def interval(draws: np.ndarray, groups: float) -> np.ndarray:
    """The 90% interval of a score that was resampled over that many effective groups."""
    middle, ends = np.median(draws), np.quantile(draws, [0.05, 0.95])
    if groups >= _PLENTY_OF_GROUPS:
        return ends
    return middle + (ends - middle) * _errors_within(0.95, groups) / ndtri(0.95)


def _errors_within(level: float, groups: float) -> float:
    """A few groups understate the spread, which Student's t allows for."""
    return float(stdtrit(groups - 1, level) * np.sqrt(groups / (groups - 1)))


def paired_difference(differences: np.ndarray, groups: np.ndarray) -> Difference:
    """Whether two models' losses on the same rows differ by more than their groups scatter."""
    known = np.isfinite(differences)
    names, group = np.unique(groups[known], return_inverse=True)
    count, mean = len(names), float(differences[known].mean())
    if count < 2:
        return Difference(mean, -np.inf, np.inf, count)
    sums = group_sums(np.column_stack([differences[known], np.ones(len(group))]), group, count)
    total, rows = resampled_sums(sums).T
    margin = float(np.std(total / rows)) * _errors_within(
        0.975, max(effective_count(sums[:, 1]), 2)
    )
    return Difference(mean, mean - margin, mean + margin, count)
