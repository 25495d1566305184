sampler: {_target_: gwmatter.learn.balance.Smote, k_neighbors: 5}
class_weights: false
