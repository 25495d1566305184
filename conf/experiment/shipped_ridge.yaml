# @package _global_
# The ridge tracker in the package, under the search's conditions.
defaults:
  - shipped_detector
  - override /model: tracker

dataset:
  slopes: [500, 3500]
  snr: [8, 200]
  glitch_fraction: 0.05
split:
  splitter:
    test_size: 0.9
trainer:
  max_epochs: 3
  batch_size: 32
  optimizer: adamw
