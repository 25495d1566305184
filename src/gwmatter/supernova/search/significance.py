"""How often the detectors' own noise scores as highly as the map at the bounce."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gwmatter.supernova.physics.axes import MAP_TIMES
from gwmatter.supernova.search.detection import FALSE_ALARM_LIMIT, statistic
from gwmatter.supernova.search.scan import Scan

_PIECED_MAPS = 2000
_SNIPPET_COLUMNS = 9
# The false-alarm probability of a map that outscores all of the noise, which is an upper limit.
FLOOR = 1 / (1 + _PIECED_MAPS)


def search(scans: Sequence[Scan]) -> tuple[Scan, float]:
    """The scan whose map at the bounce stands out most, and the false-alarm probability of that.

    The scans are of the same strain. Noise is given its best scan too, so that each one counts as
    a trial. Half a minute holds only fifty maps, so more are pieced together from random snippets.
    Those lose any slow swell in the noise, so the unbroken maps are scored too, and the higher
    probability counts.
    """
    quiet = np.all([scan.quiet for scan in scans], axis=0)
    snippets = _windows(quiet, _SNIPPET_COLUMNS)
    shape = (_PIECED_MAPS, len(MAP_TIMES) // _SNIPPET_COLUMNS)
    picks = np.random.default_rng(0).integers(len(snippets), size=shape)
    columns = np.vstack(
        [
            scans[0].on,
            snippets[picks].reshape(_PIECED_MAPS, -1),
            _windows(quiet, len(MAP_TIMES))[::2],
        ]
    )
    pieced, unbroken = slice(1, 1 + _PIECED_MAPS), slice(1 + _PIECED_MAPS, None)
    scores = np.array([_scores(scan, columns) for scan in scans])
    # Each scan is measured from the score that would spend its share of the false alarms.
    share = FALSE_ALARM_LIMIT / len(scans)
    scores -= np.quantile(scores[:, pieced], 1 - share, axis=1, keepdims=True)
    louder = scores.max(axis=0) >= scores[:, 0].max()
    chance = max((1 + louder[pieced].sum()) * FLOOR, louder[unbroken].mean())
    return scans[int(scores[:, 0].argmax())], float(chance)


def _windows(quiet: np.ndarray, width: int) -> np.ndarray:
    """(window, width) columns of every run of that many quiet ones."""
    return np.flatnonzero(sliding_window_view(quiet, width).all(axis=1))[:, None] + np.arange(width)


def _scores(scan: Scan, columns: np.ndarray) -> np.ndarray:
    if scan.lost.all():
        return np.zeros(len(columns))
    kept = ~scan.lost

    def medians(maps: np.ndarray) -> np.ndarray:
        pixels = maps.transpose(0, 2, 1)[:, kept].reshape(len(maps), -1)
        middle = pixels.shape[1] // 2
        return np.partition(pixels, middle)[:, middle]

    # A few hundred maps at a time stay in the processor's cache.
    batches = np.array_split(columns, 1 + len(columns) // 256)
    typical = np.median(medians(scan.cut(batches[0])))
    scores = []
    for maps in map(scan.cut, batches):
        # A loud glitch rings on through the whitening filter, and lifts the whole of a map.
        level = np.maximum(medians(maps) / typical, 1)[:, None, None]
        scores.append(statistic(maps / np.where(kept, level, np.float32(1))))
    return np.concatenate(scores)
