# Detects a signal in long maps, by a likelihood ratio averaged over learnt templates.
estimator:
  _target_: gwmatter.supernova.searches.TemplateSearch
  templates: 600
  features: 48
search:
  templates: {low: 50, high: 2000, log: true}
