import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import QUICK

from gwmatter import pipeline
from gwmatter.errors import InputError
from gwmatter.learn.model import Model
from gwmatter.tracking import load_model, registry
from gwmatter.tracking.runs import Run
from gwmatter.tracking.store import open_store

BETTER = ("model=ordinal", "model.estimator.members=4", "split.repeats=1")


def champion(store, name="remnant"):
    return next(
        (version.run_id for version, is_champion in registry.versions(store, name) if is_champion),
        None,
    )


def test_only_a_better_comparable_run_takes_the_alias(store):
    pipeline.train(*QUICK, "split=stratified")
    assert champion(store) is None
    first, better = pipeline.train(*QUICK), pipeline.train(*BETTER)
    assert "the champion" in first.registration and champion(store) == better.run_id
    assert pipeline.train(*QUICK, "seed=1").registration.startswith("Not registered")
    other = pipeline.train(*BETTER, "split.seed=5")
    assert (
        other.registration.endswith("gwmatter models promote remnant 4")
        and champion(store) == better.run_id
    )
    registry.promote(store, "remnant", 2)
    pipeline.train(*QUICK, "seed=2")
    assert champion(store) == first.run_id
    description = store.client.get_model_version("remnant", "3").description
    assert all(
        part in description
        for part in ("217 simulated mergers", "by_eos", "log_loss", "total_mass 2.4 to 3.42")
    )


def test_a_name_fixes_its_classes(store):
    pipeline.train(*QUICK, "register=mine")
    with pytest.raises(InputError, match="other inputs or classes"):
        pipeline.train(*QUICK, "register=mine", "dataset.classifier=a")


def test_a_registration_cut_short_is_completed_by_the_next_run(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(registry, "_crown")
        with pytest.raises(NameError):
            pipeline.train(*BETTER)
    pipeline.train(*QUICK)
    assert store.client.get_run(champion(store)).data.params["model"] == "ordinal"


def test_plain_mlflow_in_a_new_process_gives_the_runs_own_probabilities(store):
    result = pipeline.train("model=gbdt", "split.repeats=1")
    data = result.plan.data
    data.inputs.to_pickle("inputs.pickle")
    code = (
        "import mlflow, pandas; "
        "model = mlflow.pyfunc.load_model('models:/remnant@champion'); "
        "answer = model.predict(pandas.read_pickle('inputs.pickle')); "
        "answer.to_json('out.json', double_precision=15)"
    )
    subprocess.run(
        [sys.executable, "-c", code],
        check=True,
        env=os.environ | {"MLFLOW_TRACKING_URI": store.uri},
    )
    served = json.loads(Path("out.json").read_text())
    assert list(served) == list(data.classes)
    assert (
        pytest.approx(result.plan.recipe.fit(data).predict(data.inputs), abs=1e-12)
        == np.array([list(column.values()) for column in served.values()]).T
    )


def test_a_moved_or_copied_store_keeps_its_own_figures_and_models():
    result = pipeline.train(*QUICK, "tracking.uri='première 100%/mlruns'")
    expected = load_model("models:/remnant@champion", tracking_uri=result.store.uri).predict(
        result.plan.data.inputs
    )
    shutil.copytree("première 100%", "étoile à neutrons")
    shutil.rmtree("première 100%")
    store = open_store("étoile à neutrons/mlruns")
    assert len(store.client.list_artifacts(result.run_id, "figures")) == 3
    assert len(Run(store, result.run_id).read_table("held_out")) == 217
    pipeline.train(*QUICK, "tracking.uri='étoile à neutrons/mlruns'")
    registry.export(store, "remnant", Path("exported"))
    assert sorted(path.name for path in Path().iterdir()) == ["exported", "étoile à neutrons"]
    shutil.rmtree("étoile à neutrons")
    assert np.array_equal(Model.load("exported").predict(result.plan.data.inputs), expected)
