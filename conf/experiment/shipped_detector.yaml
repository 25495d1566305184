# @package _global_
# The search in the package, for whatever network, noise and warning the night brings.
# experiments/shipped adds real noise and real glitches, which cannot be shipped.
defaults:
  - override /dataset: supernovae_long
  - override /model: templates

dataset:
  events: 80000
  slopes: [700, 2800]
  snr: [5, 150]
  noise: [O3, O3, O4, ET, CE]
  noise_scatter: 0.3
  detectors: [[H1], [H1, L1], [H1, L1]]
  sky_known: 0.4
  bounce_error_ms: 20.0
split:
  splitter:
    test_size: 0.5 # the model that ships is fitted to every event
