"""MLflow's UI for a store, on this machine only."""

import os
import sys
from typing import NoReturn

from gwmatter.tracking.store import Store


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
