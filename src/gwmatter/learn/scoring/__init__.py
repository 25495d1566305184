"""Metrics, intervals and figures of held-out predictions."""
