"""Estimators that train a network. The architectures are in ``learn.networks``."""

from gwmatter.learn.neural.estimators import NetworkClassifier, NetworkEstimator, NetworkRegressor

__all__ = ["NetworkClassifier", "NetworkEstimator", "NetworkRegressor"]
