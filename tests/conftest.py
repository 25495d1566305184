import os
import shutil
from pathlib import Path

import pytest

# Small tables gain nothing from threads, and parallel test processes would fight over them.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["GWMATTER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "")
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    # Or a test would resume the runs of an earlier one.
    shutil.rmtree(Path(os.environ["GWMATTER_CACHE"], "checkpoints"), ignore_errors=True)


@pytest.fixture(scope="session")
def data(request):
    """The real files, which cannot be shipped."""
    if not os.environ.get("GWMATTER_TEST_DATA"):
        pytest.skip("GWMATTER_TEST_DATA is not set")
    return Path(request.config.invocation_params.dir, os.environ["GWMATTER_TEST_DATA"])


@pytest.fixture(scope="session")
def _empty_store(tmp_path_factory):
    from gwmatter.tracking.store import open_store

    return open_store(str(tmp_path_factory.mktemp("store")), create=True).path


@pytest.fixture
def store(_empty_store, tmp_path):
    """A new store in ./mlruns, copied because creating one takes seconds."""
    from gwmatter.tracking.store import open_store

    (tmp_path / "mlruns").mkdir()
    shutil.copy(_empty_store, tmp_path / "mlruns")
    return open_store()
