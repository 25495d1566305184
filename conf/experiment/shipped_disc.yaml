# @package _global_
# The model of the disc's mass in the package. Its inputs are chosen inside each training side.
defaults:
  - override /dataset: ejecta
  - override /model: gaussian_process
  - override /tune: grid

dataset:
  target: disc
split:
  repeats: 5
