"""Simulated mergers, as a table or as a folder of the CoRe database."""
