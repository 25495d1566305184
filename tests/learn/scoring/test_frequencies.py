import numpy as np
import pytest
from scipy.stats import beta

from gwmatter.learn.constant import ClassFrequencies
from gwmatter.learn.scoring.frequencies import binned_frequencies, frequency_bounds

TRUTH = np.array([0.25, 0.25, 0.5])


def interval_of_last_class(possible):
    given = np.tile(TRUTH, (len(possible), 1))
    return binned_frequencies(given, possible, 1.0)[2][3]


def censored(count, rng):
    """Of the rows that pass the first class, 60% say no more than that."""
    possible = np.eye(3, dtype=bool)[rng.choice(3, count, p=TRUTH)]
    possible[~possible[:, 0] & (rng.random(count) < 0.6)] = [False, True, True]
    return possible


def test_exact_labels_give_jeffreys_interval():
    possible = np.eye(3, dtype=bool)[[0] * 5 + [1] * 2 + [2] * 9]
    assert interval_of_last_class(possible) == pytest.approx(
        beta.ppf([0.05, 0.95], 9.5, 7.5), abs=1e-4
    )


def test_bounds_do_not_bias_the_interval():
    rng = np.random.default_rng(0)
    assert interval_of_last_class(censored(20_000, rng)) == pytest.approx([0.5, 0.5], abs=0.02)
    low, high = np.transpose([interval_of_last_class(censored(100, rng)) for _ in range(150)])
    assert np.mean((low < 0.5) & (high > 0.5)) == pytest.approx(0.9, abs=0.06)


def test_an_interval_reaches_a_probability_that_did_not_come_true():
    given = np.full((40, 2), 0.5)
    frequencies = binned_frequencies(given, np.tile([False, True], (40, 1)), 1.0)
    assert frequency_bounds(given[:1], frequencies)[:, 0, 0] == pytest.approx([0, 0.5], abs=1e-3)


def test_the_constant_model_is_kaplan_and_meiers_estimate():
    possible = np.array([[1, 0, 0]] * 2 + [[0, 1, 1]] * 4 + [[0, 1, 0]] + [[0, 0, 1]] * 3, bool)
    fitted = ClassFrequencies().fit(np.zeros((10, 1)), possible.argmax(axis=1), possible)
    assert fitted.predict_proba([[5]])[0] == pytest.approx([0.2, 0.8 / 4, 0.8 * 3 / 4])
