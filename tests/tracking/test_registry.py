import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import QUICK, all_runs, gwmatter

from gwmatter import pipeline
from gwmatter.errors import InputError
from gwmatter.learn.model import Model
from gwmatter.remnant.readers.mergers.table import EMBEDDED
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
        for part in ("360 simulated mergers", "by_eos", "log_loss", "total_mass 2.4 to 3.9")
    )


def test_a_name_fixes_its_classes(store):
    pipeline.train(*QUICK, "register=mine")
    with pytest.raises(InputError, match="other inputs or classes"):
        pipeline.train(*QUICK, "register=mine", "dataset.classifier=a")


def test_a_registration_cut_short_is_completed_by_the_next_run(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delattr(registry, "_make_champion")
        with pytest.raises(NameError):
            pipeline.train(*BETTER)
    pipeline.train(*QUICK)
    assert store.client.get_run(champion(store)).data.params["model"] == "ordinal"


def test_plain_mlflow_in_a_new_process_gives_the_runs_own_probabilities(store):
    result = pipeline.train("model=gbdt_default", "dataset.classifier=a", "register=mine")
    data = result.plan.data
    data.inputs.to_pickle("inputs.pickle")
    code = (
        "import mlflow, pandas; "
        "model = mlflow.pyfunc.load_model('models:/mine@champion'); "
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
        pytest.approx(result.plan.recipe.fit(data).predict(data.inputs[data.layout]), abs=1e-12)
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
    assert len(store.client.list_artifacts(result.run_id, "figures")) == 4
    assert len(Run(store, result.run_id).read_table("held_out")) == 360
    pipeline.train(*QUICK, "tracking.uri='étoile à neutrons/mlruns'")
    registry.export(store, "remnant", Path("exported"))
    assert sorted(path.name for path in Path().iterdir()) == ["exported", "étoile à neutrons"]
    shutil.rmtree("étoile à neutrons")
    assert np.array_equal(Model.load("exported").predict(result.plan.data.inputs), expected)


def test_a_champion_whose_run_was_collected_can_be_replaced(store):
    store.client.delete_run(pipeline.train(*BETTER).run_id)
    collect = [sys.executable, "-m", "mlflow", "gc", "--backend-store-uri", store.uri]
    subprocess.run(collect, check=True, env=os.environ | {"MLFLOW_TRACKING_URI": store.uri})
    worse = pipeline.train(*QUICK)
    assert load_model("models:/remnant@champion").about["run"] == worse.run_id


def test_nothing_that_is_no_better_than_guessing_is_champion(store):
    table = pd.read_csv(EMBEDDED).drop(columns="max_mass")
    outcome = ["lifetime_min_ms", "lifetime_max_ms"]
    table[outcome] = table[outcome].sample(frac=1, random_state=0).to_numpy()
    table.to_csv("shuffled.csv")
    for overrides in (
        (*BETTER, "dataset.path=shuffled.csv"),
        ("model=gbdt_default", "split.repeats=1"),
    ):
        assert "no better than guessing" in pipeline.train(*overrides).registration
    assert champion(store) is None


def test_a_model_that_was_promoted_in_the_ui_takes_further_versions(store):
    pipeline.train(*QUICK)
    store.client.copy_model_version("models:/remnant/1", "lab")
    assert "lab version 2, the champion" in pipeline.train(*BETTER, "register=lab").registration
    with pytest.raises(InputError, match="other inputs or classes"):
        pipeline.train(*QUICK, "register=lab", "dataset.classifier=a")


def test_the_best_run_and_the_champion_are_marked_and_a_models_page_is_frank(store):
    def standing():
        return [run.data.tags.get("standing") for run in all_runs(store)]

    pipeline.train(*QUICK), pipeline.train(*BETTER), pipeline.train(*QUICK, "split=stratified")
    assert standing() == [None, "champion, best", "best"]
    gwmatter("models", "promote", "remnant", 1)
    assert standing() == ["champion", "best", "best"]
    page = store.client.get_model_version("remnant", "3").description
    for part in ("may be optimistic", "rows with one class", 'load_model("models:/remnant/3")'):
        assert part in page
    assert "a table with the columns" in store.client.get_registered_model("remnant").description
