"""Find the short transients that only one detector sees.

A glitch looks like a supernova's opening burst, and only the other detectors can tell them apart.
"""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np
from scipy import fft, ndimage, special

from gwmatter.supernova.conditioning.maps import ENERGY_PER_PIXEL, box_variance
from gwmatter.supernova.physics.axes import HOP, LONG, RATE, RIDGE_START, ROW_HZ, WINDOW, ramp
from gwmatter.supernova.physics.detectors import light_seconds

# The boxes in which a transient is sought, and how seldom noise passes for one in each.
_BANDS_HZ = ((40, 110), (40, 240), (100, 410), (40, 650), (400, 1610), (40, 1610))
_WIDTHS = (3, 7)
# A ridge takes as long as the wider box to cross these bands, so they have only the narrower.
_CROSSED = slice(1, 4)
_BOX_CHANCE = 3e-6
# A transient is this many times as loud as the columns on either side, and a ridge is not.
_CONTRAST, _SHOULDER_COLUMNS, _USUAL_COLUMNS = 4, 5, 41
_MARGIN_COLUMNS = 2
# A flicker of a thin ridge has most of its energy within a few rows, above the lowest frequencies.
_THIN_ROWS, _THIN_FRACTION, _THIN_ABOVE_HZ = 8, 0.55, 140
# Some glitches are as thin. So a louder flicker than this needs the rest of its ridge around it,
# and may have this many times the energy of that.
_LONE_FLICKER_SNR, _FLICKER_RATIO = 8, 2
# How often noise in another detector passes for the same wave, and the least part of a loud
# transient's SNR that must show there.
_AGREEMENT_CHANCE, _LEAST_RATIO = 0.03, 0.15


def glitch_columns(
    excess: np.ndarray,
    times: np.ndarray,
    whitened: np.ndarray,
    first: int,
    detectors: Sequence[str],
    delays: np.ndarray,
) -> np.ndarray:
    """The (event, detector, time) columns to leave out of long maps.

    ``excess`` is (event, detector, time, frequency) energy above the noise, at ``times`` after the
    bounce. Its first column opens at sample ``first`` of the (event, detector, time) ``whitened``
    strain, and each detector's columns come its (event, detector) ``delays`` later.
    """
    bands, thresholds = _boxes()
    by_band = excess @ bands.T
    ratios, sums = [], []
    for width, threshold, beside in zip(
        _WIDTHS, thresholds, _beside(by_band[..., -1]), strict=True
    ):
        inside = width * ndimage.uniform_filter1d(by_band, width, axis=2, mode="constant")
        stands_out = inside > _CONTRAST * width * beside[..., None]
        ratios.append(inside / threshold * stands_out)
        sums.append(inside)
    ratio, inside = np.concatenate(ratios, axis=-1), np.concatenate(sums, axis=-1)
    best = ratio.max(axis=-1)
    is_peak = (best > 1) & (best == ndimage.maximum_filter1d(best, 2 * _MARGIN_COLUMNS + 1))

    cut, boxes = np.zeros(best.shape, bool), list(product(_WIDTHS, _BANDS_HZ))
    for event, detector, column in np.argwhere(is_peak):
        box = ratio[event, detector, column].argmax()
        width, band = boxes[box]
        # With no other detector to contradict it, an early glitch would pass for an opening burst.
        is_early = len(detectors) == 1 and LONG.map_times[0] <= times[column] < RIDGE_START
        if not is_early and _is_flicker(excess[event, detector], column, width):
            continue
        snr = np.sqrt(inside[event, detector, column, box] * ENERGY_PER_PIXEL)
        middle = first + column * HOP + WINDOW // 2 + round(delays[event, detector] * RATE)
        if not is_shared(whitened[event], detectors, detector, middle, width * HOP, band, snr):
            reach = width // 2 + _MARGIN_COLUMNS
            cut[event, detector, max(column - reach, 0) : column + reach + 1] = True
    return cut


def is_shared(
    whitened: np.ndarray,
    detectors: Sequence[str],
    index: int,
    middle: int,
    samples: int,
    band_hz: tuple[float, float],
    snr: float,
) -> bool:
    """Whether another detector's strain matches that many samples of the one at ``index``, at some
    phase and some delay that a wave could have."""
    half = RATE // 8
    around = np.take(whitened, np.arange(middle - half, middle + half), axis=1, mode="clip")
    offsets, frequencies = np.abs(np.arange(-half, half)), fft.rfftfreq(2 * half, 1 / RATE)
    template = fft.rfft(around[index] * ramp(offsets, samples / 2 + HOP, samples / 2 - HOP / 2))
    template *= (band_hz[0] - ROW_HZ <= frequencies) & (frequencies <= band_hz[1] + ROW_HZ)
    # Each is the SNR of a filter with that template, which has two degrees of freedom in noise.
    matches = np.abs(fft.ifft(fft.rfft(around) * template.conj(), 2 * half, norm="forward"))
    matches /= np.sqrt(half) * np.linalg.norm(template) + 1e-30
    others = [k for k in range(len(detectors)) if k != index]
    for other in others:
        longest = light_seconds(detectors[index], detectors[other])
        trials = len(others) * (1 + 2 * longest * (band_hz[1] - band_hz[0]))
        needed = max(np.sqrt(2 * np.log(trials / _AGREEMENT_CHANCE)), _LEAST_RATIO * snr)
        if matches[other][half - offsets <= longest * RATE + 1].max() > needed:
            return True
    return False


def _is_flicker(excess: np.ndarray, column: int, width: int) -> bool:
    """Whether a peak in (time, frequency) excess may be a ridge that flares up for a moment."""
    distance = np.abs(np.arange(len(excess)) - column)
    spectrum = excess[distance <= width // 2].sum(axis=0)
    sums = np.convolve(spectrum[LONG.map_frequencies > _THIN_ABOVE_HZ], np.ones(_THIN_ROWS))
    around = excess[(distance > width // 2 + _MARGIN_COLUMNS) & (distance <= _USUAL_COLUMNS // 2)]
    loudest = _LONE_FLICKER_SNR**2 / ENERGY_PER_PIXEL + _FLICKER_RATIO * max(around.sum(), 0)
    return bool(_THIN_FRACTION * spectrum.sum() < sums.max() < loudest)


def _beside(excess: np.ndarray) -> np.ndarray:
    """(width, event, detector, time): the excess that a column has around each box, given the
    (event, detector, time) excess. A gate's columns have exactly none, and are passed over."""
    spread = np.sqrt(box_variance(len(LONG.rows), 1))
    levels = np.zeros((len(_WIDTHS), *excess.shape), "f4")
    for event, detector in np.ndindex(excess.shape[:2]):
        live = np.flatnonzero(excess[event, detector])
        own = excess[event, detector, live]
        # Noise alone must not give a faint transient any surroundings.
        shoulders = ndimage.uniform_filter1d(own, _SHOULDER_COLUMNS, mode="constant") - spread
        # A ridge flickers, so its nearest columns may happen to be quiet.
        usual = ndimage.percentile_filter(own, 65, _USUAL_COLUMNS, mode="constant") - spread / 2
        for level, width in zip(levels, _WIDTHS, strict=True):
            reach = width // 2 + _MARGIN_COLUMNS + _SHOULDER_COLUMNS // 2
            padded = np.pad(shoulders, reach)
            sides = np.maximum(padded[: -2 * reach], padded[2 * reach :])
            level[event, detector, live] = np.maximum(sides, usual)
    return levels


@cache
def _boxes() -> tuple[np.ndarray, np.ndarray]:
    """The (band, frequency) rows of each band, and the (width, band) excess of a transient."""
    rows = LONG.map_frequencies
    bands = np.array([(low <= rows) & (rows <= high) for low, high in _BANDS_HZ], "f4")
    mean = np.outer(_WIDTHS, bands.sum(axis=1))
    variance = np.array([[box_variance(band.sum(), width) for band in bands] for width in _WIDTHS])
    # A sum of energies has nearly a gamma distribution.
    highest = special.gammainccinv(mean**2 / variance, _BOX_CHANCE) * variance / mean
    highest[-1, _CROSSED] = np.inf
    return bands, (highest - mean).astype("f4")
