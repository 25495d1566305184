"""Work on several cores, which `make test-lowest` adds to the tests in .ci/lowest-tests."""

from pathlib import Path

import pytest
from support import QUICK, gwmatter, json_lines

pytestmark = pytest.mark.lowest

TWO_CORES = {"OMP_NUM_THREADS": "2", "PYTHONPATH": "."}
# Workers are started only for folds that look slow.
SLOW_AT_FIRST = """
import os, pathlib, time
from sklearn.dummy import DummyClassifier

class SlowAtFirst(DummyClassifier):
    def fit(self, X, y):
        if not any(pathlib.Path().glob("fitted-*")):
            time.sleep(2)
        pathlib.Path(f"fitted-{os.getpid()}").touch()
        return super().fit(X, y)
"""


def test_a_tuned_and_balanced_sweep_runs_in_parallel(store):
    tuned = ("tune=optuna", "tune.trials=2", "tune.folds=2", "split.splitter.n_splits=2")
    gwmatter("train", "-m", *QUICK, *tuned, "balance=smote,weights", env=TWO_CORES)
    runs = json_lines("runs")
    assert sorted(run["balance"] for run in runs) == ["smote", "weights"]
    assert [(run["tune_trials"], run["threads"]) for run in runs] == [(2, "1")] * 2


def test_slow_folds_go_to_workers(store):
    Path("slow.py").write_text(SLOW_AT_FIRST)
    Path("own/model").mkdir(parents=True)
    Path("own/model/slow.yaml").write_text("estimator: {_target_: slow.SlowAtFirst}\nsearch: {}\n")
    gwmatter("train", "--config-dir", "own", "model=slow", env=TWO_CORES)
    assert len(list(Path().glob("fitted-*"))) > 1
