# @package _global_
defaults:
  - override /model: cnn
  - override /split: by_block

dataset:
  _target_: gwmatter.supernova.cwb.CwbMaps
  path: ??? # a folder of <label>/<file> or <label>/<group>/<file>: pycWB clusters or images
