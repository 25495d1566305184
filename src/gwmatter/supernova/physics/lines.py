"""The slope of a ridge on a long map: that of the straight line through the most power.

It is the definition that simulations' files get, on a coarser grid that suits many maps at once.
"""

from functools import cache

import numpy as np

from gwmatter.supernova.physics.axes import LONG, RIDGE_END, RIDGE_START, ridge

COLUMNS = np.flatnonzero((LONG.map_times >= RIDGE_START) & (LONG.map_times <= RIDGE_END))
STARTS_HZ, SLOPES = np.arange(100.0, 580, 20), np.arange(300.0, 4100, 50)
# Power counts if it is this near a line, and above the band of the accretion shock.
NEAR_HZ, LOWEST_HZ = 70, 170
# What lies much further than this from the star's own frequency is no part of its ridge.
APART_HZ = 250


@cache
def line_weights() -> np.ndarray:
    """(pixel, line) weights: (time, frequency) in ``COLUMNS``, by (slope, start)."""
    lines = ridge(LONG.map_times[COLUMNS, None, None], STARTS_HZ, SLOPES[:, None]).reshape(
        len(COLUMNS), 1, -1
    )
    distance = ((LONG.map_frequencies[:, None] - lines) / NEAR_HZ).astype("f4")
    weights = np.exp(-0.5 * np.minimum(distance**2, 40)) * (
        LONG.map_frequencies[:, None] > LOWEST_HZ
    )
    return weights.reshape(-1, lines.shape[-1])


def fitted_slopes(power: np.ndarray, ridge_hz: np.ndarray) -> np.ndarray:
    """(event,) from noise-free (event, time, frequency) power and the star's (event, time)
    frequency, both in ``COLUMNS``. Every moment counts alike, unless it is all but silent."""
    power = power * np.exp(-0.5 * ((LONG.map_frequencies - ridge_hz[..., None]) / APART_HZ) ** 2)
    totals = power.sum(axis=2, keepdims=True)
    fractions = power / (totals + 0.1 * totals.mean(axis=1, keepdims=True) + 1e-12)
    scores = fractions.reshape(len(power), -1).astype("f4") @ line_weights()
    # A soft maximum finds the peak between the grid's lines.
    weights = np.exp(np.maximum(10 * (scores - scores.max(axis=1, keepdims=True)), -30))
    by_slope = weights.reshape(len(power), len(SLOPES), -1).sum(axis=2)
    return by_slope @ SLOPES / by_slope.sum(axis=1)
