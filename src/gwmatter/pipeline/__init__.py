"""The commands ``train``, ``evaluate`` and ``dataset``, for Python."""

from gwmatter.pipeline.evaluating import Evaluation, evaluate
from gwmatter.pipeline.exporting import dataset
from gwmatter.pipeline.training import Result, run, train

__all__ = ["Evaluation", "Result", "dataset", "evaluate", "run", "train"]
