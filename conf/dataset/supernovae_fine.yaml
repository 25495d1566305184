# Unthresholded maps across distances, for the ridge networks and the likelihood.
defaults:
  - supernovae
  - _self_

maps: fine
events: 30000
distance_kpc: [1, 25]
