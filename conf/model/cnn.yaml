# The CNN of the supernova paper's Table 5.
estimator:
  _target_: gwmatter.learn.neural.NetworkClassifier
  network: gwmatter.learn.networks.PaperCNN
  width: 32
  dropout: 0.2
  learning_rate: 0.003
  weight_decay: 0.05
search:
  learning_rate: {low: 0.0002, high: 0.02, log: true}
  dropout: {low: 0.0, high: 0.5}
