"""Is anything in a short map? The excess energy along many straight, rising tracks."""

from functools import cache

import numpy as np

from gwmatter.supernova.conditioning.maps import COLUMN_OVERLAP, ROW_OVERLAP
from gwmatter.supernova.physics.axes import MAP_FREQUENCIES, MAP_TIMES, ramp, ridge

FALSE_ALARM_LIMIT = 0.01
# No pixel's energy counts for more than this.
_LOUDEST_PIXEL = 12.0
# A glitch or a black-hole merger is over within this many columns either side of its peak.
_TRANSIENT_COLUMNS = 3
# It has a column whose pixels rise above the first level by a total of the second.
_TRANSIENT_PIXEL, _TRANSIENT_ENERGY = 5, 45.0
# The soft maximum weighs a track by exp(this times its score), within this many units of the best.
_SHARPNESS, _LARGEST_DEFICIT = 2, 20
# Thin tracks and broad ones: the width in Hz, the slopes in Hz/s, and where they start in Hz.
_TRACKS = (
    (17, range(700, 3001, 60), range(230, 420, 15)),
    (55, range(700, 3001, 150), range(170, 480, 40)),
)
# Shot noise halves a pixel's worth at this frequency. The ridge fades in between these times.
_SHOT_NOISE_HZ, _FADE_IN_SECONDS = 600, (0.07, 0.13)
_LEAST_WEIGHT = 1e-4
# Twice the correlation of noise's energy between pixels that are (rows, columns) apart.
_OVERLAPS = {(0, 0): 1, (1, 0): ROW_OVERLAP, (0, 1): COLUMN_OVERLAP, (1, 1): 0.14, (1, -1): 0.14}


def statistic(maps: np.ndarray) -> np.ndarray:
    """(event,) significance of (event, frequency, time) maps.

    A soft maximum over the tracks finds more than the best track alone, since a real ridge raises
    its neighbours too.
    """
    scores = track_scores(maps)
    best = scores.max(axis=1)
    behind = np.maximum(scores - best[:, None], -_LARGEST_DEFICIT)
    return best + np.log(np.exp(_SHARPNESS * behind).sum(axis=1)) / _SHARPNESS


def track_scores(maps: np.ndarray) -> np.ndarray:
    """(event, track). Loud pixels are capped and the loudest short transient is blanked, so that
    only something that lasts can score highly."""
    excess = np.minimum(maps, _LOUDEST_PIXEL) - 1
    loudness = np.maximum(maps - _TRANSIENT_PIXEL, 0).sum(axis=1)
    distance = np.abs(np.arange(len(MAP_TIMES)) - loudness.argmax(axis=1)[:, None])
    blank = (distance <= _TRANSIENT_COLUMNS) & (loudness.max(axis=1) > _TRANSIENT_ENERGY)[:, None]
    kept = (excess * ~blank[:, None]).astype("f4", copy=False)
    return kept.reshape(len(maps), -1) @ _tracks().T


def threshold(noise_maps: np.ndarray) -> float:
    return float(np.quantile(statistic(noise_maps), 1 - FALSE_ALARM_LIMIT))


@cache
def _tracks() -> np.ndarray:
    """(track, pixel) weights, whose sums over noise have unit variance."""
    templates, hiding = [], 1 + (MAP_FREQUENCIES[:, None] / _SHOT_NOISE_HZ) ** 2
    for width, slopes, starts in _TRACKS:
        start, slope = np.meshgrid(starts, slopes)
        centre = ridge(MAP_TIMES, start.reshape(-1, 1), slope.reshape(-1, 1))
        profile = np.exp(-0.5 * ((MAP_FREQUENCIES[:, None] - centre[:, None]) / width) ** 2)
        weight = profile / hiding * ramp(MAP_TIMES, *_FADE_IN_SECONDS)
        weight = np.where(weight > _LEAST_WEIGHT, weight, 0)
        variance = sum(
            overlap * (weight * np.roll(weight, shift, axis=(1, 2))).sum(axis=(1, 2))
            for shift, overlap in _OVERLAPS.items()
        )
        templates.append(weight.reshape(len(weight), -1) / np.sqrt(variance)[:, None])
    return np.vstack(templates).astype("f4")
