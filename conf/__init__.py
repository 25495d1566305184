"""The shipped Hydra configs, installed as ``gwmatter.conf``."""
