defaults:
  - _self_
  - trainer: default
  - model: corrected
  - split: by_eos
  # A dataset comes after the model and the split, so that it can choose its own defaults.
  - dataset: mergers
  - balance: none
  - tune: none
  - tracking: default
  - experiment: null
  - override hydra/launcher: joblib
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0 # of the model; the data and the split have their own
explain: false # add SHAP values, Gini importance and the ensemble's mutual information
register: true # true for the dataset's own name, another name, or false

hydra:
  # The store keeps the config and the results, so a run needs no folder.
  output_subdir: null
  run:
    dir: .
  sweep:
    subdir: .
  callbacks:
    sweep:
      _target_: gwmatter.cli.sweep.OpenSweep
  help:
    template: |
      Usage: gwmatter train [-m] [OVERRIDE]...
             gwmatter train --repeat RUN_ID

      Train, score and register a model. With -m, sweep over every combination.

        gwmatter train dataset=mergers model=lightgbm split=by_eos tune=optuna
        gwmatter train -m model=gbdt,lightgbm seed=1,2
        gwmatter train --config-dir my_conf model=my_model

      == Choices ==
      $APP_CONFIG_GROUPS
      == This config (--cfg job prints only this, and --hydra-help Hydra's own options) ==
      $CONFIG
