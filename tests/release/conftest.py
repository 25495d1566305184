import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from manual import ROOT
from release import usage

RELEASES = {
    "0.1.0": "b9e955746bbe41af1324cb819bd016e490fb383a",
}


@pytest.fixture(scope="session", params=RELEASES)
def checkout(request, tmp_path_factory):
    """The files of a released commit."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASES[request.param]])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def work(checkout, tmp_path_factory):
    """A folder in which the release's own code, on today's libraries, has run `usage`."""
    folder, site = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("site")
    package = shutil.copytree(checkout / "src/gwmatter", site / "gwmatter")
    shutil.copytree(checkout / "conf", package / "conf")
    for card in package.rglob("model.json"):
        shutil.copytree(card.parent, folder / "shipped" / card.parent.name)
    own = {"PYTHONPATH": str(site), "GWMATTER_CACHE": str(folder / "cache")}
    environment = os.environ | own
    environment.pop("MLFLOW_TRACKING_URI", None)
    subprocess.run([sys.executable, usage.__file__], cwd=folder, env=environment, check=True)
    return folder, package


@pytest.fixture(scope="session")
def record(work):
    """What the release's code printed and predicted."""
    folder, package = work
    record = json.loads((folder / "record.json").read_text())
    modules = record["modules"]
    assert {"gwmatter.conf", "gwmatter.pipeline"} <= set(modules)
    assert [name for name in modules if not Path(modules[name]).is_relative_to(package)] == []
    return record


@pytest.fixture
def in_place(work, monkeypatch):
    """For a test that only reads the release's work."""
    monkeypatch.chdir(work[0])


@pytest.fixture
def in_a_copy(work):
    """For a test that adds to the release's store."""
    for name in ("mlruns", "my_conf"):
        shutil.copytree(work[0] / name, name)
