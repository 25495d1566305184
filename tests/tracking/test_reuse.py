"""A sweep reuses a finished job only if its result could not differ."""

import os
from pathlib import Path

import pandas as pd
import pytest
from support import QUICK, all_runs, gwmatter

from gwmatter.config import compose_config
from gwmatter.pipeline.reuse import job_key
from gwmatter.plan import make_plan
from gwmatter.remnant.readers.mergers.table import EMBEDDED

pytestmark = pytest.mark.slow

STEP = """
from sklearn.preprocessing import StandardScaler

class Step(StandardScaler):
    def transform(self, X):
        from constants import GAIN
        return GAIN * super().transform(X)
"""
PIPELINE = """
estimator:
  _target_: sklearn.pipeline.make_pipeline
  _args_: [{_target_: steps.Step}, {_target_: sklearn.linear_model.LogisticRegression}]
search: {}
"""
NETWORK = """
from gwmatter.learn.networks import Dense

class Net(Dense):
    pass
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    os.utime(name, (0, len(text)))


def skipped(*overrides):
    done = gwmatter("train", "-m", *overrides, env={"PYTHONPATH": "."})
    return done.stderr.count("Skipped")


def test_a_change_to_a_module_that_a_pipelines_step_imports_trains_again(store):
    write("steps.py", STEP)
    write("constants.py", "GAIN = 1")
    write("own/model/mine.yaml", PIPELINE)
    sweep = ("--config-dir", "own", "model=mine", "split.repeats=1")
    assert [skipped(*sweep), skipped(*sweep)] == [0, 1]
    write("constants.py", "GAIN = 0.01")
    assert skipped(*sweep) == 0
    first, second = (run.data.metrics["log_loss"] for run in all_runs(store)[1:])
    assert first < second


def test_a_change_to_a_users_network_trains_again(store):
    sweep = ("dataset=supernovae", "dataset.events=60", "trainer.max_epochs=1")
    for text in (NETWORK, NETWORK.replace("pass", "SOMETHING = 1")):
        write("mynet.py", text)
        assert skipped(*sweep, "model.estimator.network=mynet.Net") == 0


def test_a_longer_list_of_values_reuses_the_jobs_and_ranks_them_all(store):
    gwmatter("train", "-m", *QUICK, "seed=1,2")
    done = gwmatter("train", "-m", *QUICK, "seed=2,3")
    jobs = [run for run in all_runs(store) if "benchmark" in run.data.tags]
    assert [run.data.params["seed"] for run in jobs] == ["1", "2", "3"]
    assert [run.info.run_id in done.stdout for run in jobs] == [False, True, True]


def test_the_key_follows_the_column_of_the_folds_and_a_file_that_the_model_names():
    def key():
        overrides = ("dataset.path=own.csv", "split=by_source", "+model.start=weights.txt")
        return job_key(make_plan(compose_config(*overrides)))

    table = pd.read_csv(EMBEDDED)
    table.to_csv("own.csv")
    write("weights.txt", "1")
    keys = [key(), key()]
    table.assign(reference=table["reference"].to_numpy()[::-1]).to_csv("own.csv")
    keys.append(key())
    write("weights.txt", "2")
    assert keys[0] == keys[1] and len({*keys, key()}) == 3
