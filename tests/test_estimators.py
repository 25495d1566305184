"""Every estimator that users can import keeps scikit-learn's contract."""

import inspect
import pkgutil
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

import gwmatter
from gwmatter.learn.balance import Smote
from gwmatter.learn.boosting import LightGBM
from gwmatter.learn.constant import ClassFrequencies
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.interface.estimators import StoredClassifier
from gwmatter.learn.neural import NetworkClassifier, NetworkRegressor
from gwmatter.learn.ordinal import MonotoneBoosting, OrdinalLogit
from gwmatter.learn.regressors import GaussianProcess, QuantileTrees
from gwmatter.learn.trees import StoppedGradientBoosting
from gwmatter.remnant.estimators import CorrectedClassifier, LifetimeClassifier
from gwmatter.remnant.mergers import Mergers
from gwmatter.supernova.likelihood import KnownFamily
from gwmatter.supernova.searches import ExcessPower, RisingTracks, TemplateSearch
from gwmatter.supernova.tracker import RidgeTracker


class OnTables:
    """scikit-learn checks only estimators of tables, so here a row stands for a map one pixel
    high."""

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = True, False
        return tags

    def _training_rows(self, X, y):
        rows, y = super()._training_rows(X, y)
        return rows[:, None, None], y

    def _rows(self, X):
        return super()._rows(X)[:, None, None]


class NetworkClassifierOnTables(OnTables, NetworkClassifier):
    pass


class Median:
    def predict(self, X):
        """The median, since scikit-learn expects one value a row."""
        return super().predict(X)[:, 1]


class NetworkRegressorOnTables(OnTables, Median, NetworkRegressor):
    pass


class MedianOfTrees(Median, QuantileTrees):
    pass


class MedianOfProcess(Median, GaussianProcess):
    pass


class AsBinaries:
    """The checks' columns have no names or physical ranges, so they are made into binaries."""

    def _binaries(self, rows):
        first, last = np.tanh(rows[:, [0, -1]].astype(float).T / 4)
        return pd.DataFrame(
            {"total_mass": 3 - last, "mass_ratio": 0.8 + first / 5, "lambda_tilde": 400.0}
        )

    def _training_rows(self, X, y):
        rows, y = StoredClassifier._training_rows(self, X, y)
        return self._binaries(rows), y

    def _rows(self, X):
        return self._binaries(StoredClassifier._rows(self, X))


class LifetimeClassifierOnTables(AsBinaries, LifetimeClassifier):
    pass


class CorrectedClassifierOnTables(AsBinaries, CorrectedClassifier):
    pass


NETWORK = {"network": "gwmatter.learn.networks.Dense", "width": 4, "learning_rate": 0.02}
NETWORK |= {"max_epochs": 10, "batch_size": 64, "precision": 32}
WEIGHTS = "check_sample_weight_equivalence_on_dense_data"
RANDOM = {WEIGHTS: "a repeated row changes the random draws, and a weight does not"}
ESTIMATORS = [
    (ClassFrequencies(), {}),
    (LightGBM(n_estimators=20), {WEIGHTS: "LightGBM's bins and leaves count rows, not weight"}),
    (
        StoppedGradientBoosting(n_estimators=10),
        dict.fromkeys(
            [WEIGHTS, WEIGHTS.replace("dense", "sparse")], "scikit-learn's own class fails it"
        ),
    ),
    (OrdinalLogit(members=3), RANDOM),
    (MonotoneBoosting(members=2, n_estimators=40), RANDOM),
    (
        LifetimeClassifierOnTables(OrdinalLogit(), members=2),
        RANDOM | {"check_classifiers_train": "physics fixes its directions, and blobs have none"},
    ),
    (
        CorrectedClassifierOnTables(members=4),
        {"check_classifiers_train": "physics fixes its directions, and blobs have none"},
    ),
    (MedianOfTrees(n_estimators=3), {}),
    (MedianOfProcess(), {}),
    (Smote(), {}),
    (NetworkClassifierOnTables(**NETWORK), RANDOM),
    (NetworkRegressorOnTables(**NETWORK | {"width": 8, "max_epochs": 30}), {}),
    *(
        (each(), {})
        for each in (KnownFamily, TemplateSearch, ExcessPower, RisingTracks, RidgeTracker)
    ),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "expected"), ESTIMATORS, ids=[type(each).__name__ for each, _ in ESTIMATORS]
)
def test_scikit_learns_checks_pass(estimator, expected):
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    failed = {
        r["check_name"]: str(r["exception"])[:150] for r in results if r["status"] == "failed"
    }
    assert failed == {}
    assert {r["check_name"] for r in results if r["status"] == "xfail"} == set(expected)


def test_no_estimator_is_left_unchecked():
    names = (m.name for m in pkgutil.walk_packages(gwmatter.__path__, "gwmatter."))
    classes = {
        kind
        for name in names
        if ".interface" not in name
        for _, kind in inspect.getmembers(import_module(name), inspect.isclass)
        if issubclass(kind, BaseEstimator) and kind.__module__ == name and kind.__name__[0] != "_"
    }
    assert [k for k in classes if not any(isinstance(each, k) for each, _ in ESTIMATORS)] == []


@pytest.mark.parametrize("estimator", [OrdinalLogit(members=2), MonotoneBoosting(members=2)])
def test_an_estimator_of_any_table_works_in_a_recipe(estimator):
    data = Mergers().load()
    given = Recipe(estimator).fit(data).predict(data.inputs)
    assert roc_auc_score(data.targets[:, 0], given[:, 0]) > 0.9
