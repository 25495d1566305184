# The published threshold of prompt collapse, with a fitted width, offset and shift for approximate
# gravity. The later stages see only the margin below it.
estimator:
  _target_: gwmatter.remnant.estimators.FormulaClassifier
  members: 100
search: {}
