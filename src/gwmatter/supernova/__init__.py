"""A supernova's ridge and equation of state, from detector strain."""

from gwmatter.supernova.verdict import Verdict, predict

__all__ = ["Verdict", "predict"]
