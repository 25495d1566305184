# The merger paper's: hard points on both sides, and the best-scoring of many splits.
_target_: gwmatter.learn.splits.Split
splitter: {_target_: gwmatter.learn.hard_points.HardPointSplit, seeds: 1000, candidates: 100, test_size: 0.1}
repeats: 1
seed: 0
