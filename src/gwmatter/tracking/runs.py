"""Write a run, and leave it in the state that it earned."""

from __future__ import annotations

import re
import tempfile
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import yaml
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from gwmatter.errors import InputError
from gwmatter.files.export import write_csv
from gwmatter.tracking.credentials import redact
from gwmatter.tracking.pyfunc import save_pyfunc
from gwmatter.tracking.store import Store, process_tags

if TYPE_CHECKING:
    from gwmatter.learn.model import Model
    from gwmatter.learn.report import Report

PARENT = "mlflow.parentRunId"
DESCRIPTION = "mlflow.note.content"


@dataclass
class Run:
    store: Store
    id: str

    def log_params(self, params: Mapping[str, Any]) -> None:
        self.store.client.log_batch(
            self.id, params=[Param(_key(k), str(v)[:6000]) for k, v in params.items()]
        )

    def log_metrics(self, step: int, metrics: Mapping[str, float]) -> None:
        now = int(time.time() * 1000)
        self.store.client.log_batch(
            self.id, [Metric(_key(k), v, now, step) for k, v in metrics.items()]
        )

    def log_config(self, config: Mapping[str, Any]) -> None:
        self.store.client.log_text(
            self.id, redact(yaml.safe_dump(dict(config), sort_keys=False)), "config.yaml"
        )

    def log_results(self, report: Report, model: Model, example: Any) -> None:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            save_pyfunc(model, example, folder / "model")
            (folder / "figures").mkdir()
            for name, figure in report.figures.items():
                figure.savefig(folder / "figures" / f"{_key(name)}.png")
            for name, table in report.tables.items():
                write_csv(table, folder / f"{name}.csv")
            self.store.client.log_artifacts(self.id, temporary)
        self.log_metrics(0, report.metrics)
        self.store.client.set_tag(self.id, "scores", model.about["scores"])

    def read_config(self) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            return yaml.safe_load(self._download("config.yaml", folder).read_text())

    def read_table(self, name: str) -> pd.DataFrame:
        with tempfile.TemporaryDirectory() as folder:
            return pd.read_csv(
                self._download(f"{name}.csv", folder),
                keep_default_na=False,
                na_values=[""],
            )

    def _download(self, name: str, folder: str) -> Path:
        try:
            return Path(self.store.client.download_artifacts(self.id, name, folder))
        except (MlflowException, OSError):
            raise InputError(
                f"the store has no run {self.id} with a {name}; `gwmatter runs` lists the ids"
            ) from None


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
        client.set_tag(run_id, "error", redact(f"{type(error).__name__}: {error}")[:4000])
        client.log_text(run_id, redact(traceback.format_exc()), "error.txt")
        client.set_terminated(run_id, "FAILED")
        if isinstance(error, InputError) and PARENT not in tags:
            client.delete_run(run_id)
        raise
    except BaseException:
        client.set_terminated(run_id, "KILLED")
        raise
    client.set_terminated(run_id, "FINISHED")


def _key(name: str) -> str:
    """Users' class names end up in keys and file names, which allow few characters."""
    return re.sub(r"[^\w.\- ]|\.\.", "_", name)[:200]
