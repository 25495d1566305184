"""Ordered classes as a chain of stages, each of which a row either passes or stops at."""

from dataclasses import dataclass

import numpy as np

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.interface.features import flat
from gwmatter.learn.storage import Stored


@dataclass
class Stages(Stored):
    """An ensemble whose log-odds of passing each stage add up over the features.

    Each feature's term is linear between its ``knots`` and level beyond them. ``log_odds`` is
    (member, stage, knot), with the knots of all features side by side. If every stage's term
    rises with a feature, so does the chance of reaching any class.
    """

    knots: list[np.ndarray]
    log_odds: np.ndarray
    columns: list[str] | None = None

    def draws(self, X: Inputs) -> np.ndarray:
        """(member, row, class) probabilities for (row, feature) inputs."""
        basis = hat_basis(flat(X, self.columns), self.knots)
        return chain(sigmoid(self.log_odds @ basis.T)).transpose(0, 2, 1)

    def predict_proba(self, X: Inputs) -> np.ndarray:
        return self.draws(X).mean(axis=0)


def hat_basis(X: np.ndarray, knots: list[np.ndarray]) -> np.ndarray:
    """(row, knot) weights that interpolate between each feature's knots."""
    blocks = []
    for column, points in zip(X.T, knots, strict=True):
        position = np.interp(column, points, np.arange(len(points)))
        blocks.append(np.maximum(1 - np.abs(position[:, None] - np.arange(len(points))), 0))
    return np.hstack(blocks)


def chain(passing: np.ndarray) -> np.ndarray:
    """(..., class, row) probabilities from the (..., stage, row) chances of passing."""
    stages = passing.shape[-2]
    classes = np.ones((*passing.shape[:-2], stages + 1, passing.shape[-1]))
    for stage in range(stages):
        classes[..., stage + 1, :] = classes[..., stage, :] * passing[..., stage, :]
        classes[..., stage, :] -= classes[..., stage + 1, :]
    return classes


def set_likelihood(passing: np.ndarray, possible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's probability of its (class, row) ``possible`` set; and, given that set, its
    (class, row) chance of having reached each class. ``passing`` is (stage, row)."""
    allowed = chain(passing) * possible
    likelihood = allowed.sum(axis=0)
    return likelihood, np.cumsum(allowed[::-1], axis=0)[::-1] / likelihood


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))
