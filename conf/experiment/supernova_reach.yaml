# @package _global_
# One set of events across distances, and one training schedule, for every method.
defaults:
  - override /dataset: supernovae

dataset:
  events: 40000
  distance_kpc: [1, 30]
trainer:
  max_epochs: 5
  batch_size: 64
  optimizer: adamw
