# scikit-learn's default trees. The paper's classifier is `gbdt` with tune=grid.
estimator:
  _target_: sklearn.ensemble.GradientBoostingClassifier
search:
  learning_rate: {low: 0.03, high: 0.3, log: true, grid: [0.05, 0.1, 0.2]}
  max_depth: {low: 1, high: 4, grid: [1, 2, 3, 4]}
