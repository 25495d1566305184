# @package _global_
# Realistic signals on maps from -0.19 to 1.55 s and 43 to 1,600 Hz. A classifier gets signals and
# noise, half each. A regressor gets each supernova's slope.
defaults:
  - override /model: templates
  - override /split: by_block

dataset:
  _target_: gwmatter.supernova.long_dataset.LongSupernovae
  events: 20000
  blocks: 20
  seed: 0

  slopes: [500, 3500] # in Hz/s, drawn evenly in their logarithm
  waveforms: null # a manifest of simulated waveforms, in place of generated ones
  # Of a regressor's events: tones, falling ridges, bursts of noise, noise alone and wrong bounce
  # times. They teach model=tracker, and are not scored.
  decoy_fraction: 0.3
  glitch_fraction: 0.1 # of all events, in one detector
  glitches: null # an npz file of real ones, which then make up half

  snr: [5, 100]
  distance_kpc: null # in place of an SNR

  # The rest are as in supernovae.yaml.
  ra_deg: null
  dec_deg: null
  inclination_deg: 90.0
  noise: O3
  noise_scatter: 0.0
  detectors: [H1, L1]
  sky_known: 1.0
  bounce_error_ms: 0.0
