# Unseen realisations in unseen noise.
_target_: gwmatter.learn.splits.Split
splitter: {_target_: gwmatter.learn.splits.GroupHoldout, test_size: 0.3}
by: group
repeats: 1
seed: 0
