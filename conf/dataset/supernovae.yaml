# @package _global_
defaults:
  - override /model: cnn
  - override /split: by_block

dataset:
  _target_: gwmatter.supernova.dataset.Supernovae
  events: 30000
  blocks: 40 # groups that share no realisation and no stretch of noise; fewer if those run out
  maps: image # image: the paper's, thresholded; coarse: that size, unthresholded; fine: 72 by 36
  undetected: keep # keep counts them as no answer; drop leaves them out, as the paper does
  seed: 0

  # Signals
  family: plain # or wide: bent and broken ridges, haze and low-frequency power
  slopes: null # [LOW,HIGH] in Hz/s in place of the five equations of state, for a slope model
  realisations: null # a fixed number a class; null makes every event's signal new
  waveforms: null # a manifest of simulated waveforms, in place of generated ones
  shares: null # how common each class is; null is equally

  # The source. A pair [LOW,HIGH] is drawn evenly in its logarithm.
  distance_kpc: 1.0
  snr: null # in place of a distance
  ra_deg: null # null is anywhere on the sky
  dec_deg: null
  inclination_deg: 90.0 # from the symmetry axis; null is any direction

  # The detectors
  noise: O3 # O3, O4, ET, CE, a curve's file, a folder of strain, START-END in GPS, TW1, TW2; or a list
  window: null # of a list of noises, keep the events of only this one, counting from 1
  noise_scatter: 0.0 # log-normal spread of each detector's Gaussian noise level
  detectors: [H1, L1] # or a list of such networks to mix
  sky_known: 1.0 # the fraction of events that are mapped with their sky position
  bounce_error_ms: 0.0
