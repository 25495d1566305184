# Train in the first noise of dataset.noise=[FIRST,SECOND], and score in the second.
_target_: gwmatter.learn.splits.Split
splitter: {_target_: gwmatter.learn.splits.LastGroup}
by: window
repeats: 1
seed: 0
