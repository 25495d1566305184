"""Classifiers of remnants that learn from bounds and respect the physics."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from gwmatter.errors import require
from gwmatter.learn.interface.contracts import Inputs, Layout
from gwmatter.learn.interface.estimators import StoredClassifier, row_weights
from gwmatter.learn.laplace import posterior_draws
from gwmatter.learn.ordinal import MonotoneBoosting, OrdinalLogit
from gwmatter.remnant.corrected import OFFSET, CorrectedThreshold, terms
from gwmatter.remnant.lifetime import SIGNS, LifetimeModel, features
from gwmatter.remnant.priors import FORMS, Prior, corrected_prior, formula_prior, physical

# Below about this mass ratio the lighter star is torn apart, and its debris sinks the heavier.
DISRUPTION_MASS_RATIO = 0.7
# A table that names no EOS has a group for every row. Past this many, groups share offsets.
_MOST_FAMILIES = 100
# Pairs of draws for each member, since some are not physical.
_SPARE = 3


class _BinaryClassifier(StoredClassifier):
    """Its rows keep their columns' names, by which the predictor takes them."""

    def check_layout(self, layout: Layout) -> None:
        require("lambda_tilde" in layout, "this model is for dataset=mergers")

    def _training_rows(self, X: Inputs, y: ArrayLike) -> tuple[pd.DataFrame, np.ndarray]:
        rows, y = super()._training_rows(X, y)
        return pd.DataFrame(rows, columns=self._columns), y

    def _rows(self, X: Inputs) -> pd.DataFrame:
        return pd.DataFrame(super()._rows(X), columns=self._columns)


class LifetimeClassifier(_BinaryClassifier):
    """An ordinal model, a monotone boosted one, or the average of both."""

    def __init__(
        self,
        ordinal: OrdinalLogit | None = None,
        monotone: MonotoneBoosting | None = None,
        members: int = 100,
    ) -> None:
        self.ordinal = ordinal
        self.monotone = monotone
        self.members = members

    def check_layout(self, layout: Layout) -> None:
        super().check_layout(layout)
        require(
            self.ordinal is not None or self.monotone is not None,
            "give it an ordinal or a monotone part",
        )

    def fit(
        self,
        X: Inputs,
        y: np.ndarray,
        possible: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
    ) -> Self:
        binaries, y = self._training_rows(X, y)
        table, possible = features(binaries), self._label_sets(y, possible)
        parts = [clone(part) for part in (self.ordinal, self.monotone) if part is not None]
        if self.ordinal is not None:
            parts[0].set_params(bends={list(SIGNS).index("mass_ratio"): DISRUPTION_MASS_RATIO})
        for part in parts:
            part.set_params(
                signs=list(SIGNS.values())[: table.shape[1]], members=self.members // len(parts)
            )
            part.fit(table, y, possible, groups, sample_weight)
        self.predictor_ = LifetimeModel([part.predictor_ for part in parts])
        return self


class FormulaClassifier(_BinaryClassifier):
    """The published threshold, with a fitted width, offset and shift for approximate gravity.

    Each stage is logistic in the terms of ``corrected.terms``, and the members are draws from the
    posterior of their coefficients.
    """

    def __init__(self, members: int = 100, random_state: int = 0) -> None:
        self.members = members
        self.random_state = random_state

    def fit(
        self,
        X: Inputs,
        y: np.ndarray,
        possible: np.ndarray | None = None,
        groups: np.ndarray | None = None,
        sample_weight: np.ndarray | None = None,
    ) -> Self:
        require(self.members >= 1, "members must be 1 or more")
        binaries, y = self._training_rows(X, y)
        table, possible = terms(binaries), self._label_sets(y, possible)
        # The first stage's prior, and then the later stages', for each.
        stages = np.minimum(np.arange(possible.shape[1] - 1), 1)
        mean, scale, scatter = (each[stages] for each in self._prior("max_mass" in binaries))
        # Each family has an offset of its own, and so has the unseen one that is asked about.
        group = np.zeros(len(y), int) if groups is None else pd.factorize(groups)[0]
        families = np.eye(_MOST_FAMILIES + 1)[group % _MOST_FAMILIES]
        families = families[:, np.append(families.any(axis=0)[:-1], True)]
        own = np.outer(scatter, np.ones(families.shape[1]))
        mean, scale = np.hstack([mean, 0 * own]), np.hstack([scale, own])
        half = np.random.default_rng(self.random_state).standard_normal(
            (_SPARE * self.members, *mean.shape)
        )
        # Opposite pairs keep the members' mean at the posterior's.
        noise = np.stack([half, -half], axis=1).reshape(-1, *mean.shape)
        weight = row_weights(sample_weight, len(y))
        draws = posterior_draws(np.hstack([table, families]), possible, weight, mean, scale, noise)
        draws[..., OFFSET] += draws[..., -1]
        self.predictor_ = CorrectedThreshold(physical(draws[..., : table.shape[1]], self.members))
        return self

    def _prior(self, knows_max_mass: bool) -> Prior:
        return formula_prior()


class CorrectedClassifier(FormulaClassifier):
    """The published threshold as a prior, with learnt corrections. conf/model/corrected.yaml
    explains the widths of their priors, which are all that is left far from the rows."""

    def __init__(
        self,
        form: str = "fading",
        asymmetry: float = 0.03,
        scatter: float = 0.02,
        later: float = 0.7,
        offset: float = 0.036,
        members: int = 100,
        random_state: int = 0,
    ) -> None:
        self.form = form
        self.asymmetry = asymmetry
        self.scatter = scatter
        self.later = later
        self.offset = offset
        self.members = members
        self.random_state = random_state

    def check_parameters(self) -> None:
        super().check_parameters()
        require(self.form in FORMS, f"form is one of {', '.join(FORMS)}")

    def _prior(self, knows_max_mass: bool) -> Prior:
        offset = self.offset if knows_max_mass else None
        return corrected_prior(self.form, self.asymmetry, self.scatter, self.later, offset)
