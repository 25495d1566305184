"""The numbers, tables and figures that a run has to show."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.evaluation.cross_validation import FoldFit
from gwmatter.learn.interface.contracts import Curve
from gwmatter.learn.scoring import curves, plots
from gwmatter.learn.scoring.axes import held_out_table, scores_along, surprises
from gwmatter.learn.scoring.held_out import HeldOut
from gwmatter.learn.scoring.metrics import loss_name, point_scores, score

if TYPE_CHECKING:
    import optuna
    from matplotlib.figure import Figure


@dataclass
class Report:
    metrics: dict[str, float] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)

    def __or__(self, other: Report) -> Report:
        return Report(
            self.metrics | other.metrics, self.tables | other.tables, self.figures | other.figures
        )


def held_out_report(held_out: HeldOut, data: Dataset) -> Report:
    """What any predictions of ``data`` have to show, whether or not the run trained."""
    table = held_out_table(held_out)
    report = Report(score(held_out), {"held_out": table})
    if data.classes:
        report.figures["confusion_matrix"] = plots.confusion_matrix(held_out)
        report.figures["roc"] = plots.roc_curves(held_out)
        report.figures["calibration"] = plots.calibration_curves(held_out)
    else:
        report.figures["estimates"] = plots.estimates(held_out)
    if len(along := scores_along(table, data.axes)):
        report.tables["scores_by_axis"] = along
        report.figures["scores_by_axis"] = curves.axes_figure(along, loss_name(data.classes))
    if data.is_table:
        report.tables["surprises"] = surprises(table, data)
    elif len(data.layout) == 3:
        report.figures["inputs"] = plots.example_maps(data)
    report.figures |= dict(data.figures() if data.figures else ())
    return report


def training_report(data: Dataset, fits: list[FoldFit], curve: Curve) -> Report:
    report = Report(figures={"loss_curves": curves.loss_figure(curve)} if curve else {})
    if len(fits) == 1 and data.is_table and data.classes:
        # The merger paper also scores its one model on every row, training rows included.
        everywhere = point_scores(data, fits[0].model(data).predict(data.inputs))
        report.metrics = {f"{name}_all_rows": everywhere[name] for name in ("accuracy", "mcc")}
    return report


def tuning_report(study: optuna.Study | None) -> Report:
    """The final search's trials go in a table, so that they do not crowd the list of runs."""
    if study is None:
        return Report()
    import optuna

    trials = study.trials_dataframe(("number", "state", "value", "params", "user_attrs"))
    finished = trials[trials["state"] == "COMPLETE"]
    metrics = {
        "tune_trials": float(len(trials)),
        "tune_pruned": float((trials["state"] == "PRUNED").sum()),
        "tune_failed": float((trials["state"] == "FAIL").sum()),
        "tune_loss": study.best_value,
    } | {f"tune_{name}": value for name, value in study.best_trial.user_attrs.items()}
    varied = finished["value"].nunique() > 1
    importance = optuna.importance.get_param_importances(study) if varied else {}
    ranking = pd.DataFrame(importance.items(), columns=["parameter", "importance"])
    figures = {
        "tuning_history": plots.tuning_history(trials),
        "tuning_importance": plots.importance(importance),
    }
    return Report(metrics, {"trials": trials, "tuning_importance": ranking}, figures)
