# The answer without the inputs: each class's frequency among the training rows.
estimator:
  _target_: gwmatter.learn.constant.ClassFrequencies
search: {}
