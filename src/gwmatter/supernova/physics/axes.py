"""The grids that signals and maps live on. Times are seconds after the bounce."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

RATE = 4096
# Noise spectra and whitening gains have one bin a hertz.
FREQUENCIES = np.arange(RATE // 2 + 1.0)
# GWOSC's 4 kHz files roll off above 1650 Hz.
BAND = (20.0, 1620.0)

# A 47 ms window is as long as a ridge stays within one row.
WINDOW = 192
HOP = 64
COLUMN_SECONDS, ROW_HZ = HOP / RATE, RATE / WINDOW


@dataclass(frozen=True)
class Grid:
    """An event's samples, and its map. Columns count from the bounce, and rows from 0 Hz."""

    samples: int
    bounce_sample: int
    columns: range
    rows: range

    @cached_property
    def times(self) -> np.ndarray:
        return (np.arange(self.samples) - self.bounce_sample) / RATE

    @cached_property
    def frequencies(self) -> np.ndarray:
        return np.arange(self.samples // 2 + 1) * RATE / self.samples

    @cached_property
    def map_times(self) -> np.ndarray:
        return np.array(self.columns) * COLUMN_SECONDS

    @cached_property
    def map_frequencies(self) -> np.ndarray:
        return np.fft.rfftfreq(WINDOW, 1 / RATE)[self.rows]

    @property
    def first_sample(self) -> int:
        """Where the window of the map's first column opens."""
        return self.bounce_sample + self.columns[0] * HOP - WINDOW // 2

    @property
    def layout(self) -> list[int]:
        return [1, len(self.rows), len(self.columns)]


# The paper's signals: 0.05 to 0.6 s, and 85 to 1,600 Hz.
SHORT = Grid(RATE, 832, range(3, 39), range(4, 76))
# Realistic signals, and the quiet before them: -0.19 to 1.55 s, and 43 to 1,600 Hz.
LONG = Grid(2 * RATE, 1216, range(-12, 100), range(2, 76))
TIMES, MAP_TIMES, MAP_FREQUENCIES = SHORT.times, SHORT.map_times, SHORT.map_frequencies
IMAGE_SIZE = 28
MAP_KINDS = ("image", "coarse", "fine")

# The slope is that of the straight line through the ridge between these times.
RIDGE_START, RIDGE_END = 0.1, 0.5
# A measured ridge is known at these times, and smooth between them. A table of events has the true
# frequency at each.
KNOT_TIMES = (3.5 + 12 * np.arange(9)) * COLUMN_SECONDS
KNOT_COLUMNS = [f"ridge_hz_at_{time:.2f}" for time in KNOT_TIMES]
# The paper's noise-free slopes in Hz/s (its Table 2).
EOS_SLOPES = {"DD2": 1398.0, "IUFSU": 1502.0, "FSUGold": 1665.0, "SFHx": 2000.0, "SFHo": 2131.0}


def grid_of(series: np.ndarray) -> Grid:
    """The one that (..., time) samples lie on."""
    return SHORT if series.shape[-1] == SHORT.samples else LONG


def ramp(x: np.ndarray, start: np.ndarray | float, end: np.ndarray | float) -> np.ndarray:
    """A smooth step from 0 at ``start`` to 1 at ``end``, which may come first."""
    fraction = np.clip((x - start) / (end - start), 0, 1)
    return fraction * fraction * (3 - 2 * fraction)


def ridge(
    times: np.ndarray, start_hz: np.ndarray, slope: np.ndarray, bend_hz: np.ndarray | float = 0
) -> np.ndarray:
    """A ridge's frequency. A bend arches it without changing the line fitted through it."""
    half = (RIDGE_END - RIDGE_START) / 2
    arch = 1 / 3 - ((times - RIDGE_START - half) / half) ** 2
    return start_hz + slope * (times - RIDGE_START) + bend_hz * arch


def crossing(times: np.ndarray, at: np.ndarray | float, gap_hz: np.ndarray | float) -> np.ndarray:
    """What an avoided crossing adds to a ridge, which levels off and resumes on a branch higher
    up. Like a bend, it leaves the slope of the fitted line alone."""

    def step(times: np.ndarray) -> np.ndarray:
        return gap_hz * ((times > at) - ramp(times, at - 0.15, at + 0.15))

    middle = (RIDGE_START + RIDGE_END) / 2
    lever = np.linspace(RIDGE_START, RIDGE_END, 400) - middle
    tilt = (step(middle + lever) * lever).sum(axis=-1, keepdims=True) / (lever @ lever)
    return step(times) - tilt * (times - middle)
