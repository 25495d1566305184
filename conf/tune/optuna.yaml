# Optuna's TPE sampler over the model's `search`; poor networks are pruned.
_target_: gwmatter.learn.tuning.Tuner
method: optuna
trials: 15
folds: 3
own_first: true # the first trial has the model's own settings
