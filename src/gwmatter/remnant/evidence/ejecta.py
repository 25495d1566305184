"""The masses that a merger throws out and leaves in a disc, over a verdict's scenarios."""

from collections.abc import Mapping
from statistics import NormalDist
from typing import TypedDict

import numpy as np

from gwmatter.learn.model import QUANTILES
from gwmatter.remnant.evidence.coverage import outside_training
from gwmatter.remnant.models import EJECTA_MODELS, shipped_model

_MOST_ROWS = 200
_LEVELS = (np.arange(150) + 0.5) / 150


class Interval(TypedDict):
    """The 5, 50 and 95% points."""

    low: float
    median: float
    high: float


def ejecta(inputs: Mapping[str, np.ndarray]) -> tuple[dict[str, Interval], float]:
    """In solar masses, with the fraction of the scenarios that are unlike any simulation."""
    count = len(inputs["total_mass"])
    rows = np.unique(((np.arange(_MOST_ROWS) + 0.5) * count / _MOST_ROWS).astype(int))
    some = {name: column[rows] for name, column in inputs.items()}
    models = {name: shipped_model(model) for name, model in EJECTA_MODELS.items()}
    outside = np.any([outside_training(some, model.settings) for model in models.values()], axis=0)
    masses = {name: _pooled(model.predict(some)) for name, model in models.items()}
    return masses, float(outside.mean())


def _pooled(quantiles: np.ndarray) -> Interval:
    """Of equally likely (row, low/median/high) logarithms, each normal on either side."""
    normal = NormalDist().inv_cdf
    steps = np.array([*map(normal, _LEVELS)]) / normal(QUANTILES["high"])
    low, median, high = quantiles.T[..., None]
    values = median + steps * np.where(steps < 0, median - low, high - median)
    values = values.clip(low.min(), high.max())
    ends = 10 ** np.quantile(values, list(QUANTILES.values()), method="hazen")
    return Interval(low=float(ends[0]), median=float(ends[1]), high=float(ends[2]))
