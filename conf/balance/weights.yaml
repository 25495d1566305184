sampler: null
class_weights: true
