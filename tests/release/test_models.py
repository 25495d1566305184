"""A release's stored, exported and shipped models give the answers that they gave then."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import support
from manual import ROOT
from release import usage

from gwmatter.tracking import load_model

pytestmark = [pytest.mark.release, pytest.mark.usefixtures("in_place")]

PLAIN_MLFLOW = """
import json
import mlflow
from release.usage import RUNS, fixed_inputs

answers, given = json.load(open("record.json"))["answers"], {}
for kind in RUNS:
    inputs = fixed_inputs(answers[f"exported/{kind}"]["layout"])
    for uri in (f"models:/{kind}/1", f"exported/{kind}"):
        given[uri] = mlflow.pyfunc.load_model(uri).predict(inputs).to_numpy().tolist()
print(json.dumps(given))
"""


def assert_same(predictions, then, name):
    np.testing.assert_allclose(predictions, then["predictions"], 1e-6, 1e-9, err_msg=name)


def test_exported_and_shipped_folders(record):
    assert {"exported/default", "shipped/remnant"} <= set(record["answers"])
    for folder, then in record["answers"].items():
        now = usage.answers(Path(folder))
        assert now["classes"] == then["classes"], folder
        assert_same(now["predictions"], then, folder)


@pytest.mark.parametrize("kind", usage.RUNS)
def test_load_model(record, kind):
    then = record["answers"][f"exported/{kind}"]
    for uri in (f"models:/{kind}/1", f"runs:/{record['single'][kind]['run_id']}/model"):
        assert_same(load_model(uri).predict(usage.fixed_inputs(then["layout"])), then, uri)


def test_plain_mlflow_in_a_new_process(record, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path('mlruns/mlflow.db').resolve()}")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    given = json.loads(subprocess.check_output([sys.executable, "-c", PLAIN_MLFLOW]))
    for kind in usage.RUNS:
        for uri in (f"models:/{kind}/1", f"exported/{kind}"):
            assert_same(given[uri], record["answers"][f"exported/{kind}"], uri)


def test_a_stored_model_is_exported(record, tmp_path):
    usage.gwmatter(f"models export default {tmp_path / 'new'}")
    then = record["answers"]["exported/default"]
    assert_same(usage.answers(tmp_path / "new")["predictions"], then, "default")


@pytest.mark.parametrize("name", ["default", "skops", "shipped remnant"])
def test_the_remnant_verdict(record, name):
    (now,) = support.json_lines(*usage.verdict_commands()[name].split())
    then = record["verdicts"][name]
    assert set(then) <= set(now)
    for key in ("probabilities", "entropy"):
        assert now[key] == pytest.approx(then[key]), key
    # Odds of nine to one have this entropy, and are trusted whatever the model's own threshold.
    threshold = max(then["entropy_threshold"], 0.325083)
    assert now["entropy_threshold"] == pytest.approx(threshold)
    assert now["trusted"] == (then["entropy"] <= threshold)
    for label, interval in then["intervals"].items():
        assert now["intervals"][label] == pytest.approx(interval), label


@pytest.mark.parametrize("name", ["cnn", "shipped supernova"])
def test_the_supernova_verdict(record, name):
    (now,) = usage.json_lines(usage.verdict_commands()[name])
    then = record["verdicts"][name]
    assert set(then) <= set(now)
    assert then["detected"] and now["detected"]
    # `probabilities` is no model's answer, and now allows for the factor between codes.
    for key in ("slope", "probabilities_same_star"):
        assert now[key] == pytest.approx(then[key]), key
