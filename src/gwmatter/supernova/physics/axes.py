"""The grids that signals and maps live on. Times are seconds after the bounce."""

import numpy as np

RATE = 4096
# An event is one second of samples, so its spectrum has one bin a hertz.
BOUNCE_SAMPLE = 832
TIMES = (np.arange(RATE) - BOUNCE_SAMPLE) / RATE
FREQUENCIES = np.arange(RATE // 2 + 1.0)
# GWOSC's 4 kHz files roll off above 1650 Hz.
BAND = (20.0, 1620.0)

# A 47 ms window is as long as a ridge stays within one row.
WINDOW = 192
HOP = 64
MAP_ROWS = slice(4, 76)
MAP_FREQUENCIES = np.fft.rfftfreq(WINDOW, 1 / RATE)[MAP_ROWS]
MAP_TIMES = (3 + np.arange(36)) * HOP / RATE
IMAGE_SIZE = 28
MAP_KINDS = ("image", "coarse", "fine")

# The slope is that of the straight line through the ridge between these times.
RIDGE_START, RIDGE_END = 0.1, 0.5
# The paper's noise-free slopes in Hz/s (its Table 2).
EOS_SLOPES = {"DD2": 1398.0, "IUFSU": 1502.0, "FSUGold": 1665.0, "SFHx": 2000.0, "SFHo": 2131.0}


def ramp(x: np.ndarray, start: np.ndarray | float, end: np.ndarray | float) -> np.ndarray:
    """A smooth step from 0 at ``start`` to 1 at ``end``, which may come first."""
    share = np.clip((x - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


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
