"""One run, start to end: plan, train, log and register."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from gwmatter.config import Config, compose_config
from gwmatter.cores import cores
from gwmatter.errors import InputError
from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.evaluation.cross_validation import (
    check_final_fit,
    cross_validate,
    fit_all_rows,
    tune,
)
from gwmatter.learn.evaluation.explanation import explain
from gwmatter.learn.evaluation.growth import compare_with_first_table
from gwmatter.learn.evaluation.report import Report, held_out_report, training_report, tuning_report
from gwmatter.learn.interface.contracts import Curve
from gwmatter.learn.scoring.metrics import beats_guessing
from gwmatter.learn.scoring.summary import caveats, headline
from gwmatter.learn.scoring.uncertainty import assess
from gwmatter.pipeline import reuse
from gwmatter.pipeline.resume import checkpoints_of
from gwmatter.plan import Plan, make_plan, model_param
from gwmatter.tracking import registry, sweeps
from gwmatter.tracking.runs import Run, start_run
from gwmatter.tracking.standing import mark_standing
from gwmatter.tracking.store import Store, open_store, store_faults

_OWN_CODE = "own_code"
_log = logging.getLogger(__name__)


@dataclass
class Result:
    """A finished training run.

    store, run_id: where it is tracked. Its model is ``runs:/RUN_ID/model``.
    plan: its config, data and folds.
    metrics: the held-out scores by name. Some have a 90% interval, in ``_low`` and ``_high``.
    tables: the DataFrames that it stores, such as ``held_out``.
    registration: in words, whether the model became a version or the champion.
    skipped: whether a sweep found the job already done, in which case it has no tables.
    """

    store: Store
    run_id: str
    plan: Plan
    metrics: dict[str, float]
    tables: dict[str, pd.DataFrame]
    registration: str
    skipped: bool


def train(*overrides: str) -> Result:
    """Train, score and register one model, as ``gwmatter train`` does.

    overrides: the command's own, such as "model=lightgbm" or "dataset.events=5000".
    """
    return run(compose_config(*overrides))


@store_faults()
def run(config: Config, parent: str | None = None, resume: bool = True) -> Result:
    """A job of the sweep ``parent`` is not trained twice. With ``resume``, a run goes on from what
    an interrupted one had finished."""
    experiment, overrides = str(config["tracking"]["experiment"]), config["command"]["overrides"]
    with sweeps.recording_refusal(overrides, experiment, parent):
        plan = make_plan(config)
        store = open_store(config["tracking"]["uri"], create=True)
        if plan.name:
            registry.check_interface(store, plan.name, plan.interface)

    key = {sweeps.JOB_KEY: reuse.job_key(plan)} if parent else {}
    done = _finished(store, experiment, key[sweeps.JOB_KEY]) if parent else None
    if parent and done:
        done.set_tags(sweeps.membership(overrides, parent))
        tracked, report = done, Report(done.read_metrics())
    else:
        _log.info("Training %s", plan.run_name)
        tags = plan.tags() | sweeps.job_tags(overrides, parent) | key
        with (
            checkpoints_of(plan, resume) as checkpoints,
            start_run(store, experiment, plan.run_name, tags) as tracked,
        ):
            report = _train(plan, tracked, checkpoints)
            if parent:
                tracked.log_yaml(_OWN_CODE, reuse.own_code())
    registration = "Not registered."
    if plan.name:
        registration = registry.register(store, tracked.id, plan.name, plan.interface)
    if not parent:
        mark_standing(store, plan.tags()["benchmark"])
    return Result(store, tracked.id, plan, report.metrics, report.tables, registration, bool(done))


def _finished(store: Store, experiment: str, key: str) -> Run | None:
    for record in sweeps.finished_jobs(store, experiment, key):
        earlier = Run(store, record.info.run_id)
        # A job whose files are lost is trained again.
        with suppress(InputError):
            if reuse.is_unchanged(earlier.read_yaml(_OWN_CODE)) and earlier.has_model():
                return earlier
    return None


def _train(plan: Plan, tracked: Run, checkpoints: Checkpoints) -> Report:
    data, curve = plan.data, Curve()
    tracked.log_params(plan.params() | {"threads": cores()})
    tracked.log_config(plan.config)
    tracked.log_inputs(data, "training")

    def on_epoch(step: int, metrics: Mapping[str, float]) -> None:
        curve.append((step, metrics))
        tracked.log_metrics(step, metrics)

    held_out, fits = cross_validate(plan.recipe, plan.tuner, data, plan.folds, checkpoints)
    recipe, study = tune(plan.recipe, plan.tuner, data, checkpoints / "final")
    model = fit_all_rows(recipe, data, fits, on_epoch, checkpoints)
    check_final_fit(model, data, fits)

    doubts, model.uncertainty = assess(held_out)
    report = held_out_report(held_out, data) | Report(doubts)
    report |= training_report(data, fits, curve) | tuning_report(study)
    report |= compare_with_first_table(
        plan.recipe, plan.tuner, data, plan.folds, held_out, checkpoints / "first-table"
    )
    if plan.config["explain"]:
        report |= explain(model, data, fits)

    optimism = [f"They may be optimistic: {plan.caveat}."] * bool(plan.caveat)
    scores = " ".join([f"{headline(report.metrics)}.", *caveats(report.metrics), *optimism])
    model.about = plan.about | {"scores": scores, "run": tracked.id}
    model.about["dataset"] = plan.choices["dataset"]
    model.origins = sorted(set(data.origins(data.layout).tolist()))

    if not beats_guessing(held_out, report.metrics):
        tracked.set_tags({registry.GUESSING: "it does no better than guessing"})
    for name, value in recipe.tuned.items():
        tracked.log_params(dict.fromkeys([f"tuned.{name}", model_param(name)], value))
    tracked.log_model(model, example=data.inputs[:2])
    tracked.log_report(report)
    return report
