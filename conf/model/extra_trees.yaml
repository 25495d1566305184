# Extremely randomised trees, with an interval that is calibrated on groups left out of their fit.
estimator:
  _target_: gwmatter.learn.regressors.QuantileTrees
  logged: [lambda_tilde]
  n_estimators: 100
  min_samples_leaf: 2
search:
  min_samples_leaf: {low: 1, high: 8, grid: [1, 2, 4]}
