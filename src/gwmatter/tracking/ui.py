"""MLflow's UI for a store, on this machine only."""

import json
import os
import sys
from typing import NoReturn

from gwmatter.tracking.store import Store

_VIEW = "scores"
_COLUMNS = [
    *(f"metrics.`{name}`" for name in ("log_loss", "mcc", "accuracy", "pinball")),
    "tags.`benchmark`",
    *(f"params.`{name}`" for name in ("model", "split", "seed")),
]


def landing_page(store: Store) -> str:
    """The path of the latest experiment's runs, in a saved view that shows their scores.

    MLflow's own landing page is for language models, and its list of runs shows no metric.
    """
    latest = store.client.search_runs(store.experiment_ids(), max_results=1)
    if not latest:
        return "/#/experiments?workflowType=machine_learning"
    experiment = latest[0].info.experiment_id
    view = {"selectedColumns": _COLUMNS}
    store.client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{_VIEW}", json.dumps(view))
    return (
        f"/#/experiments/{experiment}/runs?workflowType=machine_learning&viewStateShareKey={_VIEW}"
    )


def serve(store: Store, port: int) -> NoReturn:
    """Become the server, so that stopping this process stops it."""
    arguments = [
        "server",
        "--backend-store-uri",
        store.uri,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    # The default workers and job runners take four times as long to start, and 3 GB.
    arguments += ["--workers", "1", "--no-serve-artifacts", "--uvicorn-opts", "--log-level warning"]
    if store.path is not None:
        arguments += ["--default-artifact-root", (store.path.parent / "artifacts").as_uri()]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    os.execve(sys.executable, [sys.executable, "-m", "mlflow", *arguments], environment)
