"""What goes wrong around a run gets one line, and loses nothing that was finished."""

import ctypes
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import COMMAND, QUICK, all_runs, gwmatter, refusal, serving, start, wait_for

from gwmatter import pipeline
from gwmatter.learn.model import Model
from gwmatter.tracking.store import open_store

pytestmark = pytest.mark.slow

WAITING = """
import pathlib, time
from sklearn.dummy import DummyClassifier

class Waiting(DummyClassifier):
    def fit(self, X, y):
        pathlib.Path("fitting").touch()
        while not pathlib.Path("go").exists():
            time.sleep(0.05)
        return super().fit(X, y)
"""


def limited(limit, *arguments):
    """The exit status and the messages of a command that runs after ``limit()``."""
    done = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, text=True, preexec_fn=limit, timeout=200
    )
    return done.returncode, [line for line in done.stderr.splitlines() if "Training" not in line]


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def obey_permissions():
    """Root ignores them, unless it gives up CAP_DAC_OVERRIDE (1) with PR_CAPBSET_DROP (24)."""
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(24, 1)


@pytest.fixture
def waiting_model(monkeypatch):
    Path("waiting.py").write_text(WAITING)
    Path("own/model").mkdir(parents=True)
    Path("own/model/waiting.yaml").write_text("estimator: {_target_: waiting.Waiting}\n")
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    return "--config-dir", "own", "model=waiting", "split.repeats=1"


def test_a_full_disk_gets_one_line_and_a_failed_export_can_be_retried(store):
    pipeline.train("model=ordinal", "split.repeats=1")
    for arguments in (("train", *QUICK), ("models", "export", "remnant", "exported")):
        status, (line,) = limited(disk_of(8000), *arguments)
        assert status == 2 and ("disk has room" in line or "too large" in line)
    assert [path.name for path in Path().iterdir()] == ["mlruns"]
    gwmatter("models", "export", "remnant", "exported")
    assert Model.load("exported").name == "remnant"


def test_an_export_that_fails_midway_leaves_no_folder(store, monkeypatch):
    import shutil

    from gwmatter.tracking import registry

    def full_under_out(source, target, **options):
        if Path(target).resolve().is_relative_to(Path("out").resolve()):
            raise OSError(28, "No space left on device")
        return copy(source, target, **options)

    pipeline.train(*QUICK)
    copy = shutil.copyfile
    with monkeypatch.context() as patch, pytest.raises((OSError, ValueError), match="No space"):
        patch.setattr(shutil, "copyfile", full_under_out)
        registry.export(store, "remnant", Path("out/exported"))
    assert not list(Path("out").iterdir())


def test_a_read_only_store_can_be_read_and_refuses_a_run_in_one_line(store):
    pipeline.train(*QUICK)
    for path in (*Path("mlruns").rglob("*"), Path("mlruns")):
        path.chmod(0o555)
    assert limited(obey_permissions, "runs") == (0, [])
    for arguments in (
        ("train", *QUICK),
        ("train", "-m", *QUICK),
        ("models", "promote", "remnant", "1"),
    ):
        status, (line,) = limited(obey_permissions, *arguments)
        assert status == 2 and "written to" in line


def test_a_server_that_goes_away_gets_one_line_without_its_password(
    store, waiting_model, monkeypatch
):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with serving(*COMMAND, "ui") as (url, _):
        uri = url.replace("//", "//user:hunter2@")
        process = start("train", *waiting_model, f"++tracking={{uri:'{uri}',experiment:lab}}")
        wait_for(Path("fitting").exists)
    Path("go").touch()
    training, line = process.communicate(timeout=100)[0].splitlines()
    assert process.returncode == 2 and "the store failed" in line
    (run,) = store.client.search_runs([store.experiment("lab")])
    assert "hunter2" not in training + line + str(run.to_dictionary())


def test_a_damaged_artefact_does_not_stop_the_ranking(store):
    first, _ = (pipeline.train(*QUICK, f"seed={seed}") for seed in (1, 2))
    (folder,) = Path("mlruns").rglob(f"{first.run_id}/artifacts")
    whole = (folder / "held_out.csv").read_bytes()
    for damaged in (b"", whole[: len(whole) // 2], b"\xff\x00" * 50, None):
        (folder / "held_out.csv").write_bytes(damaged or b"")
        if damaged is None:
            (folder / "held_out.csv").unlink()
        text = gwmatter("runs").stdout
        assert first.run_id in text and "cannot be compared" in text
    (folder / "config.yaml").write_text("seed: [")
    assert "config.yaml of run" in refusal("train", "--repeat", first.run_id)


def test_a_killed_worker_stops_no_other_job(store, waiting_model, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    process = start("train", "-m", *waiting_model, "seed=1,2,3")
    runs = wait_for(lambda: Path("fitting").exists() and all_runs(open_store())[1:])
    psutil.Process(int(runs[0].data.tags["gwmatter.process"].split()[0])).kill()
    Path("go").touch()
    output = process.communicate(timeout=100)[0]
    assert process.returncode == 1 and "Traceback" not in output and "worker was killed" in output
    assert [run.info.status for run in all_runs(store)[1:]] == ["KILLED", "FINISHED", "FINISHED"]


def test_sigterm_during_a_fit_from_python_is_no_success():
    code = f"""
import os, numpy
from gwmatter.learn.neural import NetworkClassifier
stop = lambda *_: os.kill(os.getpid(), {signal.SIGTERM})
NetworkClassifier(max_epochs=3).fit(numpy.ones((4, 1, 4, 4)), [0, 1, 0, 1], on_epoch=stop)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 128 + signal.SIGTERM
