"""Fit on every fold, and gather what a run has to show."""
