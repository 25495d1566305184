"""Tune and fit on each fold's training side, and predict the rows that it held out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gwmatter.cores import spread
from gwmatter.errors import Diverged
from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.interface.contracts import Curve, OnEpoch, Stopping
from gwmatter.learn.model import Model
from gwmatter.learn.scoring.held_out import HeldOut, gather
from gwmatter.learn.scoring.metrics import row_losses
from gwmatter.learn.splits import Fold
from gwmatter.learn.tuning import Tuner
from gwmatter.progress import progress

if TYPE_CHECKING:
    import optuna


@dataclass
class FoldFit:
    """``kept_model`` is None where the fit was made by an earlier or another process."""

    fold: Fold
    recipe: Recipe
    predictions: np.ndarray
    stopping: Stopping | None
    curve: Curve
    kept_model: Model | None

    def model(self, data: Dataset) -> Model:
        self.kept_model = self.kept_model or self.recipe.fit(data.take(self.fold.train))
        return self.kept_model


def tune(
    recipe: Recipe, tuner: Tuner | None, data: Dataset, checkpoints: Checkpoints | None = None
) -> tuple[Recipe, optuna.Study | None]:
    if tuner is None:
        return recipe, None
    study = tuner.search(recipe, data, checkpoints)
    return recipe.with_params(study.best_params), study


def cross_validate(
    recipe: Recipe,
    tuner: Tuner | None,
    data: Dataset,
    folds: list[Fold],
    checkpoints: Checkpoints | None = None,
) -> tuple[HeldOut, list[FoldFit]]:
    fit_fold = partial(_fit_fold, recipe, tuner, data)
    jobs = [(fold, checkpoints and checkpoints / f"fold-{k}") for k, fold in enumerate(folds)]
    # Models of maps use every core through their own threads.
    fits = (
        spread(fit_fold, jobs, "folds")
        if data.is_table
        else [fit_fold(job) for job in progress(jobs, "folds")]
    )
    parts = [(fit.fold.repeat, fit.fold.test, fit.predictions) for fit in fits]
    return gather(data, parts), fits


def _fit_fold(
    recipe: Recipe, tuner: Tuner | None, data: Dataset, job: tuple[Fold, Checkpoints | None]
) -> FoldFit:
    fold, checkpoints = job
    train, model = data.take(fold.train), None
    tuned, _ = tune(recipe, tuner, train, checkpoints)

    def fit() -> tuple[np.ndarray, tuple[Stopping | None, Curve]]:
        nonlocal model
        curve: Curve = []
        model, stopping = tuned.fit_and_stop(
            train, lambda *point: curve.append(point), checkpoints=checkpoints
        )
        return model.predict(data.inputs.take(fold.test, axis=0)), (stopping, curve)

    predictions, (stopping, curve) = checkpoints.once(fit) if checkpoints else fit()
    return FoldFit(fold, tuned, predictions, stopping, curve, model)


def fit_all_rows(
    recipe: Recipe, data: Dataset, fits: list[FoldFit], on_epoch: OnEpoch, checkpoints: Checkpoints
) -> Model:
    """The final model, which stops where fits with the same settings did and so needs no
    validation rows. ``on_epoch`` gets the curves of the first of those, and then its own."""
    if not recipe.takes_stopping:
        return recipe.fit_and_stop(data, on_epoch, checkpoints=checkpoints / "final").model
    alike = [fit for fit in fits if fit.recipe.tuned == recipe.tuned]
    for point in alike[0].curve if alike else ():
        on_epoch(*point)
    stops = [fit.stopping for fit in alike] or [
        recipe.fit_and_stop(data, on_epoch, checkpoints=checkpoints / "stopping").stopping
    ]

    def on_final_epoch(step: int, metrics: Mapping[str, float]) -> None:
        on_epoch(step, {f"final_{name}": value for name, value in metrics.items()})

    stopping = pd.DataFrame(stops).median().to_dict()
    return recipe.fit_and_stop(data, on_final_epoch, stopping, checkpoints / "final").model


def check_final_fit(model: Model, data: Dataset, fits: list[FoldFit]) -> None:
    """The final model has no held-out rows, so a network that diverged would pass unnoticed."""
    if data.is_table:
        return
    # On the same rows, since a few hard ones can double the mean loss of a small set.
    held_out = np.concatenate([fit.fold.test for fit in fits])
    some = np.random.default_rng(0).permutation(len(held_out))[:2000]
    rows = data.take(held_out[some])
    own = np.nanmean(row_losses(rows, model.predict(rows.inputs)))
    expected = np.nanmean(row_losses(rows, np.vstack([fit.predictions for fit in fits])[some]))
    if own > 1.5 * expected + 0.1:
        raise Diverged(
            f"the final fit has a loss of {own:.3g} on rows that it learnt, where folds that had "
            f"not seen them had {expected:.3g}; lower the learning rate or change the seed"
        )
