# @package _global_
# The model of the dynamical ejecta in the package.
defaults:
  - override /dataset: ejecta
  - override /model: extra_trees

split:
  repeats: 5
