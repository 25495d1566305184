import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browsing import walk_through_the_ui
from support import QUICK, all_runs, gwmatter, json_lines

from gwmatter.tracking import load_model
from gwmatter.tracking.store import open_store

pytestmark = pytest.mark.cluster


def assert_nowhere(secret, done, store):
    assert secret not in done.stdout + done.stderr
    assert not [
        path
        for path in Path().rglob("*")
        if path.is_file() and secret.encode() in path.read_bytes()
    ]
    assert secret not in str([run.to_dictionary() for run in all_runs(store)])


def test_a_slurm_sweep_logs_to_a_server_on_postgres():
    uri = os.environ["GWMATTER_TEST_SERVER"].replace("//", "//user:hunter2@")
    sweep = (
        "train",
        "-m",
        "hydra/launcher=submitit_slurm",
        f"tracking.uri={uri}",
        "split.repeats=1",
        "model=lightgbm,ordinal,cnn",
    )
    done, store = gwmatter(*sweep, status=1), open_store(uri)
    jobs = [run for run in all_runs(store) if "mlflow.parentRunId" in run.data.tags]
    assert sorted(run.info.status for run in jobs) == ["FAILED", "FINISHED", "FINISHED"]
    assert "needs maps" in done.stderr and len(list(Path("multirun").rglob("*_result.pkl"))) == 3
    best = json_lines("runs", "name=remnant", env={"MLFLOW_TRACKING_URI": uri})[0]
    assert load_model("models:/remnant@champion", tracking_uri=uri).about["run"] == best["run_id"]
    config = store.client.download_artifacts(best["run_id"], "config.yaml", ".")
    assert "ordinal" in Path(config).read_text()
    assert_nowhere("hunter2", done, store)


def test_a_database_password_in_a_users_config_is_not_saved(tmp_path_factory):
    uri, folder = os.environ["GWMATTER_TEST_DATABASE"], tmp_path_factory.mktemp("conf")
    (folder / "tracking").mkdir()
    (folder / "tracking" / "lab.yaml").write_text(f"uri: {uri}\nexperiment: direct\n")
    done = gwmatter(
        "train", "-m", "--config-dir", folder, "tracking=lab", *QUICK, "dataset.classifier=a,b"
    )
    assert_nowhere(urlsplit(uri).password, done, open_store(uri))


def test_the_walk_through_the_ui_on_the_server():
    walk_through_the_ui(open_store(os.environ["GWMATTER_TEST_SERVER"]))
