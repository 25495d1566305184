# Follows the ridge through long maps, and is scored on its slope.
estimator:
  _target_: gwmatter.supernova.tracker.RidgeTracker
  network: gwmatter.supernova.tracker_network.RidgeChain
  width: 16
  dropout: 0.0
  learning_rate: 0.005
  weight_decay: 0.01
search:
  learning_rate: {low: 0.0005, high: 0.02, log: true}
