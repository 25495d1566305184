"""Tune a recipe with Optuna, on folds drawn inside the training side."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.model_selection import GroupKFold

from gwmatter.errors import require
from gwmatter.learn.cores import progress
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.fitting import OnEpoch, Recipe, validation_mask
from gwmatter.learn.metrics import loss_name, point_scores
from gwmatter.learn.splits import Fold

if TYPE_CHECKING:
    import optuna


@dataclass
class Tuner:
    """``method`` is ``optuna`` or ``grid``; ``space`` is a model's ``search``.

    An entry of the space is a list of choices, or ``low`` and ``high`` with an optional ``log``,
    ``step`` and ``grid``. Maps are tuned on one inner fold, because each fit is slow.
    """

    method: str
    trials: int = 20
    folds: int = 3
    space: Mapping[str, Any] = field(default_factory=dict)

    def check(self, recipe: Recipe) -> None:
        require(self.method in ("optuna", "grid"), "tune.method must be optuna or grid")
        require(self.trials >= 1 and self.folds >= 2, "tuning needs a trial and two folds at least")
        require(self.space, "this model has no `search` to tune; add one or use tune=none")
        for name, entry in self.space.items():
            require(name in recipe.estimator.get_params(), f"search.{name} is not a parameter")
            require(
                _choices(entry) or (isinstance(entry, Mapping) and entry.keys() >= {"low", "high"}),
                f"search.{name} needs a list of choices, or `low` and `high`",
            )

    def search(self, recipe: Recipe, data: Dataset) -> optuna.Study:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        grid = {name: _grid(entry) for name, entry in self.space.items()}
        on_grid = self.method == "grid"
        study = optuna.create_study(
            sampler=optuna.samplers.GridSampler(grid, seed=recipe.seed)
            if on_grid
            else optuna.samplers.TPESampler(n_startup_trials=6, seed=recipe.seed),
            pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
        )
        folds = self._inner_folds(data, recipe.seed)
        held_out = data.take(np.concatenate([fold.test for fold in folds]))

        def objective(trial: optuna.Trial) -> float:
            params = {
                name: _suggest(trial, name, grid[name] if on_grid else entry)
                for name, entry in self.space.items()
            }
            candidate = recipe.with_params(params)
            predictions = [
                candidate.fit(data.take(fold.train), None if k else _pruning(trial)).predict(
                    data.take(fold.test).inputs
                )
                for k, fold in enumerate(folds)
            ]
            scores = point_scores(held_out, np.vstack(predictions))
            if "mcc" in scores:
                trial.set_user_attr("mcc", scores["mcc"])
            return scores[loss_name(data.classes)]

        trials = int(np.prod([len(values) for values in grid.values()])) if on_grid else self.trials
        # A failed trial ends the run, which reports the error itself.
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with progress(None, "tuning", trials) as bar:
            study.optimize(objective, trials, callbacks=[lambda *_: bar.update()])
        return study

    def _inner_folds(self, data: Dataset, seed: int) -> list[Fold]:
        if data.is_table and len(set(data.groups)) >= self.folds:
            splitter = GroupKFold(self.folds, shuffle=True, random_state=seed)
            folds = [Fold(0, *sides) for sides in splitter.split(data.inputs, groups=data.groups)]
            learnable = [f for f in folds if len(set(data.labels[f.train]) - {-1}) > 1]
            if learnable:
                return learnable
        test = validation_mask(data.labels, data.groups, 1 / self.folds, seed)
        return [Fold(0, np.flatnonzero(~test), np.flatnonzero(test))]


def _pruning(trial: optuna.Trial) -> OnEpoch:
    import optuna

    def on_epoch(step: int, metrics: Mapping[str, float]) -> None:
        if "validation_loss" in metrics:
            trial.report(metrics["validation_loss"], step)
            if trial.should_prune():
                raise optuna.TrialPruned

    return on_epoch


def _choices(entry: Any) -> list[Any] | None:
    if isinstance(entry, Mapping):
        return entry.get("choices")
    return entry if isinstance(entry, list) else None


def _whole(entry: Mapping[str, Any]) -> bool:
    return isinstance(entry["low"], int) and isinstance(entry["high"], int)


def _suggest(trial: optuna.Trial, name: str, entry: Any) -> Any:
    if choices := _choices(entry):
        return trial.suggest_categorical(name, choices)
    suggest = trial.suggest_int if _whole(entry) else trial.suggest_float
    return suggest(name, **{k: entry[k] for k in ("low", "high", "log", "step") if k in entry})


def _grid(entry: Any) -> list[Any]:
    if values := _choices(entry) or entry.get("grid"):
        return values
    points = (np.geomspace if entry.get("log") else np.linspace)(entry["low"], entry["high"], 3)
    return np.unique(points.round().astype(int) if _whole(entry) else points).tolist()
