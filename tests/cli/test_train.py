import csv
import io
import shlex
from pathlib import Path

import pytest
from support import QUICK, all_runs, gwmatter, json_lines, refusal

from gwmatter import pipeline
from gwmatter.remnant.readers.mergers.table import EMBEDDED

NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        open("connected", "a").write(repr(arguments))
        raise OSError("no network")

sys.addaudithook(refuse)
"""
BROKEN = """
from sklearn.dummy import DummyClassifier

class Broken(DummyClassifier):
    def fit(self, X, y):
        raise RuntimeError("it broke")
"""


def test_a_run_prints_its_scores_and_its_store_and_makes_no_connection():
    Path("sitecustomize.py").write_text(NO_NETWORK)
    # Test runs set this, and MLflow would then keep its telemetry off by itself.
    env = {"PYTHONPATH": ".", "PYTEST_CURRENT_TEST": "", "CI": ""}
    lines = gwmatter(
        "train", "split.repeats=1", "model.estimator.members=4", env=env
    ).stdout.splitlines()
    assert any(line.split()[0] == "mcc" for line in lines)
    assert lines[-2].endswith("models:/remnant@champion")
    assert shlex.split(lines[-1]) == [
        "export",
        f"MLFLOW_TRACKING_URI=sqlite:///{Path('mlruns/mlflow.db').resolve()}",
    ]
    assert not Path("connected").exists()


def test_a_failed_job_does_not_stop_the_sweep(store):
    Path("broken.py").write_text(BROKEN)
    Path("own/model").mkdir(parents=True)
    Path("own/model/broken.yaml").write_text("estimator: {_target_: broken.Broken}\nsearch: {}\n")
    done = gwmatter(
        "train",
        "-m",
        "--config-dir",
        "own",
        "split.repeats=1",
        "model=broken,cnn,lightgbm",
        status=1,
        env={"PYTHONPATH": "."},
    )
    parent, *jobs = all_runs(store)
    assert [run.info.status for run in (parent, *jobs)] == [
        "FAILED",
        "FAILED",
        "FAILED",
        "FINISHED",
    ]
    assert {run.data.tags["mlflow.parentRunId"] for run in jobs} == {parent.info.run_id}
    assert "it broke" in jobs[0].data.tags["error"] and "needs maps" in done.stderr
    assert jobs[2].info.run_id in done.stdout and "Traceback" not in done.stderr


def test_a_run_repeats_from_its_id_in_any_folder(store, monkeypatch):
    Path("a=b (1).csv").write_bytes(EMBEDDED.read_bytes())
    gwmatter("train", *QUICK, "dataset.path=a=b (1).csv", "balance=smote")
    monkeypatch.chdir("mlruns")
    done = gwmatter(
        "train", "--repeat", all_runs(store)[0].info.run_id, env={"MLFLOW_TRACKING_URI": store.uri}
    )
    first, second = all_runs(store)
    assert "the same metrics" in done.stdout and first.data.metrics == second.data.metrics


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["model=forest"], "no config model/forest; choose from average, cnn"),
        (["dataset.colour=red"], "dataset.colour"),
        (["model=gbdt,lightgbm"], "-m"),
        (["dataset=cwb"], "dataset.path"),
        (["dataset.path=gone.csv"], "gone.csv"),
        (["--repeat", "abc"], "no store"),
    ],
)
def test_bad_overrides_get_one_line_and_leave_nothing(arguments, cause):
    assert cause in refusal("train", *arguments)
    assert not list(Path().iterdir())


def test_a_config_that_hydra_would_ignore_is_refused():
    Path("own/model").mkdir(parents=True)
    Path("own/model/gbdt.yaml").write_text("estimator: {}\n")
    assert "rename it" in refusal("train", "--config-dir=own", "model=gbdt")


def test_runs_are_ranked_filtered_compared_and_exported(store):
    for overrides in (
        QUICK,
        ("model=ordinal", "split.repeats=1"),
        (*QUICK, "dataset.classifier=a"),
    ):
        pipeline.train(*overrides)
    assert "The first is really better than the second" in gwmatter("runs").stdout
    assert [(row["rank"], row["model"]) for row in json_lines("runs", "name=remnant")] == [
        (1, "ordinal"),
        (2, "lightgbm"),
    ]
    rows = list(csv.DictReader(io.StringIO(gwmatter("runs", "model=lightgbm", "--csv").stdout)))
    assert [row["dataset.classifier"] for row in rows] == ["a", "c"]
    assert not json_lines("runs", "model=x' OR params.model = 'ordinal")

    gwmatter("models", "promote", "remnant", 1)
    assert [row["champion"] for row in json_lines("models", "list", "remnant")] == [True, False]
    assert "cannot be fetched" in refusal("models", "promote", "remnant", 9)
