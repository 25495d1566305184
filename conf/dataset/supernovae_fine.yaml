# @package _global_
# Unthresholded maps across distances, for the ridge networks and the likelihood.
defaults:
  - supernovae
  - override /model: ridge

dataset:
  maps: fine
  distance_kpc: [1, 25]
trainer:
  max_epochs: 3
