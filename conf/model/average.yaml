# The mean of the ordinal and the monotone model.
estimator:
  _target_: gwmatter.remnant.estimators.LifetimeClassifier
  ordinal: {_target_: gwmatter.learn.ordinal.OrdinalLogit, slope_scale: 2.5, stage_scale: 1.0}
  monotone: {_target_: gwmatter.learn.ordinal.MonotoneBoosting, n_estimators: 150, learning_rate: 0.2}
  members: 100
search:
  ordinal__slope_scale: {low: 1.0, high: 8.0, log: true}
  monotone__learning_rate: {low: 0.05, high: 0.4, log: true}
