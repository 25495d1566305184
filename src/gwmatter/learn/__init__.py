"""Estimators, splits, metrics and tuning: everything that knows arrays and no physics."""
