defaults:
  - override /model: cnn
  - override /split: by_block

_target_: gwmatter.supernova.cwb.CwbMaps
path: ??? # a folder of <label>/<file> or <label>/<group>/<file>: pycWB clusters or images
