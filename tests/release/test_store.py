"""A release's store opens whole, and its runs can be repeated, compared and beaten."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from release import usage

from gwmatter.tracking import load_model

pytestmark = pytest.mark.release

# In the first release, these final models left out the rows that stopped them.
STOPPED_EARLY = ("lightgbm", "skops", "tuned", "cnn", "slope")
# The changelog's upgrade steps, for the first release's rows, default model, training and tuning.
FIRST_ROWS, ADAMW = (
    "dataset.path=embedded:mergers",
    "trainer.optimizer=adamw trainer.batch_size=128",
)
UPGRADES = {
    "default": f"{FIRST_ROWS} model=average",
    "tuned": f"{FIRST_ROWS} tune.own_first=false",
    "cnn": ADAMW,
    "slope": ADAMW,
}
OTHER_FOLDS = pytest.mark.xfail(
    raises=AssertionError,
    strict=True,
    reason="split seeds share no repeat, so seed 1 has the first release's folds only in --repeat",
)


def assert_same_run(now, then):
    assert now["benchmark"] == then["benchmark"]
    assert [key for key in then if key not in now] == []
    new, old = (
        pd.read_csv(next(Path("mlruns").glob(f"**/{run['run_id']}/**/held_out.csv")))
        for run in (now, then)
    )
    pd.testing.assert_frame_equal(new[old.columns], old, rtol=1e-7)


def champion_run(name):
    (version,) = (row for row in usage.json_lines(f"models list {name}") if row["champion"])
    return version["run_id"]


def test_runs_and_models_are_listed_as_they_were(record, in_place):
    assert len(record["runs"]) == len(usage.RUNS) + 2
    for command in ("runs", "models"):
        rows = usage.json_lines(command)
        for now, then in zip(rows, record[command], strict=True):
            assert {key: now[key] for key in then} == then
    text = usage.gwmatter("runs --all")
    assert [run["name"] for run in record["runs"] if run["run_id"] not in text] == []
    assert "than the second" in text and "cannot be compared" not in text
    assert "champion" in usage.gwmatter("models list remnant")


@pytest.mark.parametrize("kind", usage.RUNS)
def test_a_stored_config_repeats(record, in_a_copy, kind):
    """The command itself fails if a metric differs."""
    then = record["single"][kind]
    (now,) = usage.new_runs(f"train --repeat {then['run_id']}")
    assert_same_run(now, then)
    if kind not in STOPPED_EARLY:
        answers = record["answers"][f"exported/{kind}"]
        model = load_model(f"runs:/{now['run_id']}/model")
        predictions = model.predict(usage.fixed_inputs(answers["layout"]))
        np.testing.assert_allclose(predictions, answers["predictions"], 1e-6, 1e-9)


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[OTHER_FOLDS] * (k == "reseeded")) for k in usage.RUNS]
)
def test_the_same_command_gives_the_same_run(record, in_a_copy, kind):
    assert_same_run(usage.train(kind, UPGRADES.get(kind, FIRST_ROWS)), record["single"][kind])


def test_a_better_run_takes_over_from_the_champion(record, in_a_copy):
    best = min(record["sweep"], key=lambda run: run["log_loss"])
    assert champion_run("remnant") == best["run_id"]
    (better,) = usage.new_runs(f"train model=ordinal {usage.TABLE} {FIRST_ROWS}")
    assert better["log_loss"] < best["log_loss"]
    assert champion_run("remnant") == better["run_id"]


def test_the_sweep_runs_again(record, in_a_copy):
    """Its jobs are trained anew, because the code has changed."""
    champion = champion_run("remnant")
    sweep = f"{usage.SWEEP} {FIRST_ROWS}"
    again = {run["model"]: run for run in usage.new_runs(sweep)}
    assert set(again) == {"lightgbm", "gbdt_default"}
    for then in record["sweep"]:
        assert_same_run(again[then["model"]], then)
    assert champion_run("remnant") == champion
    assert usage.new_runs(sweep) == []
