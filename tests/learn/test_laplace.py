import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from gwmatter.learn.laplace import posterior_draws


def test_the_draws_scatter_about_a_ridge_regression_by_its_curvature():
    rng = np.random.default_rng(0)
    design = rng.normal(size=(200, 2))
    passes = rng.random(200) < expit(design @ [2, -1])
    # The second stage knows nothing: a row either stops at the first, or is only known to pass it.
    possible = np.column_stack([~passes, passes, passes])
    mean, scale = np.array([[0.0, 0], [3, 4]]), np.array([[2.0, 2], [5, 0]])
    half = rng.normal(size=(5000, 2, 2))
    draws = posterior_draws(design, possible, np.ones(200), mean, scale, np.vstack([half, -half]))

    mode = LogisticRegression(C=4, fit_intercept=False, tol=1e-8).fit(design, passes).coef_[0]
    variance = expit(design @ mode) * expit(-design @ mode)
    covariance = np.linalg.inv(design.T * variance @ design + np.eye(2) / 4)
    assert draws.mean(axis=0) == pytest.approx(np.array([mode, [3, 4]]), abs=1e-3)
    assert np.cov(draws[:, 0].T) == pytest.approx(covariance, abs=0.005)
    assert draws[:, 1].std(axis=0) == pytest.approx([5, 0], abs=0.15)
