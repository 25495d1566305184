"""Open a store safely: create it once, follow it when it moves, and close its dead runs."""

import errno
import logging
import os
import re
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from urllib.parse import quote, unquote

import mlflow
import psutil
import requests
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from gwmatter.errors import InputError, RunError, require
from gwmatter.tracking.credentials import redact, without_credentials

_SQLITE = "sqlite:///"
_BESIDE_STORE = "gwmatter.artifacts_beside_store"
_REMEDY = "check that it can be reached and written to, and that its disk has room"
_PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)

# It would print the traceback of each database error that it goes on to raise.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)


@dataclass
class Store:
    """``path`` is the SQLite file, or None for a server or another database."""

    client: MlflowClient
    uri: str
    path: Path | None

    @property
    def is_server(self) -> bool:
        return self.uri.startswith("http")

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
            try:
                self.client.create_experiment(
                    name, location, tags | ({_BESIDE_STORE: "true"} if location else {})
                )
            except MlflowException:
                # Another process may have just created it.
                if self.client.get_experiment_by_name(name) is None:
                    raise
        found = self.client.get_experiment_by_name(name)
        require(
            found.lifecycle_stage == "active",
            f"the experiment {name!r} is deleted; choose another tracking.experiment",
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
        store.experiment_ids()
        # A store that is read-only can still be read.
        with suppress(MlflowException):
            store.close_dead_runs()
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the store {redact(uri)} cannot be opened ({_cause(error)}); check the tracking URI"
        ) from None
    return store


@contextmanager
def store_faults() -> Iterator[None]:
    """Tell in one line of a store that fails while it is in use."""
    try:
        yield
    except (MlflowException, SQLAlchemyError, requests.RequestException) as error:
        raise RunError(f"the store failed ({_cause(error)}); {_REMEDY}") from error
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES):
            raise
        where = error.filename or "a file"
        raise RunError(f"{where} cannot be written ({error.strerror}); {_REMEDY}") from error


def import_database_drivers() -> None:
    """MLflow imports them on opening a store, which each worker of a sweep would do anew."""
    for kind in ("tracking", "model_registry"):
        with suppress(ImportError):
            import_module(f"mlflow.store.{kind}.sqlalchemy_store")


def process_tags() -> dict[str, str]:
    """What lets a later command tell whether this process still runs."""
    process = psutil.Process()
    return {
        "gwmatter.host": socket.gethostname(),
        "gwmatter.process": f"{process.pid} {process.create_time()}",
    }


def _cause(error: BaseException) -> str:
    """The libraries wrap an error many times, and the first is the plainest."""
    while (inner := error.__cause__ or error.__context__) is not None:
        error = inner
    return redact(str(error).strip() or type(error).__name__).splitlines()[0][:200]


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
    """The SQLite file that a URI or a path stands for, or None for a server."""
    if uri.startswith(_SQLITE):
        return Path(unquote(uri.removeprefix(_SQLITE))).expanduser().resolve()
    if uri.startswith("file:"):
        uri = unquote(re.sub(r"^file:(//localhost(?=/)|//)?", "", uri))
    elif re.match(r"(?!sqlite:)[\w+-]+://|databricks(-uc)?$", uri):
        return None
    elif re.match(r"(sqlite|https?|postgresql[\w+]*|mysql[\w+]*):|[\w.-]+:\d+(/|$)", uri):
        raise InputError(
            f"the tracking URI {uri} is neither a folder nor an address such as "
            "http://host:5000 or sqlite:///mlflow.db"
        )
    path = Path(uri).expanduser().resolve()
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
