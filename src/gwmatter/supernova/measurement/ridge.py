"""The ridge through time, the proto-neutron star that it implies, and its slope."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from gwmatter.learn.model import NORMAL_POINTS, QUANTILES
from gwmatter.supernova.conditioning.maps import ENERGY_PER_PIXEL, ROW_OVERLAP, box_variance
from gwmatter.supernova.measurement.beliefs import (
    BOUNCE_LATE,
    RIDGE_HZ,
    SLOPES,
    TrackedRidge,
    quantiles,
)
from gwmatter.supernova.physics import star
from gwmatter.supernova.physics.axes import KNOT_TIMES, LONG, RIDGE_END, RIDGE_START
from gwmatter.supernova.search.scan import Scan

# Of the tracker's training signals, five in six have a ridge.
_LEAST_RISING = 0.9
_LEAST_RIGHT_BOUNCE = 0.4
# The ridge shows in a column by the energy this near it. The opening burst lies below the second.
_NEAR_HZ, _HIGHEST_BURST_HZ = 50, 800
# A column's excess in standard deviations counts up to the first, and must pass the second.
_LOUDEST_COLUMN, _FAINTEST_COLUMN = 3.0, 0.35
_FEWEST_COLUMNS = 6
# A loud ridge ends where it falls to this fraction of its mean.
_ENDS_AT = 0.3
# How many times as much energy the track must hold as the same one run backwards.
_LEAST_CONTRAST = 1.5
# In standard deviations. After a burst with no ridge, noise gives a track as much one time in 15.
_LEAST_SIGNIFICANCE = 4.3
# The relation was fitted to one code. Others differ from it by about this fraction.
CODE_SCATTER = 0.15


@dataclass
class Ridge:
    """``frequency`` is (time, 3): the low, median and high Hz at each column of a long map.

    The data show the ridge in the columns ``shown``. ``slope`` has the same three points, in Hz/s.
    If the bounce time does not fit, ``bounce_late`` is how many seconds later it seems to be.
    """

    frequency: np.ndarray
    shown: slice
    slope: np.ndarray
    bounce_late: float | None

    @property
    def mass_over_radius_squared(self) -> np.ndarray:
        """(time, 3), in solar masses per km², with the relation's own scatter."""
        median = self.frequency[:, 1:2]
        ratio = star.ratio_at(median)
        scatter = np.hypot(star.scatter_at(median) / ratio, CODE_SCATTER)
        spread = np.hypot(np.log(star.ratio_at(self.frequency) / ratio), NORMAL_POINTS * scatter)
        return ratio * np.exp(np.sign(NORMAL_POINTS) * spread)

    def series(self, values: np.ndarray) -> dict[str, list[float]]:
        columns = zip(("time", *QUANTILES), (LONG.map_times, *values.T), strict=True)
        return {name: column[self.shown].tolist() for name, column in columns}


def measure_ridge(scan: Scan, tracker: TrackedRidge) -> Ridge | None:
    """None if the map shows no rising ridge."""
    on = scan.at_bounce()
    slope, rising, late, knots = (each[0] for each in tracker.beliefs(on.map[None, None]))
    curve = PchipInterpolator(KNOT_TIMES, quantiles(knots, RIDGE_HZ))
    frequency = np.sort(curve(np.maximum(LONG.map_times, KNOT_TIMES[0])), axis=1)
    deviations = _deviations(on, frequency[:, 1])
    shown = _shown(on, frequency[:, 1], deviations)
    if rising < _LEAST_RISING or shown.stop - shown.start < _FEWEST_COLUMNS:
        return None
    significance = deviations[shown].sum() / np.sqrt(box_variance(1, shown.stop - shown.start))
    if significance < _LEAST_SIGNIFICANCE or not _outshines_its_mirror(on, frequency[:, 1], shown):
        return None
    points, is_wrong = quantiles(slope[None], SLOPES)[0], np.abs(BOUNCE_LATE) > 0.01
    if late[~is_wrong].sum() > _LEAST_RIGHT_BOUNCE:
        return Ridge(frequency, shown, points, None)
    # The slope is measured again from where the bounce seems to be, and its interval holds both.
    seconds = float(BOUNCE_LATE[(late * is_wrong).argmax()].round(2))
    low, median, high = tracker.predict(scan.at_bounce(seconds).map[None, None])[0]
    return Ridge(
        frequency, shown, np.array([min(low, points[0]), median, max(high, points[2])]), seconds
    )


def estimate_snr(on: Scan, ridge: Ridge | None) -> float:
    """From the excess energy where a signal is likeliest, and elsewhere if that is clear."""
    times, rows = LONG.map_times[:, None], LONG.map_frequencies
    near = (
        (times >= 0) & (times < (RIDGE_START if ridge else RIDGE_END)) & (rows < _HIGHEST_BURST_HZ)
    )
    if ridge:
        rings = (times > RIDGE_START) & (times < max(RIDGE_END, times[ridge.shown][-1, 0]))
        near |= rings & (np.abs(rows - ridge.frequency[:, 1:2]) < 3 * _NEAR_HZ)
    excess = on.excess.sum(axis=0)
    rest = excess[~near].sum()
    spread = np.sqrt(len(on.live) * box_variance(*near.shape[::-1]) * np.mean(~near))
    return float(
        np.sqrt(max(excess[near].sum() + rest * (rest > 3 * spread), 0) * ENERGY_PER_PIXEL)
    )


def _outshines_its_mirror(on: Scan, hertz: np.ndarray, shown: slice) -> bool:
    """A burst of noise lights up a falling track as much as a rising one."""
    near, excess = _near(hertz[shown]), on.map[:, shown] - 1
    return bool((near * excess).sum() > _LEAST_CONTRAST * (near[:, ::-1] * excess).sum())


def _near(hertz: np.ndarray) -> np.ndarray:
    """(frequency, time) weights along a track."""
    return np.exp(-0.5 * ((LONG.map_frequencies[:, None] - hertz) / _NEAR_HZ) ** 2)


def _deviations(on: Scan, hertz: np.ndarray) -> np.ndarray:
    """(time,) excess energy along a track, in standard deviations of noise."""
    near = _near(hertz)
    spread = np.sqrt((1 + ROW_OVERLAP) * (near**2).sum(axis=0)) + 1e-9
    return (near * (on.map - 1)).sum(axis=0) / spread


def _shown(on: Scan, hertz: np.ndarray, deviations: np.ndarray) -> slice:
    """The run of columns with the most evidence for energy along the track."""
    deviations = np.minimum(deviations, _LOUDEST_COLUMN)
    barred = (LONG.map_times < RIDGE_START) | (hertz > LONG.map_frequencies[-1])

    def best_run(needed: float) -> slice:
        evidence = np.where(barred, -_LOUDEST_COLUMN, (deviations - needed) * ~on.lost)
        total = np.append(0, evidence.cumsum())
        end = int((total - np.minimum.accumulate(total)).argmax())
        return slice(end - int(total[end::-1].argmin()), end)

    # A loud ridge ends more sharply than a faint one can be seen to.
    run = best_run(_FAINTEST_COLUMN)
    loudness = deviations[run].sum() / max(run.stop - run.start, 1)
    return best_run(max(_FAINTEST_COLUMN, _ENDS_AT * loudness))
