"""Simulated events: signals in noise."""
