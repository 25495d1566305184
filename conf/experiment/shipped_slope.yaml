# @package _global_
# The slope estimator in the package: the same conditions, and signals as untidy as simulations.
defaults:
  - shipped_supernova
  - override /model: ridge_slope

dataset:
  events: 160000
  family: wide
  slopes: [650, 3050]
trainer:
  max_epochs: 3
