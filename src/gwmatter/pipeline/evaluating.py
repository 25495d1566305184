"""Score fitted models on any dataset that fits them, as tracked runs."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import overload

import numpy as np
import pandas as pd

from gwmatter.catalogue import open_model
from gwmatter.config import Config, compose_config
from gwmatter.errors import InputError, reading, require
from gwmatter.learn.dataset import Dataset, HasViews
from gwmatter.learn.evaluation.report import Report, held_out_report
from gwmatter.learn.model import Model
from gwmatter.learn.scoring.held_out import gather
from gwmatter.learn.scoring.uncertainty import assess
from gwmatter.learn.splits import Fold
from gwmatter.plan import dataset_source
from gwmatter.provenance import flattened, run_tags, short_overrides
from gwmatter.tracking import registry, sweeps
from gwmatter.tracking.runs import start_run
from gwmatter.tracking.store import Store, open_store, store_faults

_ONLY_FOR_TRAINING = ("model", "split", "balance", "tune", "trainer", "seed", "explain", "register")
_log = logging.getLogger(__name__)


@dataclass
class Evaluation:
    """One model's scores on one dataset.

    store, run_id, name: where it is tracked, and under what name.
    data: the ``Dataset`` that was scored.
    metrics: the scores by name. Some have a 90% interval, in ``_low`` and ``_high``.
    tables: the DataFrames that it stores, such as ``held_out`` and ``scores_by_axis``.
    overlap: in words, whether the model was trained on some of these rows, or may have been.
    """

    store: Store
    run_id: str
    name: str
    data: Dataset
    metrics: dict[str, float]
    tables: dict[str, pd.DataFrame]
    overlap: str


@overload
def evaluate(models: str | Path, *overrides: str, trust: bool = False) -> Evaluation: ...
@overload
def evaluate(models: list[str], *overrides: str, trust: bool = False) -> list[Evaluation]: ...
def evaluate(
    models: str | Path | list[str], *overrides: str, trust: bool = False
) -> Evaluation | list[Evaluation]:
    """Score fitted models, as ``gwmatter evaluate`` does. A list of models gives a list.

    models: each a registry URI, an exported folder or ``shipped:NAME``.
    overrides: settings of the dataset and the store, such as "dataset.seed=1".
    trust: allow a model to import classes of your own, which runs their code.
    """
    sources = list(map(str, models if isinstance(models, list | tuple) else [models]))
    config = compose_config(*with_own_dataset(sources, overrides, trust))
    results = list(evaluations(config, sources, trust))
    return results if isinstance(models, list | tuple) else results[0]


def with_own_dataset(sources: Sequence[str], overrides: Sequence[str], trust: bool) -> list[str]:
    """The overrides, with the first model's kind of dataset unless they choose one."""
    require(sources, "name a model: a registry URI, an exported folder or shipped:NAME")
    keys = [text.partition("=")[0].lstrip("+~") for text in overrides if "=" in text]
    unused = [key for key in keys if key.partition(".")[0] in _ONLY_FOR_TRAINING]
    require(not unused, f"{', '.join(unused)} is for training; evaluate takes dataset settings")
    if {"dataset", "experiment"} & set(keys):
        return list(overrides)
    tracking = [
        text for text in overrides if text.lstrip("+").startswith(("tracking.", "tracking={"))
    ]
    model = open_model(sources[0], trust, compose_config(*tracking)["tracking"]["uri"])
    return [f"dataset={_dataset_of(model)}", *overrides]


def evaluations(
    config: Config, sources: Sequence[str], trust: bool, parent: str | None = None
) -> Iterator[Evaluation]:
    """Every model is opened and matched with its rows before any run starts."""
    uri, experiment = config["tracking"]["uri"], str(config["tracking"]["experiment"])
    with store_faults():
        with sweeps.recording_refusal(config["command"]["overrides"], experiment, parent):
            models = [open_model(source, trust, uri) for source in dict.fromkeys(sources)]
            loaded: dict[str, Dataset] = {}
            matched = [(model, _rows_for(model, config, loaded)) for model in models]
            store = open_store(uri, create=True)
        for model, data in matched:
            yield _evaluate(store, experiment, config, model, data, parent)


def _dataset_of(model: Model) -> str:
    """Models of format 1 do not record it."""
    problem = "cwb" if model.name.endswith("-cwb") else model.settings.get("problem", "")
    usual = {"remnant": "mergers", "supernova": "supernovae"}.get(problem, problem)
    name = model.about.get("dataset", usual)
    require(name, f"{model.name} does not say what it was trained on; give dataset=NAME")
    return name


def _rows_for(model: Model, config: Config, loaded: dict[str, Dataset]) -> Dataset:
    source = dataset_source(config)
    chosen = {text.partition("=")[0] for text in config["command"]["overrides"]}
    for name, value in source.view_for(model).items() if isinstance(source, HasViews) else ():
        if f"dataset.{name}" not in chosen:
            setattr(source, name, value)
    if (key := f"{source} {not model.classes}") not in loaded:
        loaded[key] = source.load(regression=not model.classes)
    with reading(model.about["source"]):
        return _as_outputs_of(model, loaded[key])


def _as_outputs_of(model: Model, data: Dataset) -> Dataset:
    """The data with the model's classes, of which it need not have all."""
    kinds = [dict(each.settings).get("maps") for each in (model, data)]
    fits = (
        set(model.layout) <= set(data.layout) if model.takes_table else model.layout == data.layout
    )
    if not fits or (all(kinds) and kinds[0] != kinds[1]):
        takes, has = (
            f"{kind} maps" if kind else ", ".join(map(str, layout))
            for kind, layout in zip(kinds, (model.layout, data.layout), strict=True)
        )
        raise InputError(f"takes {takes}, but this dataset has {has}; choose another dataset")
    unknown = [name for name in data.classes if name not in model.classes]
    require(
        not unknown,
        f"knows the classes {', '.join(model.classes)}, and not {', '.join(unknown)}; choose a "
        "dataset with its classes",
    )
    if not model.classes:
        return data
    targets = np.zeros((len(data), len(model.classes)), bool)
    targets[:, [model.classes.index(name) for name in data.classes]] = data.targets
    return replace(data, classes=tuple(model.classes), targets=targets)


def _overlap(model: Model, data: Dataset) -> tuple[int | None, str]:
    if model.origins is None:
        return None, "the model does not record its training rows, so they may be among these"
    shared = int(np.isin(data.origins(model.layout), model.origins).sum())
    if not shared:
        return 0, ""
    hint = "; another dataset.seed draws new ones" * data.origins(model.layout)[0].startswith(
        "seed"
    )
    return shared, f"{shared} of the {len(data)} rows overlap the model's training rows{hint}"


def _evaluate(
    store: Store, experiment: str, config: Config, model: Model, data: Dataset, parent: str | None
) -> Evaluation:
    source, rows = model.about["source"], np.arange(len(data))
    name = " ".join(["evaluate", source, *short_overrides(config)])
    shared, overlap = _overlap(model, data)
    link = registry.locate(store, model)
    about = {"data": data.description, "model": link.markdown}
    about |= {"warning": f"{overlap}."} if overlap else {}
    tags = run_tags(data, [Fold(0, rows[:0], rows)], about, overlap if shared else "")
    tags |= link.tags | sweeps.job_tags([*config["command"]["overrides"], source], parent)
    _log.info("Scoring %s", name.removeprefix("evaluate "))
    with start_run(store, experiment, name, tags) as tracked:
        choices = {"dataset": config["command"]["choices"]["dataset"], "split": "none"}
        tracked.log_params(
            choices | {"model": source} | dict(flattened(config["dataset"], "dataset."))
        )
        tracked.log_config({"models": [source], **config})
        tracked.log_inputs(data, "evaluation", link.model_id)
        held_out = gather(data, [(0, rows, model.predict(data.inputs))])
        report = held_out_report(held_out, data) | Report(assess(held_out)[0])
        if shared is not None:
            report.metrics["rows_trained_on"] = shared
        tracked.log_report(report)
    return Evaluation(store, tracked.id, name, data, report.metrics, report.tables, overlap)
