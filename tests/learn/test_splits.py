import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold

from gwmatter.config import compose_config, upgraded
from gwmatter.errors import InputError
from gwmatter.learn import hard_points
from gwmatter.learn.evaluation.cross_validation import cross_validate
from gwmatter.learn.scoring.metrics import score
from gwmatter.learn.splits import set_aside
from gwmatter.plan import make_plan
from gwmatter.remnant.readers.mergers.table import EMBEDDED


def plan(*overrides):
    return make_plan(compose_config(*overrides))


def test_set_aside_takes_whole_groups_and_leaves_every_class():
    rng = np.random.default_rng(0)
    for seed in range(200):
        labels, groups = rng.integers(4, size=30), rng.integers(rng.integers(1, 12), size=30)
        aside = set_aside(labels, groups, 0.3, seed)
        assert not set(groups[aside]) & set(groups[~aside])
        assert set(labels[~aside]) == set(labels)


@pytest.mark.parametrize(
    ("split", "column"), [("by_eos", "eos_family"), ("by_source", "reference")]
)
def test_grouped_splits_hold_out_every_row_once_with_its_group(split, column):
    made = plan(f"split={split}", "split.repeats=2")
    groups = made.data.rows[column].to_numpy()
    assert all(not set(groups[fold.train]) & set(groups[fold.test]) for fold in made.folds)
    assert np.bincount(np.concatenate([fold.test for fold in made.folds])).tolist() == [2] * 360


def test_a_benchmark_ignores_the_inputs_and_the_model_but_not_the_folds():
    tags = [
        plan(*overrides).tags()["benchmark"]
        for overrides in (
            [],
            ["dataset.max_mass=true", "model=gbdt", "seed=3"],
            ["split.seed=1"],
            ["dataset.classifier=b"],
        )
    ]
    assert tags[0] == tags[1] and len(set(tags)) == 3


def test_the_papers_split_is_picked_for_its_score_and_cached(monkeypatch):
    overrides = (
        "split=paper",
        "dataset.classifier=a",
        "split.splitter.seeds=20",
        "split.splitter.candidates=20",
        "model=gbdt_default",
    )
    made = plan(*overrides)
    assert made.caveat == "its split was chosen for its score"
    assert 0.09 < len(made.folds[0].test) / 360 < 0.13
    assert score(cross_validate(made.recipe, None, made.data, made.folds)[0])["accuracy"] > 0.95
    monkeypatch.delattr(hard_points, "_misclassified")
    assert np.array_equal(plan(*overrides).folds[0].test, made.folds[0].test)


@pytest.mark.parametrize("split", ["by_eos", "by_source", "stratified"])
def test_shuffled_labels_score_nothing_with_tuning_and_smote(split):
    table = pd.read_csv(EMBEDDED).drop(columns="max_mass")
    outcome, outer, inner = ["lifetime_min_ms", "lifetime_max_ms"], [], []
    for seed in range(3):
        table[outcome] = table[outcome].sample(frac=1, random_state=seed).to_numpy()
        table.to_csv("shuffled.csv", index=False)
        made = plan(
            "dataset.path=shuffled.csv",
            "dataset.classifier=a",
            f"split={split}",
            "split.repeats=1",
            "model=lightgbm",
            "model.estimator.n_estimators=40",
            "balance=smote",
            "tune=optuna",
            "tune.trials=3",
        )
        outer.append(
            score(cross_validate(made.recipe, made.tuner, made.data, made.folds)[0])["mcc"]
        )
        inner.append(made.tuner.search(made.recipe, made.data).best_trial.user_attrs["mcc"])
    # Chance scatters one MCC by 1 / sqrt(360) = 0.05, and SMOTE before the split gives about 0.5.
    assert abs(np.mean(outer)) < 0.12 and abs(np.mean(inner)) < 0.12


def test_split_seeds_share_no_repeat_and_a_stored_config_keeps_its_folds():
    def repeats(config):
        folds = make_plan(config).folds
        return [[f.test.tolist() for f in folds if f.repeat == repeat] for repeat in range(3)]

    def drawn_from(state):
        groups = plan(rows).data.groups
        splitter = GroupKFold(5, shuffle=True, random_state=state)
        return [test.tolist() for _, test in splitter.split(groups, groups=groups)]

    rows = "dataset.path=embedded:mergers"
    config = compose_config(rows, "split.seed=1")
    assert repeats(compose_config(rows)) == [drawn_from(state) for state in (0, 1, 2)]
    assert repeats(config) == [drawn_from(state) for state in (3, 4, 5)]
    del config["command"]["format_version"]
    assert repeats(upgraded(config)) == [drawn_from(state) for state in (1, 2, 3)]


def test_fewer_families_than_folds_get_the_remedy():
    table = pd.read_csv(EMBEDDED)
    table[table["eos_family"].isin(table["eos_family"].unique()[:3])].to_csv("few.csv")
    with pytest.raises(InputError, match=r"split\.splitter\.n_splits=3"):
        plan("dataset.path=few.csv")
