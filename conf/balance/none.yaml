sampler: null
class_weights: false
