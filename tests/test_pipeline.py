import subprocess
import sys
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hydra.utils import instantiate
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier
from support import QUICK, QUICK_MAPS, all_runs

from gwmatter import pipeline
from gwmatter.config import compose_config
from gwmatter.errors import InputError
from gwmatter.learn.evaluation.report import tuning_report
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.neural import NetworkClassifier
from gwmatter.learn.tuning import Tuner
from gwmatter.plan import make_plan
from gwmatter.remnant.mergers import Mergers
from gwmatter.remnant.readers.mergers.table import EMBEDDED
from gwmatter.tracking import load_model
from gwmatter.tracking.runs import Run

CONF = Path(str(resources.files("gwmatter.conf")))


def artifacts(result):
    client = result.store.client
    return {
        item.path
        for folder in (None, "figures")
        for item in client.list_artifacts(result.run_id, folder)
    }


def test_every_config_composes_and_builds():
    paths = sorted(CONF.glob("*/*.yaml"))
    assert len(paths) > 30
    for path in paths:
        needs = {"cwb": ["dataset.path=maps"], "likelihood": ["dataset=supernovae"]}.get(
            path.stem, []
        )
        config = compose_config(f"{path.parent.name}={path.stem}", *needs)
        assert set(config["model"]) == {"estimator", "search"}
        assert set(config["model"]["search"]) <= set(
            instantiate(config["model"]["estimator"]).get_params()
        )
        assert hasattr(instantiate(config["dataset"]), "load")


def test_a_run_logs_what_it_did_and_repeats_with_its_seed(store):
    first, again, other = (pipeline.train(*QUICK, f"seed={seed}") for seed in (1, 1, 2))
    assert first.metrics == again.metrics != other.metrics
    logged = store.client.get_run(first.run_id).data
    assert {
        "dataset": "mergers",
        "model": "lightgbm",
        "split": "by_eos",
        "balance": "none",
        "seed": "1",
    }.items() <= logged.params.items()
    assert {"benchmark", "commit", "version", "dataset_fingerprint"} <= set(logged.tags)
    assert {
        "mcc_low",
        "accuracy",
        "auc_macro",
        "auc_micro",
        "auc_prompt",
        "recall_prompt",
        "log_loss_high",
        "brier",
        "ece",
        "entropy_auroc",
        "confidence_aupr",
    } <= set(logged.metrics)
    assert {
        "config.yaml",
        "held_out.csv",
        "model",
        "figures/roc.png",
        "figures/calibration.png",
        "figures/confusion_matrix.png",
    } <= artifacts(first)
    assert load_model("models:/remnant@champion").uncertainty["entropy_threshold"] > 0


def test_explaining_adds_shap_gini_and_the_ensemble(store):
    result = pipeline.train(*QUICK, "dataset.classifier=a", "explain=true")
    assert result.metrics["ensemble_size"] == 100 and result.metrics["mutual_information"] > 0
    for kind in ("shap", "gini"):
        shares = {name: result.metrics[f"{kind}_{name}"] for name in result.plan.data.layout}
        assert max(shares, key=shares.get) == "lambda_tilde"
    assert "figures/shap_summary.png" in artifacts(result)


def test_the_grid_is_the_papers_and_its_trials_are_no_runs(store):
    result = pipeline.train(*QUICK, "tune=grid", "split.splitter.n_splits=2", "balance=weights")
    trials = Run(store, result.run_id).read_table("trials")
    assert set(zip(trials["params_learning_rate"], trials["params_max_depth"], strict=True)) == {
        (rate, depth) for rate in (0.05, 0.1, 0.2) for depth in (1, 2, 3, 4)
    }
    assert {"figures/tuning_history.png", "figures/tuning_importance.png"} <= artifacts(result)
    assert len(all_runs(store)) == 1


def test_tuning_a_network_prunes_logs_curves_and_registers(store):
    result = pipeline.train(
        *QUICK_MAPS,
        "model.estimator.width=4",
        "model.estimator.learning_rate=0.0002",
        "trainer.batch_size=16",
        "tune=optuna",
        "tune.trials=7",
    )
    assert 0 < result.metrics["tune_pruned"] < 7
    assert len(store.client.get_metric_history(result.run_id, "validation_loss")) == 2
    params = store.client.get_run(result.run_id).data.params
    assert params["model.learning_rate"] == params["tuned.learning_rate"] != "0.0002"
    assert result.tables["trials"]["params_learning_rate"][0] == 0.0002
    assert {"figures/loss_curves.png", "figures/inputs.png"} <= artifacts(result)
    assert load_model("models:/supernova/1").about["run"] == result.run_id


@pytest.mark.parametrize(
    ("overrides", "name", "outputs"),
    [
        (["model=dense"], "supernova-slope", 3),
        (
            [
                "model=lightgbm",
                "model.estimator.n_estimators=5",
                "balance=smote",
                "dataset.distance_kpc=5",
            ],
            "supernova",
            5,
        ),
        (
            [
                "model=ridge_slope",
                "dataset.maps=fine",
                "dataset.slopes=[700,3000]",
                "dataset.family=wide",
            ],
            "supernova-fine-slope",
            3,
        ),
    ],
)
def test_models_of_maps_go_through_the_same_pipeline(store, overrides, name, outputs):
    import mlflow.pyfunc

    result = pipeline.train(*QUICK_MAPS, *overrides)
    assert mlflow.pyfunc.load_model(f"models:/{name}/1").predict(
        result.plan.data.inputs[:7].astype("f4")
    ).shape == (7, outputs)


def test_a_table_with_no_eos_falls_back_to_a_stratified_split_unless_one_was_chosen(store):
    pd.read_csv(EMBEDDED).drop(columns=["eos", "eos_family"]).to_csv("own.csv")
    assert pipeline.train(*QUICK, "dataset.path=own.csv").plan.choices["split"] == "stratified"
    with pytest.raises(InputError, match="eos_family"):
        pipeline.train(*QUICK, "dataset.path=own.csv", "split=by_eos")


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        (["model=cnn"], "needs maps"),
        (["model=dense"], "need a classifier"),
        (["dataset.classifier=d"], "a, b or c"),
        (["dataset.evidence=[hearsay]"], "picks from"),
        (["split.repeats=many"], "split.repeats"),
        (["split.splitter.n_splits=40"], "too few for 40 folds"),
        (["model=gbdt", "model.estimator.max_depth=-1"], "max_depth"),
        (["dataset.classifier=a", "register=remnant"], "other inputs or classes"),
        (["seed=-1"], "seed"),
        (
            ["model=average", "model.estimator.ordinal.slope_scale=wide"],
            "slope_scale must be a number",
        ),
        ([*QUICK_MAPS, "model=average"], "dataset=mergers"),
        ([*QUICK_MAPS, "model=ridge"], "dataset.maps=fine"),
        ([*QUICK_MAPS, "model=dense", "balance=smote"], "no classes to balance"),
        ([*QUICK_MAPS, "explain=true"], "for tables"),
        ([*QUICK_MAPS, "split=by_eos"], "eos_family"),
        ([*QUICK_MAPS, "dataset.realisations=1"], "lies in one group"),
        (["dataset=supernovae", "dataset.events=1000000000"], "dataset.events"),
        (["dataset=supernovae", "dataset.noise=O9"], "none of O3"),
        (["dataset=supernovae", "dataset.detectors=[H1,X9]"], "not a detector"),
    ],
)
def test_what_cannot_work_is_refused_before_any_store_is_made(overrides, cause):
    with pytest.raises(InputError, match=cause):
        pipeline.train(*overrides)
    assert not Path("mlruns").exists()


def test_the_final_model_sees_every_row_and_stops_where_the_folds_did(store):
    result = pipeline.train("model=gbdt", "dataset.classifier=a", "split.repeats=1")
    trees = load_model(f"runs:/{result.run_id}/model").estimator
    # Six rows may or may not be prompt.
    assert trees.estimators_[0, 0].tree_.n_node_samples[0] == 354
    plan = result.plan
    stops = [plan.recipe.fit(plan.data.take(f.train)).estimator.n_estimators_ for f in plan.folds]
    assert trees.n_estimators_ == sorted(stops)[2]


class Fragile(DummyClassifier):
    def __init__(self, power=0):
        super().__init__()
        self.power = power

    def predict_proba(self, X):
        return super().predict_proba(X) * (np.nan if self.power > 1 else 1)


def test_a_trial_that_predicts_nan_fails_and_the_study_goes_on():
    data = Mergers().load()
    study = Tuner("grid", space={"power": [0, 2, 1]}).search(Recipe(Fragile()), data)
    states = {trial.params["power"]: trial.state.name for trial in study.trials}
    assert states == {0: "COMPLETE", 1: "COMPLETE", 2: "FAIL"}
    assert tuning_report(study).metrics["tune_failed"] == 1
    with pytest.raises(InputError, match="NaN in every trial"):
        Tuner("grid", space={"power": [2, 3]}).search(Recipe(Fragile()), data)


@pytest.mark.parametrize(
    ("entry", "holds"),
    [
        ({"low": 1, "high": 900}, True),
        ({"low": 1, "high": 900, "step": 31}, False),
        ({"low": 30, "high": 900}, False),
        ([*range(5, 100)], True),
        ([5, 10], False),
    ],
)
def test_the_first_trial_has_the_models_own_setting_if_the_space_holds_it(entry, holds):
    recipe = Recipe(DecisionTreeClassifier(min_samples_leaf=20))
    space = {"min_samples_leaf": entry, "max_depth": {"low": 1, "high": 4}}
    guided, blind = (
        [
            t.params
            for t in Tuner("optuna", 2, 2, space, first).search(recipe, Mergers().load()).trials
        ]
        for first in (True, False)
    )
    assert blind[0]["min_samples_leaf"] != 20
    assert guided == [blind[0] | ({"min_samples_leaf": 20} if holds else {}), blind[1]]


def test_a_new_version_keeps_the_supernova_benchmark():
    """The value is that of version 0.1.0. If this fails, the events have changed: undo that, or
    change `_EVENTS_SINCE` in the dataset."""
    code = (
        "import gwmatter; gwmatter.__version__ = '9.9'\n"
        "from gwmatter import config, plan\n"
        "made = plan.make_plan(config.compose_config('dataset=supernovae', 'dataset.events=80'))\n"
        "print(made.tags()['benchmark'], made.data.rows['statistic'].mean())"
    )
    benchmark, statistic = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert (benchmark, float(statistic)) == ("17514d834c5e", pytest.approx(60.3074, rel=1e-4))


def test_python_and_yaml_agree_on_defaults():
    config = compose_config("dataset=supernovae", "tune=optuna")
    network = NetworkClassifier().get_params()
    assert config["trainer"].items() <= network.items()
    for node in (config["dataset"], config["tune"], compose_config()["dataset"]):
        built = instantiate(node, _convert_="all")
        needed = {"method": built.method} if isinstance(built, Tuner) else {}
        assert built == type(built)(**needed)


def test_no_dataset_may_take_anothers_name():
    for name in ("remnant-eos-b", "supernova-fine-slope", "supernova-cwb"):
        with pytest.raises(InputError, match="use register=remnant or a new name"):
            pipeline.train(f"register={name}")


def test_two_seeds_give_two_names():
    names = [make_plan(compose_config(text)).run_name for text in ("seed=1", "split.seed=1")]
    assert [name.split()[-1] for name in names] == ["seed=1", "split.seed=1"]
