"""Why a model of a table answers as it does: SHAP values, Gini importance and an ensemble."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gwmatter.cores import spread
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.evaluation.cross_validation import FoldFit
from gwmatter.learn.evaluation.report import Report
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.model import Model
from gwmatter.learn.scoring.uncertainty import error_detection, mutual_information
from gwmatter.learn.splits import Fold, set_aside

ENSEMBLE_SIZE = 100
_MEMBER_FRACTION = 0.8
_MOST_EXPLAINED_ROWS = 500


def explain(model: Model, data: Dataset, fits: list[FoldFit]) -> Report:
    report = _shap_values(model, data) | _ensemble(data, fits)
    if (importances := getattr(model.estimator, "feature_importances_", None)) is not None:
        fractions = np.asarray(importances) / max(np.sum(importances), 1e-300)
        report.metrics |= {
            f"gini_{n}": float(s) for n, s in zip(data.inputs, fractions, strict=True)
        }
    return report


def _shap_values(model: Model, data: Dataset) -> Report:
    import shap

    rows = (
        pd.DataFrame(data.inputs)
        .sample(min(len(data), _MOST_EXPLAINED_ROWS), random_state=0)
        .sort_index()
    )
    explainer = shap.Explainer(model.predict, shap.sample(rows, 50, random_state=0), seed=0)
    values = explainer(rows, silent=True)
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    shap.plots.beeswarm(values[..., 0], ax=axes, plot_size=None, show=False)
    axes.set_xlabel(f"SHAP value: change in the probability of {data.classes[0]}")
    table = pd.concat(
        data.rows.loc[rows.index, ["id"]].assign(
            output=name, **dict(zip(rows.columns, values.values[..., k].T, strict=True))
        )
        for k, name in enumerate(data.classes)
    )
    means = zip(data.inputs, np.abs(values.values[..., 0]).mean(axis=0), strict=True)
    metrics = {f"shap_{name}": float(mean) for name, mean in means}
    return Report(metrics, {"shap_values": table}, {"shap_summary": figure})


def _ensemble(data: Dataset, fits: list[FoldFit]) -> Report:
    """The members' disagreement on the first repeat's held-out rows."""
    fits = [fit for fit in fits if fit.fold.repeat == 0]
    if fits[0].model(data).has_draws:
        draws = [fit.model(data).draws(data.take(fit.fold.test).inputs) for fit in fits]
    else:
        jobs = [
            (replace(f.recipe, seed=seed), f.fold) for f in fits for seed in range(ENSEMBLE_SIZE)
        ]
        members = spread(partial(_member, data), jobs, "ensemble")
        draws = [
            np.array(members[k : k + ENSEMBLE_SIZE]) for k in range(0, len(jobs), ENSEMBLE_SIZE)
        ]
    pooled = np.concatenate(draws, axis=1)
    held_out = data.take(np.concatenate([fit.fold.test for fit in fits]))
    doubt, single = mutual_information(pooled), held_out.labels >= 0
    wrong = np.vstack([fit.predictions for fit in fits]).argmax(axis=1) != held_out.labels
    metrics = {"ensemble_size": float(len(pooled)), "mutual_information": float(doubt.mean())}
    metrics |= error_detection("mutual_information", doubt[single], wrong[single])
    return Report(metrics, {"ensemble": held_out.rows[["id"]].assign(mutual_information=doubt)})


def _member(data: Dataset, job: tuple[Recipe, Fold]) -> np.ndarray:
    """Stochastic gradient boosting where the model has it, or else a fit to part of the rows."""
    recipe, (_, train, test) = job
    if "subsample" in recipe.estimator.get_params():
        recipe = recipe.with_params({"subsample": _MEMBER_FRACTION})
    else:
        train = train[~set_aside(data.labels[train], train, 1 - _MEMBER_FRACTION, recipe.seed)]
    return recipe.fit(data.take(train)).predict(data.take(test).inputs)
