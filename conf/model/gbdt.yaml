# The merger paper's trees: shallow, and stopped early.
estimator:
  _target_: gwmatter.learn.trees.StoppedGradientBoosting
  n_estimators: 200
  learning_rate: 0.1
  max_depth: 2
  subsample: 1.0
search:
  learning_rate: {low: 0.03, high: 0.3, log: true, grid: [0.05, 0.1, 0.2]}
  max_depth: {low: 1, high: 4, grid: [1, 2, 3, 4]}
