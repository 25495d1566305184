# @package _global_
# The remnant model in the package. Its twin that knows the EOS adds dataset.max_mass=true
# model=ordinal; each has the lowest held-out loss of its kind.
defaults:
  - override /model: average

split:
  repeats: 10
