"""Tune a recipe with Optuna, on folds drawn inside the training side."""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TypeAlias, TypedDict

import numpy as np
from sklearn.model_selection import GroupKFold

from gwmatter.errors import Diverged, require
from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.fitting import Recipe, validation_mask
from gwmatter.learn.scoring.metrics import loss_name, point_scores
from gwmatter.learn.splits import Fold
from gwmatter.progress import progress

if TYPE_CHECKING:
    import optuna


Choice: TypeAlias = str | float | bool | None


class Range(TypedDict, total=False):
    """``choices``, or else ``low`` and ``high``; ``grid`` is for a grid search."""

    choices: list[Choice]
    low: float
    high: float
    log: bool
    step: float
    grid: list[Choice]


Entry: TypeAlias = Range | list[Choice]


@dataclass
class Tuner:
    """``method`` is ``optuna`` or ``grid``; ``space`` is a model's ``search``.

    An entry of the space is a list of choices, or ``low`` and ``high`` with an optional ``log``,
    ``step`` and ``grid``. Maps are tuned on one inner fold, because each fit is slow. With
    ``own_first``, Optuna's first trial has the model's own settings, where the space holds them.
    """

    method: str
    trials: int = 15
    folds: int = 3
    space: Mapping[str, Entry] = field(default_factory=dict)
    own_first: bool = True

    def check(self, recipe: Recipe) -> None:
        require(self.method in ("optuna", "grid"), "tune.method must be optuna or grid")
        require(self.trials >= 1 and self.folds >= 2, "tuning needs a trial and two folds at least")
        require(self.space, "this model has no `search` to tune; add one or use tune=none")
        for name, entry in self.space.items():
            parameter, _, key = name.partition(".")
            known = recipe.estimator.get_params()
            require(
                parameter in known and (not key or isinstance(known[parameter], Mapping | None)),
                f"search.{name} is not a parameter",
            )
            require(
                _choices(entry) or (isinstance(entry, Mapping) and entry.keys() >= {"low", "high"}),
                f"search.{name} needs a list of choices, or `low` and `high`",
            )

    def examples(self) -> list[dict[str, Choice]]:
        """The first and the last point of the grid, on which to try an estimator beforehand."""
        return [{name: _grid(entry)[k] for name, entry in self.space.items()} for k in (0, -1)]

    def search(
        self, recipe: Recipe, data: Dataset, checkpoints: Checkpoints | None = None
    ) -> optuna.Study:
        """Goes on from the trials that ``checkpoints`` hold, and shares them among processes."""
        if checkpoints is None:
            with TemporaryDirectory() as folder:
                return self.search(recipe, data, Checkpoints(Path(folder), Path(folder)))
        import optuna

        from gwmatter.learn.studies import Grid, Guided, SharedStudy

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        space: Mapping[str, Entry] = self.space
        first = {name: recipe.param(name) for name in space if self.own_first}
        sampler: optuna.samplers.BaseSampler
        sampler, count = Guided(first, recipe.seed), self.trials
        if self.method == "grid":
            space = {name: _grid(entry) for name, entry in self.space.items()}
            sampler, count = Grid(space, seed=recipe.seed), prod(map(len, space.values()))
        pruner = optuna.pruners.MedianPruner(n_startup_trials=2)
        shared = SharedStudy(checkpoints.studies, sampler, pruner)
        folds = self._inner_folds(data, recipe.seed)

        def suggest(trial: optuna.Trial) -> dict[str, Choice]:
            return {name: _suggest(trial, name, entry) for name, entry in space.items()}

        with progress(None, "tuning", count) as bar, closing(shared.trials(count, suggest)) as mine:
            for trial in mine:
                own = checkpoints / f"trial-{trial.number}"
                loss, state = _try(trial, recipe.with_params(suggest(trial)), data, folds, own)
                checkpoints.on_save()
                shared.study.tell(trial, loss, state)
                shutil.rmtree(own.fits, ignore_errors=True)
                bar.update(max(trial.number + 1 - bar.n, 0))
        study = shared.first(count)
        if not study.get_trials(states=[optuna.trial.TrialState.COMPLETE]):
            raise Diverged("the model predicts NaN in every trial; narrow its `search`")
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


def _try(
    trial: optuna.Trial, recipe: Recipe, data: Dataset, folds: list[Fold], checkpoints: Checkpoints
) -> tuple[float | None, optuna.trial.TrialState]:
    """A trial that diverges is a failed one. Any other error ends the run, which reports it."""
    import optuna

    def prune(step: int, metrics: Mapping[str, float]) -> None:
        if "validation_loss" in metrics:
            # A resumed fit reports its earlier epochs again, which Optuna rightly ignores.
            with warnings.catch_warnings(action="ignore"):
                trial.report(metrics["validation_loss"], step)
            if trial.should_prune():
                raise optuna.TrialPruned

    states, predictions = optuna.trial.TrialState, []
    try:
        for k, fold in enumerate(folds):
            train, own = data.take(fold.train), checkpoints / str(k)
            model = recipe.fit_and_stop(train, None if k else prune, checkpoints=own).model
            predictions.append(model.predict(data.take(fold.test).inputs))
    except optuna.TrialPruned:
        return None, states.PRUNED
    except Diverged:
        return None, states.FAIL
    held_out = data.take(np.concatenate([fold.test for fold in folds]))
    scores = point_scores(held_out, np.vstack(predictions))
    if "mcc" in scores:
        trial.set_user_attr("mcc", scores["mcc"])
    return scores[loss_name(data.classes)], states.COMPLETE


def _choices(entry: Entry) -> list[Choice] | None:
    if isinstance(entry, Mapping):
        return entry.get("choices")
    return entry if isinstance(entry, list) else None


def _whole(entry: Range) -> bool:
    return isinstance(entry["low"], int) and isinstance(entry["high"], int)


def _suggest(trial: optuna.Trial, name: str, entry: Entry) -> Choice:
    if isinstance(entry, list) or entry.get("choices"):
        return trial.suggest_categorical(name, _choices(entry))
    suggest = trial.suggest_int if _whole(entry) else trial.suggest_float
    return suggest(name, **{k: v for k, v in entry.items() if k in ("low", "high", "log", "step")})


def _grid(entry: Entry) -> list[Choice]:
    if isinstance(entry, list):
        return entry
    if values := entry.get("choices") or entry.get("grid"):
        return values
    points = (np.geomspace if entry.get("log") else np.linspace)(entry["low"], entry["high"], 3)
    return np.unique(points.round().astype(int) if _whole(entry) else points).tolist()
