# Rows at random, so near-copies fall on both sides.
_target_: gwmatter.learn.splits.Split
splitter: {_target_: sklearn.model_selection.StratifiedKFold, n_splits: 5, shuffle: true}
repeats: 3
seed: 0
