"""Signals, detectors and the grids that they live on."""
