# The same stages from LightGBM stumps with monotone constraints.
estimator:
  _target_: gwmatter.remnant.estimators.LifetimeClassifier
  monotone: {_target_: gwmatter.learn.ordinal.MonotoneBoosting, n_estimators: 150, learning_rate: 0.2}
  members: 100
search:
  monotone__learning_rate: {low: 0.05, high: 0.4, log: true}
