# @package _global_
defaults:
  - override /model: extra_trees

dataset:
  _target_: gwmatter.remnant.ejecta.Ejecta
  target: dynamical # or disc; the model learns log10 of that mass
  path: embedded # or your table, with an ejecta_mass or a disc_mass in solar masses
  columns: null # gwmatter's names for your columns: {ejecta_mass:Mej}
