"""Posterior samples, search events and public alerts."""
