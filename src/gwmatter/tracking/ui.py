"""MLflow's UI for a store, on this machine only."""

import json
import os
import sys
from contextlib import suppress
from typing import NoReturn

from mlflow.exceptions import MlflowException

from gwmatter.tracking.standing import STANDING, mark_standing
from gwmatter.tracking.store import Store

# In order, with their widths. Those up to Models fit a window 1280 pixels wide.
COLUMNS = {
    "attributes.`Run Name`": 290,
    f"tags.`{STANDING}`": 125,
    **{f"metrics.`{name}`": 95 for name in ("log_loss", "auc_macro", "mcc", "accuracy", "pinball")},
    "attributes.`Models`": 160,
    "attributes.`Dataset`": 300,
    "tags.`benchmark`": 120,
}
_VIEW = "scores"
_MOST_OPEN_SWEEPS = 5


def landing_page(store: Store) -> str:
    """The path of the latest experiment's runs, with its latest sweeps opened."""
    client = store.client
    latest = client.search_runs(store.experiment_ids(), max_results=1)
    if not latest:
        return "/#/experiments?workflowType=machine_learning"
    experiment = latest[0].info.experiment_id
    sweeps = client.search_runs(
        [experiment], "tags.`gwmatter.sweep` != ''", max_results=_MOST_OPEN_SWEEPS
    )
    opened = f"?open={','.join(run.info.run_id for run in sweeps)}" * bool(sweeps)
    page = f"/{opened}#/experiments/{experiment}/runs?workflowType=machine_learning"
    # A store that is read-only keeps the marks that it has.
    with suppress(MlflowException, OSError):
        mark_standing(store)
        if store.is_server:
            # It may be a plain one, which shows these columns only in a shared view.
            view = json.dumps(
                {"selectedColumns": [*COLUMNS], "columnOrder": [*COLUMNS], "columnWidths": COLUMNS}
            )
            client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{_VIEW}", view)
            page += f"&viewStateShareKey={_VIEW}"
    return page


def serve(store: Store, port: int) -> NoReturn:
    """Become the server, so that stopping this process stops it."""
    arguments = [
        "server",
        "--app-name",
        "gwmatter",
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
