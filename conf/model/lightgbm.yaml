# Stopped early. On maps it sees the flattened pixels.
estimator:
  _target_: gwmatter.learn.boosting.LightGBM
  n_estimators: 300
  learning_rate: 0.1
  max_depth: 3
  min_child_samples: 5
  reg_lambda: 1.0
search:
  learning_rate: {low: 0.03, high: 0.3, log: true, grid: [0.05, 0.1, 0.2]}
  max_depth: {low: 1, high: 4, grid: [1, 2, 3, 4]}
  min_child_samples: {low: 2, high: 20, grid: [5]}
