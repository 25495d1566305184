"""The same command goes on where an interrupted one stopped."""

import os
import signal
from pathlib import Path

import pytest
from support import all_runs, gwmatter, start, wait_for

from gwmatter.tracking import load_model
from gwmatter.tracking.runs import Run

pytestmark = pytest.mark.slow

# Each notes its work in a file, and at the step that STOP names waits to be killed.
CLASSES = """
import os, pathlib, time
from sklearn.linear_model import LogisticRegression
from torch import nn

def step(name):
    with open("steps", "a") as file:
        file.write(f"{name}\\n")
    if len(pathlib.Path("steps").read_text().split()) == int(os.environ.get("STOP", 0)):
        pathlib.Path("waiting").touch()
        while not pathlib.Path("go").exists():
            time.sleep(0.05)

class Net(nn.Sequential):
    def __init__(self, shape, outputs, hidden=8):
        layers = nn.Flatten(), nn.Linear(784, hidden), nn.BatchNorm1d(hidden), nn.Dropout(0.2)
        super().__init__(*layers, nn.Linear(hidden, outputs))

    def forward(self, maps):
        if self.training:
            step("batch")
        return super().forward(maps)

class Logistic(LogisticRegression):
    def fit(self, X, y):
        step(self.C)
        return super().fit(X, y)
"""
MODELS = {
    "net": "estimator: {_target_: gwmatter.learn.neural.NetworkClassifier, network: mine.Net}",
    "logistic": "estimator: {_target_: mine.Logistic, solver: newton-cholesky}\n"
    "search: {C: {low: 0.01, high: 10.0, log: true}}",
}
# With one batch an epoch, a step is an epoch.
NETWORK = ("dataset=supernovae", "dataset.events=150", "model=net", "trainer.batch_size=512")
NETWORK += ("trainer.max_epochs=10", "trainer.patience=10")
TABLE = ("model=logistic", "dataset.classifier=a", "split=random")
# A trial makes two fits. The fold's study comes first, then its fit, and the same for all rows.
TUNED = (*TABLE, "tune=optuna", "tune.folds=2")


@pytest.fixture(autouse=True)
def _own_classes(store, monkeypatch):
    monkeypatch.setenv("GWMATTER_CACHE", "cache")
    Path("mine.py").write_text(CLASSES)
    os.utime("mine.py", (0, 0))
    Path("own/model").mkdir(parents=True)
    for name, text in MODELS.items():
        Path(f"own/model/{name}.yaml").write_text(text)


def steps():
    done = Path("steps").read_text().split()
    Path("steps").unlink()
    return done


def train(*overrides, **env):
    gwmatter("train", "--config-dir", "own", *overrides, env=env)
    return steps()


def interrupt(monkeypatch, stop, number, *overrides):
    with monkeypatch.context() as patch:
        patch.setenv("STOP", str(stop))
        process = start("train", "--config-dir", "own", *overrides)
    wait_for(Path("waiting").exists)
    process.send_signal(number)
    Path("go").touch()
    assert "Traceback" not in process.communicate(timeout=100)[0]
    Path("waiting").unlink(), Path("go").unlink()
    return steps()


def test_a_network_killed_in_its_seventh_epoch_ends_as_if_it_never_was(store, monkeypatch):
    whole = train(*NETWORK, GWMATTER_CACHE="elsewhere")
    before = interrupt(monkeypatch, 7, signal.SIGKILL, *NETWORK)
    during = interrupt(monkeypatch, 6, signal.SIGTERM, *NETWORK)
    after = train(*NETWORK)
    assert len(before) == 7 and len(whole) >= 14
    assert len(before + during + after) <= len(whole) + 2
    first, *stopped, last = all_runs(store)
    assert [run.info.status for run in stopped] == ["KILLED", "KILLED"]
    assert last.data.metrics == first.data.metrics
    assert len(store.client.get_metric_history(last.info.run_id, "validation_loss")) == 10
    weights = [
        load_model(f"runs:/{run.info.run_id}/model", trust=True).estimator.weights["1.weight"]
        for run in (first, last)
    ]
    assert (weights[0] == weights[1]).all()
    assert [path.name for path in Path("cache/checkpoints").iterdir() if path.is_dir()] == []


def test_a_tuning_killed_in_its_fifth_trial_goes_on_and_more_trials_continue_it(store, monkeypatch):
    whole = train(*TUNED, "tune.trials=8", GWMATTER_CACHE="elsewhere")
    before = interrupt(monkeypatch, 9, signal.SIGKILL, *TUNED, "tune.trials=7")
    after = train(*TUNED, "tune.trials=7")
    assert before == whole[:9] and after[:6] == whole[8:14]
    assert len(after) == 2 * (2 * 7 + 1) - 8
    assert len(train(*TUNED, "tune.trials=8")) == 2 * (2 + 1)
    first, *_, last = all_runs(store)
    assert last.data.metrics == first.data.metrics


def test_finished_folds_are_kept_unless_the_code_has_changed(monkeypatch):
    folds = (*TABLE, "split.repeats=5")
    interrupt(monkeypatch, 4, signal.SIGINT, *folds)
    assert len(interrupt(monkeypatch, 3, signal.SIGKILL, *folds)) == 3
    Path("mine.py").write_text(CLASSES + "# edited")
    assert len(train(*folds)) == 5 + 1


def test_two_processes_share_one_study(store, monkeypatch):
    command = ("train", "--config-dir", "own", *TUNED, "tune.trials=4")
    with monkeypatch.context() as patch:
        patch.setenv("STOP", "1")
        first = start(*command)
    wait_for(Path("waiting").exists)
    second = start(*command)
    # While the first is held in its first trial, the second runs the other three.
    wait_for(lambda: len(Path("steps").read_text().split()) == 1 + 3 * 2)
    Path("go").touch()
    assert [process.wait(100) for process in (first, second)] == [0, 0]
    # Each makes the final model, and may have to fit the fold's model for its own report.
    assert 2 * 4 * 2 + 3 <= len(steps()) <= 2 * 4 * 2 + 4
    trials = [Run(store, run.info.run_id).read_table("trials") for run in all_runs(store)]
    assert trials[0].equals(trials[1]) and trials[0]["params_C"].nunique() == 4
