"""Posterior samples, alerts, tables of mergers and equations of state, as others save them."""
