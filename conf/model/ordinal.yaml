# Logistic stages of a remnant's life, fitted to bounds as well as classes.
estimator:
  _target_: gwmatter.remnant.estimators.LifetimeClassifier
  ordinal: {_target_: gwmatter.learn.ordinal.OrdinalLogit, slope_scale: 2.5, stage_scale: 1.0}
  members: 100
search:
  ordinal__slope_scale: {low: 1.0, high: 8.0, log: true}
  ordinal__stage_scale: {low: 0.3, high: 3.0, log: true}
