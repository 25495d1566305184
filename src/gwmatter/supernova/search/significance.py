"""How often the detectors' own noise scores as highly as the map at the bounce."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gwmatter.learn.model import Model
from gwmatter.supernova.conditioning.maps import layered
from gwmatter.supernova.physics.axes import COLUMN_SECONDS, LONG
from gwmatter.supernova.search.detection import FALSE_ALARM_LIMIT
from gwmatter.supernova.search.scan import Scan

_PIECED_MAPS, _SNIPPET_COLUMNS = 2000, 16
_MOST_SLID_MAPS = 10_000
# Noise that is shifted by this much is another trial.
_STEP_SECONDS = 0.2
# How many columns of slid noise the maps are cut from, unless the strain is longer.
_SLID_COLUMNS = 40_000
# Once this many maps of noise are louder, more trials would change nothing that matters.
_ENOUGH_LOUDER = 40
_MAPS_AT_ONCE = 250


class Significance(NamedTuple):
    """The scan that stands out most, and the false-alarm probability of that. At its ``floor``
    no map of noise was as loud, and it is an upper limit."""

    scan: Scan
    chance: float
    floor: float


def search(scans: Sequence[Scan], noise: list[np.ndarray], model: Model) -> Significance:
    """``noise`` is each detector's (time, frequency) amplitudes.

    The detectors' noise is slid against each other, which makes new maps and breaks up any real
    wave. Half a minute holds few loud stretches to slide, so maps are also pieced together from
    random snippets. Those lose any slow swell in the noise, and the higher probability counts.
    Noise is given its best scan too, so that each scan counts as a trial.
    """
    rng, width = np.random.default_rng(0), len(LONG.columns)
    slid, at_bounce = _slid(noise, rng), [scan.steadied() for scan in scans]
    series = [layered(slid[None], on.gains, on.response, on.live.T) for on in at_bounce]

    def scores(columns: np.ndarray) -> np.ndarray:
        """(scan, map) of (map, time) columns, gated like the map at the bounce."""
        parts = np.array_split(columns, 1 + len(columns) // _MAPS_AT_ONCE)
        return np.array(
            [
                np.hstack(
                    [_log_odds(model, energy[layers, 0, part].swapaxes(1, 2)) for part in parts]
                )
                for energy, layers in series
            ]
        )

    starts = rng.integers(
        slid.shape[1] - _SNIPPET_COLUMNS, size=(_PIECED_MAPS, width // _SNIPPET_COLUMNS, 1)
    )
    pieced = scores((starts + np.arange(_SNIPPET_COLUMNS)).reshape(_PIECED_MAPS, -1))
    # Each scan is measured from the score that would spend its share of the false alarms.
    marks = np.quantile(pieced, 1 - FALSE_ALARM_LIMIT / len(scans), axis=1, keepdims=True)
    own = np.array([_log_odds(model, on.map[None]) for on in at_bounce]) - marks

    def louder(scores: np.ndarray) -> np.ndarray:
        return (scores - marks).max(axis=0) >= own.max()

    distinct = np.prod([len(each) * COLUMN_SECONDS / _STEP_SECONDS for each in noise])
    firsts = np.linspace(0, slid.shape[1] - width, min(int(distinct), _MOST_SLID_MAPS)).astype(int)
    unbroken = np.empty(0, bool)
    for part in np.array_split(rng.permutation(firsts), 1 + len(firsts) // 1000):
        unbroken = np.append(unbroken, louder(scores(part[:, None] + np.arange(width))))
        if unbroken.sum() >= _ENOUGH_LOUDER:
            break
    floor = 1 / (1 + max(len(firsts), _PIECED_MAPS))
    chance = floor + max(louder(pieced).mean(), unbroken.mean())
    return Significance(scans[int(own.argmax())], min(float(chance), 1.0), floor)


def _slid(noise: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """(detector, time, frequency): time slides, one after another."""
    length = max(map(len, noise))
    slides = -(-_SLID_COLUMNS // length) if len(noise) > 1 else 1
    return np.array(
        [
            own.take(
                (rng.integers(len(own), size=(slides, 1)) + np.arange(length)).ravel(),
                0,
                mode="wrap",
            )
            for own in noise
        ]
    )


def _log_odds(model: Model, maps: np.ndarray) -> np.ndarray:
    signal, noise = np.log(np.maximum(model.predict(maps[:, None]), 1e-300)).T
    return signal - noise
