"""Is anything there? The excess energy along many rising tracks."""

from functools import cache

import numpy as np

from gwmatter.supernova.physics.axes import MAP_FREQUENCIES, MAP_TIMES, ramp, ridge

FALSE_ALARM_LIMIT = 0.01
_LOUDEST_PIXEL = 12.0
# A glitch or a black-hole merger is over within this many columns either side of its peak.
_TRANSIENT_COLUMNS = 3
_TRANSIENT_ENERGY = 45.0


def statistic(maps: np.ndarray) -> np.ndarray:
    """(event,) significance of (event, frequency, time) maps.

    A soft maximum over the tracks finds more than the best track alone, since a real ridge raises
    its neighbours too.
    """
    scores = track_scores(maps)
    best = scores.max(axis=1)
    return best + np.log(np.exp(2 * np.maximum(scores - best[:, None], -20)).sum(axis=1)) / 2


def track_scores(maps: np.ndarray) -> np.ndarray:
    """(event, track). Loud pixels are capped and the loudest short transient is blanked, so that
    only something that lasts can score highly."""
    excess = np.minimum(maps, _LOUDEST_PIXEL) - 1
    loudness = np.maximum(maps - 5, 0).sum(axis=1)
    distance = np.abs(np.arange(len(MAP_TIMES)) - loudness.argmax(axis=1)[:, None])
    blank = (distance <= _TRANSIENT_COLUMNS) & (loudness.max(axis=1) > _TRANSIENT_ENERGY)[:, None]
    kept = (excess * ~blank[:, None]).astype("f4", copy=False)
    return kept.reshape(len(maps), -1) @ tracks()[1].T


def threshold(noise_maps: np.ndarray) -> float:
    return float(np.quantile(statistic(noise_maps), 1 - FALSE_ALARM_LIMIT))


@cache
def tracks() -> tuple[np.ndarray, np.ndarray]:
    """Each track's (track, time) frequency, and its (track, pixel) weights."""
    frequencies, templates = [], []
    for width, step, starts in ((17, 60, (230, 420, 15)), (55, 150, (170, 480, 40))):
        start, slope = np.meshgrid(np.arange(*starts), np.arange(700, 3001, step))
        centre = ridge(MAP_TIMES, start.reshape(-1, 1), slope.reshape(-1, 1))
        profile = np.exp(-0.5 * ((MAP_FREQUENCIES[:, None] - centre[:, None]) / width) ** 2)
        # Shot noise hides the ridge more as it rises.
        weight = profile / (1 + (MAP_FREQUENCIES[:, None] / 600) ** 2) * ramp(MAP_TIMES, 0.07, 0.13)
        weight = np.where(weight > 1e-4, weight, 0)
        # Neighbouring pixels overlap, which widens the scatter of a sum over them.
        shared = sum(
            overlap * (weight * np.roll(weight, shift, axis=(1, 2))).sum(axis=(1, 2))
            for shift, overlap in {
                (0, 0): 1,
                (1, 0): 0.89,
                (0, 1): 0.44,
                (1, 1): 0.14,
                (1, -1): 0.14,
            }.items()
        )
        frequencies.append(centre)
        templates.append(weight.reshape(len(weight), -1) / np.sqrt(shared)[:, None])
    return np.vstack(frequencies), np.vstack(templates).astype("f4")
