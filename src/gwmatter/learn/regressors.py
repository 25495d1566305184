"""Regressors of small tables that give a median and a 90% interval.

``logged`` names the columns that span orders of magnitude.
"""

import warnings
from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.model_selection import GroupKFold
from sklearn.utils.validation import check_is_fitted

from gwmatter.errors import require
from gwmatter.learn.interface.contracts import Inputs, Layout, Regressor
from gwmatter.learn.interface.estimators import CheckedEstimator
from gwmatter.learn.model import QUANTILES
from gwmatter.learn.quantiles import Forest, Kriging, Scaling

_INNER_FOLDS = 5
# A Gaussian process takes memory as the square of its rows, and time as the cube.
_MOST_KRIGED = 3000


class _TableRegressor(RegressorMixin, CheckedEstimator):
    predictor_: Regressor
    logged: Sequence[str]

    def check_layout(self, layout: Layout) -> None:
        require(isinstance(layout[0], str), "this model is for a table, such as dataset=ejecta")

    def predict(self, X: Inputs) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.predict(self._rows(X))

    def fitted_predictor(self) -> Regressor:
        return self.predictor_

    def _scaled(self, X: Inputs, y: np.ndarray) -> tuple[Scaling, np.ndarray, np.ndarray]:
        rows, y = self._training_rows(X, y)
        require(rows.ndim == 2, "this model is for a table")
        names = self._columns or []
        require(set(self.logged) <= set(names), f"logged picks from {', '.join(names)}")
        logged = np.flatnonzero(np.isin(names, self.logged))
        plain = Scaling(None, logged, np.zeros(1), np.ones(1)).apply(rows)
        spread = np.where(np.ptp(plain, axis=0) > 0, plain.std(axis=0), 1)
        scaling = Scaling(self._columns, logged, plain.mean(axis=0), spread)
        return scaling, scaling.apply(rows), y.astype(float)


class QuantileTrees(_TableRegressor):
    """Extremely randomised trees. The interval follows their scatter, stretched until it holds 90%
    of the training rows when each one's group is left out of the fit."""

    def __init__(
        self,
        logged: Sequence[str] = (),
        n_estimators: int = 100,
        min_samples_leaf: int = 2,
        random_state: int = 0,
    ) -> None:
        self.logged = logged
        self.n_estimators = n_estimators
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def fit(self, X: Inputs, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        scaling, rows, y = self._scaled(X, y)
        if groups is None or len(set(groups)) < 2:
            groups = np.arange(len(y))
        unseen = np.empty((self.n_estimators, len(y)))
        for train, test in GroupKFold(min(_INNER_FOLDS, len(set(groups)))).split(rows, y, groups):
            trees = self._grow(rows[train], y[train])
            unseen[:, test] = [tree.predict(rows[test].astype("f4"))[:, 0] for tree in trees]
        floor = float(unseen.std(axis=0).mean()) or 1.0
        errors = (y - unseen.mean(axis=0)) / (unseen.std(axis=0) + floor)
        low, high = np.quantile(errors, [QUANTILES["low"], QUANTILES["high"]], method="weibull")

        trees = self._grow(rows, y)
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
        self.predictor_ = Forest(
            scaling,
            roots,
            np.vstack(children),
            np.hstack([tree.feature.clip(0) for tree in trees]),
            np.hstack([tree.threshold for tree in trees]).astype("f4"),
            np.hstack([tree.value.ravel() for tree in trees]),
            floor,
            np.array([min(low, 0), 0, max(high, 0)]),
            np.array([y.min(), y.max()]),
        )
        return self

    def _grow(self, rows: np.ndarray, y: np.ndarray) -> list:
        settings = {name: value for name, value in self.get_params().items() if name != "logged"}
        return [each.tree_ for each in ExtraTreesRegressor(**settings).fit(rows, y).estimators_]


class GaussianProcess(_TableRegressor):
    """Its length along each column and its noise maximise the marginal likelihood. Far from the
    rows it answers their mean, with their whole spread. It ignores the column ``unused``."""

    def __init__(self, logged: Sequence[str] = (), unused: str | None = None) -> None:
        self.logged = logged
        self.unused = unused

    def fit(self, X: Inputs, y: np.ndarray) -> Self:
        scaling, rows, y = self._scaled(X, y)
        require(
            len(y) <= _MOST_KRIGED,
            f"a Gaussian process takes up to {_MOST_KRIGED} rows; use model=extra_trees",
        )
        if self.unused is not None:
            names = self._columns or []
            require(self.unused in names, f"unused is one of {', '.join(names)}, or null")
            scaling.scale[names.index(self.unused)], rows[:, names.index(self.unused)] = np.inf, 0
        unit = float(y.std()) or 1.0
        smooth = ConstantKernel() * Matern(np.full(rows.shape[1], 2.0), (0.05, 100), nu=1.5)
        with warnings.catch_warnings():
            # A column that says nothing runs to its longest length.
            warnings.simplefilter("ignore", ConvergenceWarning)
            fitted = GaussianProcessRegressor(smooth + WhiteKernel(0.2, (1e-4, 10)))
            fitted.fit(rows, (y - y.mean()) / unit)
        kernel = fitted.kernel_
        self.predictor_ = Kriging(
            scaling,
            rows,
            np.atleast_1d(kernel.k1.k2.length_scale),
            float(kernel.k1.k1.constant_value * unit**2),
            float(kernel.k2.noise_level * unit**2),
            float(y.mean()),
            fitted.alpha_ / unit,
            np.linalg.inv(fitted.L_) / unit,
            np.array([y.min(), y.max()]),
        )
        return self
