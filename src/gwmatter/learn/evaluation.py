"""Tune and fit on each fold's training side, and predict the rows that it held out."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from gwmatter.learn.cores import progress, spread
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.metrics import row_losses
from gwmatter.learn.model import QUANTILES, Model
from gwmatter.learn.splits import Fold
from gwmatter.learn.tuning import Tuner

if TYPE_CHECKING:
    import optuna


class FoldFit(NamedTuple):
    fold: Fold
    recipe: Recipe
    model: Model
    predictions: np.ndarray


@dataclass
class HeldOut:
    """Every fold's held-out rows, one after another, with their (row, output) predictions."""

    data: Dataset
    predictions: np.ndarray
    repeat: np.ndarray

    def repeats(self) -> list[HeldOut]:
        parts = [np.flatnonzero(self.repeat == repeat) for repeat in np.unique(self.repeat)]
        return [HeldOut(self.data.take(p), self.predictions[p], self.repeat[p]) for p in parts]

    def table(self) -> pd.DataFrame:
        """Each row's description, target, prediction and loss."""
        data, table = self.data, self.data.rows.reset_index(drop=True)
        if data.classes:
            target: Any = ["|".join(np.compress(row, data.classes)) for row in data.targets]
            outputs = [f"p_{name}" for name in data.classes]
        else:
            target, outputs = data.targets, list(QUANTILES)
        table = table.assign(repeat=self.repeat, target=target)
        table[outputs] = self.predictions
        return table.assign(loss=row_losses(data, self.predictions))


def tune(recipe: Recipe, tuner: Tuner | None, data: Dataset) -> tuple[Recipe, optuna.Study | None]:
    if tuner is None:
        return recipe, None
    study = tuner.search(recipe, data)
    return recipe.with_params(study.best_params), study


def cross_validate(
    recipe: Recipe, tuner: Tuner | None, data: Dataset, folds: list[Fold]
) -> tuple[HeldOut, list[FoldFit]]:
    fit_fold = partial(_fit_fold, recipe, tuner, data)
    # Models of maps use every core through their own threads.
    fits = (
        spread(fit_fold, folds, "folds")
        if data.is_table
        else [fit_fold(fold) for fold in progress(folds, "folds")]
    )
    rows = np.concatenate([fold.test for fold in folds])
    repeat = np.concatenate([np.full(len(fold.test), fold.repeat) for fold in folds])
    # Scores need no inputs, and thirty repeats of a map dataset would copy a great many.
    described = Dataset(data.name, np.empty((len(data), 0)), data.targets, data.classes, data.rows)
    return HeldOut(described.take(rows), np.vstack([f.predictions for f in fits]), repeat), fits


def _fit_fold(recipe: Recipe, tuner: Tuner | None, data: Dataset, fold: Fold) -> FoldFit:
    train = data.take(fold.train)
    tuned, _ = tune(recipe, tuner, train)
    model = tuned.fit(train)
    return FoldFit(fold, tuned, model, model.predict(data.take(fold.test).inputs))


def check_final_fit(model: Model, data: Dataset, held_out: HeldOut) -> None:
    """The final model has no held-out rows, so a network that diverged would pass unnoticed."""
    if data.is_table:
        return
    rows = data.take(np.random.default_rng(0).permutation(len(data))[:2000])
    own = np.nanmean(row_losses(rows, model.predict(rows.inputs)))
    expected = np.nanmean(row_losses(held_out.data, held_out.predictions))
    if own > 1.5 * expected + 0.1:
        raise RuntimeError(
            f"the final fit has a loss of {own:.3g} on its own rows, where the folds had "
            f"{expected:.3g} on unseen ones; lower the learning rate or change the seed"
        )
