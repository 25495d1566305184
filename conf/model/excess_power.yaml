# The baseline for detection in long maps: the energy in the loudest of some boxes.
estimator:
  _target_: gwmatter.supernova.searches.ExcessPower
  boxes: 30
search:
  boxes: {low: 5, high: 100, log: true}
