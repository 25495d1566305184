"""The store, its runs and its registry: the only code that imports MLflow."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gwmatter.learn.model import Model

# MLflow reads these as it is imported. Left alone, it sends telemetry, fetches a catalogue, and
# retries a server that is down for minutes.
for _name, _value in {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "4",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
}.items():
    os.environ.setdefault(_name, _value)


def load_model(uri: str, *, tracking_uri: str | None = None, trust: bool = False) -> Model:
    """Fetch a model from a store.

    uri: ``models:/NAME@champion``, ``models:/NAME/VERSION`` or ``runs:/ID/model``.
    tracking_uri: the store. By default it is ``MLFLOW_TRACKING_URI``, or else ``./mlruns``.
    trust: allow the model to import classes of your own, which runs their code.
    """
    from gwmatter.tracking.registry import fetch
    from gwmatter.tracking.store import open_store, store_faults

    with store_faults():
        return fetch(open_store(tracking_uri), uri, trust)
