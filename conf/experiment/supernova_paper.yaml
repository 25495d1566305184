# @package _global_
# The supernova paper as written: its two weeks of O3b, one waveform a class, 30 random splits.
defaults:
  - override /dataset: supernovae
  - override /split: random

dataset:
  events: 20000
  noise: [TW1, TW2]
  realisations: 1
  shares: {DD2: 0.10, IUFSU: 0.10, FSUGold: 0.10, SFHx: 0.33, SFHo: 0.37}
  undetected: drop
split:
  repeats: 30
trainer:
  optimizer: adamw
  max_epochs: 12
  batch_size: 128
  patience: 4
