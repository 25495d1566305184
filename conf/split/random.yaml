# The supernova paper's 70/30 split of events, whatever their waveform or noise.
_target_: gwmatter.learn.splits.Split
splitter: {_target_: sklearn.model_selection.StratifiedShuffleSplit, n_splits: 1, test_size: 0.3}
repeats: 1
seed: 0
