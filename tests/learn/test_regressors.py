import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from gwmatter.learn.regressors import GaussianProcess, QuantileTrees
from gwmatter.learn.storage import load_estimator, save_estimator


def rows(count, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.uniform(-2, 2, count), "b": 10 ** rng.uniform(1, 4, count)})
    return table, np.sin(table["a"]) + np.log10(table["b"]) + rng.normal(0, 0.2, count)


@pytest.mark.parametrize("estimator", [QuantileTrees(["b"], 30), GaussianProcess(["b"])])
def test_the_interval_holds_ninety_percent_of_new_rows_and_survives_saving(estimator, tmp_path):
    save_estimator(estimator.fit(*rows(200, 0)).fitted_predictor(), tmp_path)
    table, truth = rows(3000, 1)
    low, median, high = load_estimator(tmp_path, trust=False).predict(table[["b", "a"]]).T
    assert np.array_equal(median, estimator.predict(table)[:, 1])
    assert np.mean((low <= truth) & (truth <= high)) == pytest.approx(0.9, abs=0.05)
    assert np.std(median - truth) < 0.25


def test_the_stored_trees_answer_as_scikit_learns():
    (table, y), new = rows(100, 0), rows(50, 1)[0]
    centre, scale = table.mean(), table.std(ddof=0)
    reference = ExtraTreesRegressor(20, min_samples_leaf=2, random_state=0)
    expected = reference.fit((table - centre) / scale, y).predict((new - centre) / scale)
    assert QuantileTrees(n_estimators=20).fit(table, y).predict(new)[:, 1] == pytest.approx(
        expected
    )
