import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gwmatter.errors import InputError
from gwmatter.learn.balance import Smote, class_weights, resample
from gwmatter.learn.boosting import LightGBM
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.model import Model
from gwmatter.learn.ordinal import MonotoneBoosting, OrdinalLogit
from gwmatter.learn.trees import StoppedGradientBoosting
from gwmatter.remnant.mergers import Mergers

OWN = [LightGBM(), StoppedGradientBoosting(), OrdinalLogit(members=3), MonotoneBoosting(members=3)]


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, validation=None):
        self.given_ = X, y, validation
        return self


@pytest.fixture(scope="module")
def mergers():
    return Mergers(path="embedded:mergers").load()


def test_validation_rows_are_whole_groups_and_are_never_balanced(mergers):
    inputs, labels, (validation, _) = Recipe(Spy(), Smote()).fit(mergers).estimator.given_
    aside = mergers.rows["group"].isin(mergers.rows.loc[validation.index, "group"])
    assert len(validation) == (aside & (mergers.labels >= 0)).sum() > 0
    assert len(set(np.bincount(labels))) == 1
    assert validation.round(5).merge(inputs.round(5)).empty


def test_smote_copes_with_tiny_classes_and_keeps_bounds(mergers):
    rows = [np.flatnonzero(mergers.labels == k)[:n] for k, n in ((0, 9), (1, 2), (2, 1), (-1, 4))]
    balanced = resample(mergers.take(np.concatenate(rows)), Smote(), seed=0)
    assert np.bincount(balanced.labels + 1).tolist() == [4, 9, 9, 1]


def test_class_weights_even_out_the_classes(mergers):
    single = mergers.labels >= 0
    assert np.bincount(mergers.labels[single], class_weights(mergers)[single]) == pytest.approx(
        [23] * 4
    )


def test_a_class_missing_from_training_gets_no_probability(mergers):
    model = Recipe(LightGBM()).fit(mergers.take(np.flatnonzero(mergers.labels != 1)))
    given = model.predict(mergers.inputs)
    assert not given[:, 1].any()
    assert given.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("estimator", OWN, ids=lambda estimator: type(estimator).__name__)
def test_own_estimators_behave_like_scikit_learns(estimator):
    inputs = np.random.default_rng(0).normal(size=(150, 2))
    names = np.array(["a", "b", "c"])[np.digitize(inputs[:, 0], [-0.5, 0.5])]
    fitted = clone(estimator).fit(inputs, names)
    assert fitted.score(inputs, names) > 0.85
    assert fitted.predict_proba(inputs).sum(axis=1) == pytest.approx(1)


def test_boosting_stops_at_the_best_stage():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(200, 2))
    labels = (inputs[:, 0] + rng.normal(size=200) > 0).astype(int)
    stopped = StoppedGradientBoosting(random_state=0).fit(
        inputs[:100], labels[:100], validation=(inputs[100:], labels[100:])
    )
    stages = (
        GradientBoostingClassifier(random_state=0)
        .fit(inputs[:100], labels[:100])
        .staged_predict_proba(inputs[100:])
    )
    best = max(stages, key=lambda given: np.log(given[np.arange(100), labels[100:]]).sum())
    assert stopped.predict_proba(inputs[100:]) == pytest.approx(best)


def test_two_ordinal_classes_are_logistic_regression():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(3000, 2))
    labels = inputs @ [1, -2] + rng.logistic(size=3000) > 0.5
    expected = LogisticRegression(C=1e6).fit(inputs, labels).predict_proba(inputs)
    assert OrdinalLogit(members=30).fit(inputs, labels).predict_proba(inputs) == pytest.approx(
        expected, abs=0.02
    )


def test_bounds_teach_what_single_classes_cannot():
    inputs = np.linspace(-1, 1, 60)[:, None]
    possible = np.where(inputs < 0, [True, False, False], [False, True, True])
    for estimator in (OrdinalLogit(members=5), MonotoneBoosting(members=5)):
        first = estimator.fit(inputs, possible.argmax(axis=1), possible).predict_proba(
            [[-0.8], [0.8]]
        )[:, 0]
        assert first[0] > 0.9 and first[1] < 0.1


@pytest.mark.parametrize(
    "estimator",
    [
        LightGBM(),
        StoppedGradientBoosting(n_estimators=5),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
)
def test_a_saved_model_answers_the_same_and_is_no_pickle(mergers, estimator):
    model = Recipe(estimator, class_weights=True).fit(mergers)
    model.save(Path("model"))
    assert np.array_equal(
        Model.load("model").predict(mergers.inputs), model.predict(mergers.inputs)
    )
    assert {path.suffix for path in Path("model").iterdir()} <= {".json", ".npz", ".skops"}


def test_a_foreign_class_needs_trust(mergers):
    from imblearn.pipeline import Pipeline

    Recipe(Pipeline([("guess", DummyClassifier())])).fit(mergers).save(Path("model"))
    with pytest.raises(InputError, match=r"imblearn.*trust=True"):
        Model.load("model")
    assert Model.load("model", trust=True).predict(mergers.inputs)[0] == pytest.approx(
        np.array([31, 7, 14, 40]) / 92
    )


def test_a_later_format_is_refused(mergers):
    Recipe(LightGBM()).fit(mergers).save(Path("model"))
    card = Path("model/model.json")
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="upgrade"):
        Model.load("model")


@pytest.mark.parametrize(
    ("column", "value"), [("total_mass", -2.7), ("mass_ratio", 1.3), ("lambda_tilde", np.nan)]
)
def test_a_model_refuses_impossible_inputs(mergers, column, value):
    with pytest.raises(InputError, match=column):
        Recipe(LightGBM()).fit(mergers).predict(mergers.inputs.assign(**{column: value}))


@pytest.mark.parametrize("estimator", [OrdinalLogit(members=10), MonotoneBoosting(members=10)])
def test_an_upper_bound_rules_out_the_later_classes(estimator):
    inputs = np.linspace(-1, 1, 90)[:, None]
    kinds = np.array([[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]], bool)
    possible = kinds[np.digitize(inputs[:, 0], [-0.4, 0.4])]
    fitted = estimator.fit(inputs, possible.argmax(axis=1), possible)
    given = fitted.predict_proba([[-0.8], [0], [0.8]])
    assert ((given * kinds).sum(axis=1) > 0.8).all()


@pytest.mark.parametrize("estimator", [OWN[0], *OWN[2:]], ids=lambda each: type(each).__name__)
def test_columns_are_taken_by_name(mergers, estimator):
    table, prompt = mergers.inputs, mergers.targets[:, 0]
    fitted = clone(estimator).fit(table, prompt)
    reordered = table[table.columns[::-1]]
    assert np.array_equal(fitted.predict_proba(reordered), fitted.predict_proba(table))
    with pytest.raises(ValueError, match="total_mass"):
        fitted.predict_proba(table.rename(columns={"total_mass": "mass"}))


@pytest.mark.parametrize("name", ["model.json", "estimator.json", "arrays.npz"])
def test_a_damaged_model_gets_one_line(mergers, name):
    Recipe(OrdinalLogit(members=2)).fit(mergers).save(Path("model"))
    Path("model", name).write_bytes(Path("model", name).read_bytes()[:40])
    with pytest.raises(InputError, match="model: cannot be read as a model"):
        Model.load("model")
