"""What a neutron-star merger leaves behind."""

from gwmatter.remnant.population import predict_each
from gwmatter.remnant.thresholds import Threshold, threshold
from gwmatter.remnant.verdict import Verdict, predict

__all__ = ["Threshold", "Verdict", "predict", "predict_each", "threshold"]
