# Every combination of the model's `search`.
_target_: gwmatter.learn.tuning.Tuner
method: grid
folds: 3
