"""One run, start to end."""

import logging
from dataclasses import dataclass
from typing import Any

from gwmatter.config import compose_config
from gwmatter.errors import InputError
from gwmatter.learn.cores import cores
from gwmatter.learn.evaluation import check_final_fit, cross_validate, tune
from gwmatter.learn.explanation import explain
from gwmatter.learn.report import Report, held_out_report, tuning_report
from gwmatter.learn.summary import headline
from gwmatter.learn.uncertainty import assess
from gwmatter.plan import Plan, make_plan
from gwmatter.tracking import registry
from gwmatter.tracking.runs import PARENT, Run, start_run
from gwmatter.tracking.store import Store, open_store
from gwmatter.tracking.sweeps import finished_job

_log = logging.getLogger(__name__)


@dataclass
class Result:
    store: Store
    run_id: str
    plan: Plan
    metrics: dict[str, float]
    registration: str
    skipped: bool


def train(*overrides: str) -> Result:
    """``gwmatter train`` from Python."""
    return run(compose_config(*overrides))


def run(config: dict[str, Any], parent: str | None = None) -> Result:
    """Plan, train, log and register. A job of the sweep ``parent`` is not trained twice."""
    uri, experiment = config["tracking"]["uri"], str(config["tracking"]["experiment"])
    overrides = " ".join(config["command"]["overrides"])
    family = {PARENT: parent, "gwmatter.overrides": overrides} if parent else {}
    try:
        plan = make_plan(config)
        store = open_store(uri, create=True)
        if plan.name:
            registry.check_interface(store, plan.name, plan.interface)
    except InputError:
        if not parent:
            raise
        # A sweep keeps a record of the jobs that it refused.
        with start_run(open_store(uri), experiment, overrides, family):
            raise

    if done := parent and finished_job(store, parent, plan.key):
        run_id, metrics = done.info.run_id, done.data.metrics
    else:
        _log.info("Training %s", plan.run_name)
        with start_run(store, experiment, plan.run_name, plan.tags() | family) as tracked:
            run_id, metrics = tracked.id, _train(plan, tracked)
    registration = "Not registered."
    if plan.name:
        registration = registry.register(store, run_id, plan.name, plan.interface)
    return Result(store, run_id, plan, metrics, registration, bool(done))


def _train(plan: Plan, tracked: Run) -> dict[str, float]:
    data = plan.data
    tracked.log_params(plan.params() | {"threads": cores()})
    tracked.log_config(plan.config | {"tracking": plan.config["tracking"] | {"uri": None}})

    held_out, fits = cross_validate(plan.recipe, plan.tuner, data, plan.folds)
    recipe, study = tune(plan.recipe, plan.tuner, data)
    model = recipe.fit(data, on_epoch=tracked.log_metrics)
    check_final_fit(model, data, held_out)

    doubts, model.uncertainty = assess(held_out)
    report = held_out_report(held_out, data, fits) | tuning_report(study) | Report(doubts)
    if plan.config["explain"]:
        report |= explain(model, data, fits)
    model.about = plan.about | {"scores": headline(report.metrics), "run": tracked.id}

    if study is not None:
        tracked.log_params({f"tuned.{name}": value for name, value in study.best_params.items()})
    tracked.log_results(report, model, example=data.inputs[:2])
    return report.metrics
