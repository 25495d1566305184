import os
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support import QUICK, all_runs, gwmatter, start, wait_for

from gwmatter import pipeline
from gwmatter.tracking import load_model, registry
from gwmatter.tracking.store import open_store

pytestmark = pytest.mark.slow

NETWORK = (
    "dataset=supernovae",
    "dataset.events=300",
    "trainer.max_epochs=3000",
    "trainer.patience=3000",
)


def count(query):
    """Polled in SQL, which is quick enough to catch a moment."""
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect("file:mlruns/mlflow.db?mode=ro", uri=True)) as database,
    ):
        return database.execute(f"SELECT count(*) FROM {query}").fetchone()[0]


def assert_sound(store):
    for run in all_runs(store):
        assert run.info.status != "RUNNING"
        if run.info.status == "FINISHED" and "benchmark" in run.data.tags:
            assert (
                "log_loss" in run.data.metrics
                and load_model(f"runs:/{run.info.run_id}/model").classes
            )
    for version, is_champion in registry.versions(store):
        assert not is_champion or load_model(f"models:/{version.name}@champion").classes


def test_eight_processes_share_a_new_store_and_the_best_is_champion():
    processes = [start("train", *QUICK, f"seed={seed}") for seed in range(8)]
    outputs = [process.communicate(timeout=240)[0] for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, outputs
    runs = all_runs(open_store())
    assert len(runs) == 8
    assert (
        load_model("models:/remnant@champion").about["run"]
        == min(runs, key=lambda run: run.data.metrics["log_loss"]).info.run_id
    )


@pytest.mark.parametrize(
    "moment",
    [
        lambda: list(Path().glob("mlruns/partial-*.db")),
        lambda: count("params"),
        lambda: count("registered_models"),
    ],
    ids=["creating the store", "training", "registering"],
)
def test_a_kill_at_any_moment_leaves_a_sound_store(moment):
    process = start("train", *QUICK)
    wait_for(moment, step=0.002)
    process.kill()
    process.communicate(timeout=240)
    pipeline.train(*QUICK)
    assert_sound(open_store())
    assert load_model("models:/remnant@champion").name == "remnant"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_inside_lightning_marks_the_run_killed(store, number):
    process = start("train", *NETWORK)
    assert any("epochs" in line for line in iter(lambda: process.stdout.read(40), ""))
    process.send_signal(number)
    assert "Traceback" not in process.communicate(timeout=240)[0]
    assert process.returncode == 128 + number
    assert [run.info.status for run in all_runs(store)] == ["KILLED"]


@pytest.mark.parametrize(
    "stop",
    [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)],
    ids=["Ctrl-C", "kill -9"],
)
def test_a_stopped_sweep_resumes_where_it_was(store, monkeypatch, stop):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    sweep = ("train", "-m", *QUICK, "seed=range(6)")
    process = start(*sweep)
    wait_for(lambda: count("runs WHERE status = 'FINISHED'"))
    stop(process.pid)
    assert "Traceback" not in process.communicate(timeout=240)[0]
    assert_sound(open_store())
    finished = count("runs WHERE status = 'FINISHED'")
    assert finished < 6
    assert gwmatter(*sweep).stderr.count("Skipped") == finished
    assert count("runs WHERE status = 'FINISHED'") == 6 + 1


def test_a_live_run_is_not_closed(store):
    from gwmatter.tracking.runs import start_run

    with start_run(store, "gwmatter", "alive", {}):
        gwmatter("runs")
        assert [run.info.status for run in all_runs(store)] == ["RUNNING"]
