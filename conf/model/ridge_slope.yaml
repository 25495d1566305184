# Estimates the slope from fine maps by summing learnt pixel scores along candidate ridges.
estimator:
  _target_: gwmatter.learn.neural.NetworkRegressor
  network: gwmatter.supernova.networks.RidgeRegressor
  width: 16
  dropout: 0.0
  learning_rate: 0.004
  weight_decay: 0.05
search:
  learning_rate: {low: 0.0002, high: 0.02, log: true}
  dropout: {low: 0.0, high: 0.5}
