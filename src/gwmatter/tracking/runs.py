"""Write a run, and leave it in the state that it earned."""

from __future__ import annotations

import json
import re
import tempfile
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast
from urllib.parse import unquote

import pandas as pd
import yaml
from mlflow import entities
from mlflow.entities import Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from gwmatter.errors import InputError, parsing, reading, require
from gwmatter.files.export import write_csv
from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.scoring.summary import storable
from gwmatter.tracking.credentials import redact
from gwmatter.tracking.pyfunc import save_pyfunc
from gwmatter.tracking.store import Store, process_tags

if TYPE_CHECKING:
    from gwmatter.learn.dataset import Dataset
    from gwmatter.learn.evaluation.report import Report
    from gwmatter.learn.model import Model

PARENT = "mlflow.parentRunId"
DESCRIPTION = "mlflow.note.content"
MODEL_ID = "gwmatter.model_id"


@dataclass
class Run:
    store: Store
    id: str

    def log_params(self, params: Mapping[str, object]) -> None:
        self.store.client.log_batch(
            self.id, params=[Param(storable(k), str(v)[:6000]) for k, v in params.items()]
        )

    def log_metrics(self, step: int, metrics: Mapping[str, float]) -> None:
        now = int(time.time() * 1000)
        self.store.client.log_batch(
            self.id, [Metric(storable(k), v, now, step) for k, v in metrics.items()]
        )

    def set_tags(self, tags: Mapping[str, str]) -> None:
        self.store.client.log_batch(self.id, tags=[RunTag(*pair) for pair in tags.items()])

    def log_yaml(self, name: str, content: Mapping[str, object]) -> None:
        text = yaml.safe_dump(dict(content), sort_keys=False)
        self.store.client.log_text(self.id, redact(text), f"{name}.yaml")

    def log_config(self, config: Mapping[str, object]) -> None:
        tracking = cast(Mapping[str, object], config["tracking"])
        self.log_yaml("config", {**config, "tracking": {**tracking, "uri": None}})

    def log_inputs(self, data: Dataset, purpose: str, model_id: str | None = None) -> None:
        """What the UI shows in its Datasets and Models columns."""
        source = json.dumps({"tags": {"description": data.description}})
        profile = json.dumps({"num_rows": len(data)})
        entity = entities.Dataset(data.name, data.fingerprint, "code", source, profile=profile)
        used = entities.DatasetInput(entity, [entities.InputTag("mlflow.data.context", purpose)])
        models = [entities.LoggedModelInput(model_id)] if model_id else None
        self.store.client.log_inputs(self.id, [used], models)

    def log_model(self, model: Model, example: Inputs) -> None:
        """Among the run's own files, and as one of MLflow's logged models, which its UI lists."""
        client = self.store.client
        experiment = client.get_run(self.id).info.experiment_id
        with tempfile.TemporaryDirectory() as temporary:
            save_pyfunc(model, example, folder := Path(temporary, "model"))
            client.log_artifacts(self.id, temporary)
            model_id = client.create_logged_model(experiment, model.name, self.id).model_id
            client.log_model_artifacts(model_id, str(folder))
        client.finalize_logged_model(model_id, "READY")
        client.log_outputs(self.id, [entities.LoggedModelOutput(model_id, step=0)])
        self.set_tags({"scores": model.about["scores"], MODEL_ID: model_id})

    def log_report(self, report: Report) -> None:
        from gwmatter.tracking.png import write_png

        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            (folder / "figures").mkdir()
            for name, figure in report.figures.items():
                write_png(figure, folder / "figures" / f"{storable(name)}.png")
            for name, table in report.tables.items():
                write_csv(table, folder / f"{name}.csv")
            self.store.client.log_artifacts(self.id, temporary)
        self.log_metrics(0, report.metrics)

    def read_metrics(self) -> dict[str, float]:
        return self.store.client.get_run(self.id).data.metrics

    def has_model(self) -> bool:
        files = self.store.client.list_artifacts(self.id, "model")
        return any(file.path.endswith("/model.json") for file in files)

    def read_yaml(self, name: str) -> dict[str, object]:
        with self._fetched(f"{name}.yaml") as path:
            with parsing("YAML"):
                content = yaml.safe_load(path.read_text())
            require(isinstance(content, dict), "is damaged; train that run again")
            return content

    def read_table(self, name: str) -> pd.DataFrame:
        with self._fetched(f"{name}.csv") as path, parsing("a table"):
            return pd.read_csv(path, keep_default_na=False, na_values=[""])

    @contextmanager
    def _fetched(self, name: str) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            try:
                path = Path(self.store.client.download_artifacts(self.id, name, folder))
            except (MlflowException, OSError):
                raise InputError(
                    f"the store has no run {self.id} with a {name}; `gwmatter runs` lists the ids"
                ) from None
            with reading(f"{name} of run {self.id}"):
                yield path


@contextmanager
def start_run(store: Store, experiment: str, name: str, tags: Mapping[str, str]) -> Iterator[Run]:
    """The run is FINISHED only if the block ends normally. Bad input leaves no run, except as a
    failed job of a sweep."""
    client = store.client
    run_id = client.create_run(
        store.experiment(experiment), tags={**tags, **process_tags()}, run_name=redact(name)[:250]
    ).info.run_id
    try:
        yield Run(store, run_id)
    except Exception as error:
        # The store itself may be what failed, and the first error is the one to tell.
        with suppress(Exception):
            client.set_terminated(run_id, "FAILED")
            client.set_tag(run_id, "error", redact(f"{type(error).__name__}: {error}")[:4000])
            client.log_text(run_id, redact(traceback.format_exc()), "error.txt")
            if type(error) is InputError and PARENT not in tags:
                client.delete_run(run_id)
        raise
    except BaseException:
        with suppress(Exception):
            client.set_terminated(run_id, "KILLED")
        raise
    client.set_terminated(run_id, "FINISHED")


def folder_of(run: entities.Run) -> Path | None:
    """Where its artifacts are, unless a server or a cloud keeps them."""
    uri = run.info.artifact_uri
    if uri.startswith("file://"):
        return Path(unquote(uri.removeprefix("file://")))
    return Path(uri) if uri.startswith("/") else None


def page_of(run: entities.Run) -> str:
    """Its address within the UI."""
    return f"#/experiments/{run.info.experiment_id}/runs/{run.info.run_id}"


def as_markdown(text: object) -> str:
    """Users' text stays text in a description."""
    return re.sub(r"([\\`*_\[\]<>|~&])", r"\\\1", " ".join(str(text).split()))
