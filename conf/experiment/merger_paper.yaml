# @package _global_
# The merger paper's three classifiers, by its own split and with equations of state held out.
defaults:
  - override /model: gbdt
  - override /tune: grid

# The paper has no approximate gravity, and most of the later rows are only bounds, which it drops.
dataset:
  path: embedded:mergers
explain: true
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      split: paper,by_eos
      dataset.classifier: c,b,a
