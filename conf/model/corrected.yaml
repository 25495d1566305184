# The published threshold as a prior, with learnt corrections.
estimator:
  _target_: gwmatter.remnant.estimators.CorrectedClassifier
  # What is learnt beside an offset and the mass ratio's effect: nothing more (published); the
  # slopes in maximum mass and radius (slopes); a width on each side of the threshold (sides), and
  # that below it growing with mass (fading).
  form: fading
  # The widths of the priors:
  asymmetry: 0.03 # of the threshold at each mass ratio, in solar masses
  scatter: 0.02 # of one EOS family's threshold, in solar masses
  later: 0.7 # of the later stages' log-odds, for each mass ratio and family
  # Of the threshold near equal masses, when max_mass is known. The formula is good to 0.02 there,
  # and a radius from the tidal deformability adds 0.03.
  offset: 0.036
  members: 100
search:
  form: [published, slopes, sides, fading]
  asymmetry: [0.02, 0.05]
