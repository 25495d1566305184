# @package _global_
# The paper's protocol with nothing to download: Gaussian noise, fewer events and three splits.
defaults:
  - supernova_paper

dataset:
  events: 10000
  noise: [O3, O3]
split:
  repeats: 3
trainer:
  max_epochs: 8
  batch_size: 64
