# Whole source papers are held out.
_target_: gwmatter.learn.splits.Split
splitter: {_target_: sklearn.model_selection.GroupKFold, n_splits: 5, shuffle: true}
by: reference
repeats: 3
seed: 0
