# @package _global_
# The classifier in the package, for whatever network, noise and warning the night brings.
defaults:
  - override /dataset: supernovae
  - override /model: ridge

dataset:
  maps: fine
  events: 60000
  blocks: 20
  snr: [7, 400]
  noise: [O3, O3, O4, ET, CE]
  noise_scatter: 0.3
  detectors: [[H1], [H1, L1], [H1, L1, V1]]
  sky_known: 0.5
  bounce_error_ms: 20.0
split:
  splitter:
    test_size: 0.75 # the model that ships is fitted to every event
trainer:
  max_epochs: 2
  batch_size: 64
  optimizer: adamw
