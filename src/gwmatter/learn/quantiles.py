"""The fitted forms of the quantile regressors of tables. They need only NumPy.

Neither answers beyond its ``limits``: the lowest and highest values that it was trained on.
"""

from dataclasses import dataclass

import numpy as np

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.interface.features import flat
from gwmatter.learn.model import NORMAL_POINTS
from gwmatter.learn.storage import Stored

_ROWS_AT_ONCE = 2000


@dataclass
class Scaling(Stored):
    """Standardises a table's ``columns``, after taking the logarithm of the ``logged`` ones."""

    columns: list[str] | None
    logged: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    def pieces(self, X: Inputs) -> list[np.ndarray]:
        rows = self.apply(X)
        return np.array_split(rows, 1 + len(rows) // _ROWS_AT_ONCE)

    def apply(self, X: Inputs) -> np.ndarray:
        rows = flat(X, self.columns).astype(float)
        rows[:, self.logged] = np.log1p(rows[:, self.logged])
        return (rows - self.centre) / self.scale


@dataclass
class Forest(Stored):
    """Trees, with their nodes side by side. A leaf's ``children`` are itself.

    The interval is ``stretch`` times the sum of the trees' scatter and a ``floor``.
    """

    scaling: Scaling
    roots: np.ndarray
    children: np.ndarray
    feature: np.ndarray
    cut: np.ndarray
    value: np.ndarray
    floor: float
    stretch: np.ndarray
    limits: np.ndarray

    def predict(self, X: Inputs) -> np.ndarray:
        leaves = map(self._leaves, self.scaling.pieces(X))
        mean, scatter = np.hstack([(each.mean(axis=0), each.std(axis=0)) for each in leaves])
        return (mean[:, None] + (scatter + self.floor)[:, None] * self.stretch).clip(*self.limits)

    def _leaves(self, rows: np.ndarray) -> np.ndarray:
        """(tree, row) values."""
        node, row = np.repeat(self.roots[:, None], len(rows), axis=1), np.arange(len(rows))
        while True:
            above = rows[row, self.feature[node]] > self.cut[node]
            node, last = self.children[node, above.astype(int)], node
            if (node == last).all():
                return self.value[node]


@dataclass
class Kriging(Stored):
    """A Gaussian process with a Matérn 3/2 kernel, given its training ``points``.

    ``whitening`` is the inverse of the Cholesky factor of their covariance.
    """

    scaling: Scaling
    points: np.ndarray
    lengths: np.ndarray
    variance: float
    noise: float
    mean: float
    weights: np.ndarray
    whitening: np.ndarray
    limits: np.ndarray

    def predict(self, X: Inputs) -> np.ndarray:
        return np.vstack([self._predict(rows) for rows in self.scaling.pieces(X)]).clip(
            *self.limits
        )

    def _predict(self, rows: np.ndarray) -> np.ndarray:
        distance = np.sqrt(3 * (((rows[:, None] - self.points) / self.lengths) ** 2).sum(axis=-1))
        covariance = self.variance * (1 + distance) * np.exp(-distance)
        unexplained = self.variance - ((covariance @ self.whitening.T) ** 2).sum(axis=1)
        spread = np.sqrt(np.maximum(unexplained, 0) + self.noise)
        return (self.mean + covariance @ self.weights)[:, None] + spread[:, None] * NORMAL_POINTS
