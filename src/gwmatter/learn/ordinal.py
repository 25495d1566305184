"""Classifiers of ordered classes that learn from bounds and keep to known directions.

``signs`` gives each feature +1 if raising it never lowers the class, -1 if it never raises it,
and 0 if either may happen. Each member of an ensemble weighs the groups afresh (a Bayesian
bootstrap), so the members differ as much as another sample of groups would make them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import numpy as np
from scipy.optimize import minimize

from gwmatter.errors import require
from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.interface.estimators import StoredClassifier, row_weights
from gwmatter.learn.interface.features import flat
from gwmatter.learn.stages import Stages, set_likelihood, sigmoid

_EM_STEPS = 4
# The prior's width for each stage's intercept, in log-odds.
_INTERCEPT_SCALE = 10


class _StagedClassifier(StoredClassifier):
    predictor_: Stages
    members: int
    random_state: int
    signs: Sequence[int] | None

    def fit(
        self,
        X: Inputs,
        y: np.ndarray,
        possible: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
    ) -> Self:
        require(self.members >= 1, "members must be 1 or more")
        rows, y = self._training_rows(X, y)
        features = flat(rows).astype(float)
        signs = np.zeros(features.shape[1], int) if self.signs is None else np.array(self.signs)
        weights = self._member_weights(len(features), groups, row_weights(sample_weight, len(y)))
        self.predictor_ = self._fit(features, self._label_sets(y, possible), signs, weights)
        self.predictor_.columns = self._columns
        return self

    def _member_weights(
        self, rows: int, groups: np.ndarray | None, base: np.ndarray
    ) -> Iterator[np.ndarray]:
        rng = np.random.default_rng(self.random_state)
        group = np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1]
        for _ in range(self.members):
            weights = rng.exponential(size=group.max() + 1)[group] * base
            yield weights / weights.mean()

    def _fit(
        self, X: np.ndarray, possible: np.ndarray, signs: np.ndarray, weights: Iterable[np.ndarray]
    ) -> Stages:
        raise NotImplementedError


class OrdinalLogit(_StagedClassifier):
    """Logistic stages that maximise the probability of each row's set of classes.

    On standardised features, the stages' mean slope has a Gaussian prior of ``slope_scale``, and
    each stage strays from it by ``stage_scale``. ``bends`` lets a free feature's slope change
    below a value.
    """

    def __init__(
        self,
        signs: Sequence[int] | None = None,
        bends: Mapping[int, float] | None = None,
        slope_scale: float = 2.5,
        stage_scale: float = 1.0,
        members: int = 50,
        random_state: int = 0,
    ) -> None:
        self.signs = signs
        self.bends = bends
        self.slope_scale = slope_scale
        self.stage_scale = stage_scale
        self.members = members
        self.random_state = random_state

    def _fit(
        self, X: np.ndarray, possible: np.ndarray, signs: np.ndarray, weights: Iterable[np.ndarray]
    ) -> Stages:
        require(min(self.slope_scale, self.stage_scale) > 0, "the priors' scales must be positive")
        bends = dict(self.bends or {})
        centre = X.mean(axis=0)

        def terms(points: np.ndarray) -> np.ndarray:
            return np.column_stack(
                [points, *(np.minimum(points[:, f], at) for f, at in bends.items())]
            )

        offset, scale = terms(centre[None]), terms(X).std(axis=0)
        scale = np.where(scale > 1e-9, scale, np.inf)
        design = np.vstack([np.ones(len(X)), ((terms(X) - offset) / scale).T])
        limits = {-1: (None, 0), 0: (None, None), 1: (0, None)}
        bounds = [limits[s] for s in (0, *signs, *[0] * len(bends))] * (possible.shape[1] - 1)
        start, members = np.zeros(len(bounds)), []
        for weight in weights:
            args = (design, possible.T, weight)
            start = minimize(self._loss, start, args, "L-BFGS-B", jac=True, bounds=bounds).x
            members.append(start.reshape(-1, len(design)))

        # Far knots carry the straight lines well past the training rows.
        reach = 10 * np.ptp(X, axis=0) + 1
        knots = [
            np.unique([middle - reach[f], bends.get(f, middle), middle + reach[f]])
            for f, middle in enumerate(centre)
        ]
        at_knots = (terms(_probes(centre, knots)) - offset) / scale
        coefficients = np.array(members)
        return Stages(
            knots, coefficients[..., 1:] @ at_knots.T + coefficients[..., :1] / len(knots)
        )

    def _loss(
        self, vector: np.ndarray, design: np.ndarray, possible: np.ndarray, weight: np.ndarray
    ) -> tuple[float, np.ndarray]:
        coefficients = vector.reshape(-1, len(design))
        passing = sigmoid(coefficients @ design)
        likelihood, reached = set_likelihood(passing, possible)
        gradient = -((reached[1:] - reached[:-1] * passing) * weight) @ design.T

        slopes, mean = coefficients[:, 1:], coefficients[:, 1:].mean(axis=0)
        pull = np.column_stack(
            [
                coefficients[:, 0] / _INTERCEPT_SCALE**2,
                mean / self.slope_scale**2 / len(slopes) + (slopes - mean) / self.stage_scale**2,
            ]
        )
        prior = 0.5 * (pull * coefficients).sum()
        return prior - weight @ np.log(likelihood), (gradient + pull).ravel()


class MonotoneBoosting(_StagedClassifier):
    """LightGBM stumps with monotone constraints, on the rows that pass or stop at each stage.

    Stumps at random cuts build a ramp between two rows where the best cut would be a cliff. Their
    sum is one curve a feature, which is stored in place of the trees.

    A lower bound passes the stages below it, and says nothing of the others. A row with an upper
    bound too stops at one of several stages, and is divided among them by expectation-maximisation.
    """

    def __init__(
        self,
        signs: Sequence[int] | None = None,
        n_estimators: int = 150,
        learning_rate: float = 0.2,
        reg_lambda: float = 1.0,
        knots: int = 48,
        members: int = 50,
        random_state: int = 0,
    ) -> None:
        self.signs = signs
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.reg_lambda = reg_lambda
        self.knots = knots
        self.members = members
        self.random_state = random_state

    def _fit(
        self, X: np.ndarray, possible: np.ndarray, signs: np.ndarray, weights: Iterable[np.ndarray]
    ) -> Stages:
        require(min(self.n_estimators, self.learning_rate) > 0, "boosting needs positive settings")
        centre = np.median(X, axis=0)
        knots = [np.unique(np.quantile(column, np.linspace(0, 1, self.knots))) for column in X.T]
        probes = np.vstack([centre, _probes(centre, knots)])
        first, classes = possible.argmax(axis=1), possible.shape[1]
        is_open = possible.sum(axis=1) == classes - first
        is_bounded = ~is_open & (possible.sum(axis=1) > 1)
        rng, members = np.random.default_rng(self.random_state), []
        for member, weight in enumerate(weights):
            # Where the rows cannot tell two classes apart, the members then disagree on them.
            belief = rng.dirichlet(np.ones(classes))
            for _ in range(_EM_STEPS if is_bounded.any() else 1):
                counts = possible * np.eye(classes)[first]
                allowed = possible[is_bounded] * belief
                counts[is_bounded] = allowed / allowed.sum(axis=1, keepdims=True)
                outcomes = [
                    (counts[:, stage + 1 :].sum(axis=1), counts[:, stage] * ~is_open)
                    for stage in range(classes - 1)
                ]
                at_probes = np.array(
                    [self._boost(X, *each, weight, signs, member, probes) for each in outcomes]
                )
                log_odds = at_probes[:, 1:] - at_probes[:, :1] + at_probes[:, :1] / len(knots)
                belief = Stages(knots, log_odds[None]).predict_proba(X[is_bounded])
            members.append(log_odds)
        return Stages(knots, np.array(members))

    def _boost(
        self,
        X: np.ndarray,
        passing: np.ndarray,
        stopping: np.ndarray,
        weight: np.ndarray,
        signs: np.ndarray,
        member: int,
        probes: np.ndarray,
    ) -> np.ndarray:
        """The log-odds of passing one stage at the probes, from how much of each row does so."""
        import lightgbm

        from gwmatter.learn.boosting import base_params

        if not (passing.any() and stopping.any()):
            return np.full(len(probes), np.log((passing.sum() + 0.5) / (stopping.sum() + 0.5)))
        params = base_params(X) | {
            "objective": "binary",
            "monotone_constraints": signs.tolist(),
            "num_leaves": 2,
            "extra_trees": True,
            "min_data_in_leaf": 3,
            "feature_pre_filter": False,
            "learning_rate": self.learning_rate,
            "lambda_l2": self.reg_lambda,
            "seed": self.random_state * self.members + member,
        }
        counts = np.column_stack([stopping, passing])
        rows, passes = np.nonzero(counts)
        train = lightgbm.Dataset(X[rows], passes, weight=weight[rows] * counts[rows, passes])
        booster = lightgbm.train(params, train, self.n_estimators, keep_training_booster=True)
        return np.asarray(booster.predict(probes, raw_score=True, num_threads=1))


def _probes(centre: np.ndarray, knots: list[np.ndarray]) -> np.ndarray:
    """(knot, feature) points that each move one feature from the centre to one of its knots."""
    blocks = [np.tile(centre, (len(points), 1)) for points in knots]
    for feature, (block, points) in enumerate(zip(blocks, knots, strict=True)):
        block[:, feature] = points
    return np.vstack(blocks)
