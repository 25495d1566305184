# The search of gwmatter 0.1.0, on long maps: straight rising tracks from 0.1 to 0.6 s.
estimator:
  _target_: gwmatter.supernova.searches.RisingTracks
search: {}
