# @package _global_
# The remnant model in the package; with dataset.max_mass=true, its twin that knows the EOS.
defaults:
  - override /model: average

split:
  repeats: 10
