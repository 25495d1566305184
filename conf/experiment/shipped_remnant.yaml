# @package _global_
# The remnant model in the package. Its twin that knows the EOS adds dataset.max_mass=true. The
# form is chosen inside each training side, so the scores are not those of the best of several.
defaults:
  - override /model: corrected
  - override /tune: grid

split:
  repeats: 5
