"""Open a store safely: create it once, follow it when it moves, and close its dead runs."""

import os
import socket
import sqlite3
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import mlflow
import psutil
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from gwmatter.errors import InputError, require
from gwmatter.tracking.credentials import redact, without_credentials

_SQLITE = "sqlite:///"
_BESIDE_STORE = "gwmatter.artifacts_beside_store"
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@dataclass
class Store:
    """``path`` is the SQLite file, or None for a server."""

    client: MlflowClient
    uri: str
    path: Path | None

    def lock(self) -> AbstractContextManager[object]:
        return _lock(self.path) if self.path else nullcontext()

    def experiment_ids(self) -> list[str]:
        return [experiment.experiment_id for experiment in self.client.search_experiments()]

    def experiment(self, name: str) -> str:
        """Its id, after creating it if need be."""
        if self.client.get_experiment_by_name(name) is None:
            # Without its kind, the UI opens on pages meant for language models.
            tags = {"mlflow.experimentKind": "custom_model_development"}
            location = self.path and _artifacts(self.path)
            # Another process may have just created it.
            with suppress(MlflowException):
                self.client.create_experiment(
                    name, location, tags | ({_BESIDE_STORE: "true"} if location else {})
                )
        found = self.client.get_experiment_by_name(name)
        require(
            found is not None and found.lifecycle_stage == "active",
            f"the experiment {name!r} is deleted or cannot be made; choose another "
            "tracking.experiment",
        )
        return found.experiment_id

    def close_dead_runs(self) -> None:
        """Mark as killed the runs of this machine whose process is gone."""
        query = f"attributes.status = 'RUNNING' AND tags.`gwmatter.host` = '{socket.gethostname()}'"
        for run in self.client.search_runs(self.experiment_ids(), query):
            # A run may have finished, and its process left, since the search.
            if (
                not _is_alive(run.data.tags["gwmatter.process"])
                and self.client.get_run(run.info.run_id).info.status == "RUNNING"
            ):
                self.client.set_terminated(run.info.run_id, "KILLED")


def open_store(uri: str | None = None, create: bool = False) -> Store:
    """The store at ``uri``, at ``MLFLOW_TRACKING_URI``, or else in ./mlruns."""
    uri = without_credentials(uri or os.environ.get("MLFLOW_TRACKING_URI") or "mlruns")
    path = _local_path(uri)
    try:
        if path is not None:
            uri = _SQLITE + quote(str(path))
            require(
                create or path.exists(),
                f"there is no store at {path}; run `gwmatter train`, or set MLFLOW_TRACKING_URI",
            )
            _create(path)
            _follow_move(path)
        _point_mlflow_at(uri)
        store = Store(MlflowClient(uri, uri), uri, path)
        store.close_dead_runs()
    except InputError:
        raise
    except Exception as error:
        cause = redact(str(error)).strip().splitlines()[0][:200]
        raise InputError(
            f"the store {redact(uri)} cannot be opened ({cause}); check the tracking URI"
        ) from None
    return store


def process_tags() -> dict[str, str]:
    """What lets a later command tell whether this process still runs."""
    process = psutil.Process()
    return {
        "gwmatter.host": socket.gethostname(),
        "gwmatter.process": f"{process.pid} {process.create_time()}",
    }


def _point_mlflow_at(uri: str) -> None:
    """Parts of MLflow ignore the client's URI and use the global one.

    Setting that also sets the variable, which must go on naming the user's default store.
    """
    default = os.environ.get("MLFLOW_TRACKING_URI")
    mlflow.set_tracking_uri(uri)
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    if default is not None:
        os.environ["MLFLOW_TRACKING_URI"] = default


def _is_alive(tag: str) -> bool:
    pid, started = tag.split()
    try:
        process = psutil.Process(int(pid))
        # The start time tells it from a later process with the same number.
        return (
            abs(process.create_time() - float(started)) < 5
            and process.status() != psutil.STATUS_ZOMBIE
        )
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True


def _local_path(uri: str) -> Path | None:
    if uri.startswith(_SQLITE):
        return Path(unquote(uri.removeprefix(_SQLITE))).resolve()
    if "://" in uri and not uri.startswith("file://"):
        return None
    path = Path(unquote(uri.removeprefix("file://")) if "://" in uri else uri).resolve()
    return path if path.suffix == ".db" else path / "mlflow.db"


def _lock(path: Path) -> FileLock:
    return FileLock(f"{path}.lock")


def _artifacts(path: Path) -> str:
    return (path.parent / "artifacts").as_uri()


def _create(path: Path) -> None:
    """Under a lock and another name, since MLflow's migrations survive neither rivals nor kills."""
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with _lock(path):
        if not path.exists():
            for leftover in path.parent.glob("partial-*.db*"):
                leftover.unlink()
            partial = path.with_name(f"partial-{os.urandom(4).hex()}.db")
            MlflowClient(_SQLITE + quote(str(partial))).search_experiments()
            partial.replace(path)


def _follow_move(path: Path) -> None:
    """Point a moved or copied store at its own artefacts. MLflow has no public way to do so."""
    new = _artifacts(path)
    with closing(sqlite3.connect(path, timeout=60)) as database, database:
        moved = database.execute(
            "SELECT DISTINCT artifact_location FROM experiments JOIN experiment_tags "
            "USING (experiment_id) WHERE key = ? AND artifact_location != ?",
            (_BESIDE_STORE, new),
        )
        for (old,) in moved.fetchall():
            for table, column in _PATH_COLUMNS:
                database.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                    {"old": old, "new": new},
                )
