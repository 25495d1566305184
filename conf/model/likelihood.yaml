# The limit on fine maps: the likelihood of the plain family of signals itself.
estimator:
  _target_: gwmatter.supernova.likelihood.KnownFamily
  noise: ${dataset.noise}
search: {}
