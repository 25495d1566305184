# The supernova paper's kind of slope estimator: a dense network on the flattened map.
estimator:
  _target_: gwmatter.learn.neural.NetworkRegressor
  network: gwmatter.learn.networks.Dense
  width: 32
  dropout: 0.1
  learning_rate: 0.002
  weight_decay: 0.05
search:
  learning_rate: {low: 0.0002, high: 0.02, log: true}
  dropout: {low: 0.0, high: 0.5}
