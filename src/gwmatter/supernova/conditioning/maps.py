"""Likelihood maps: the coherent energy of whitened detectors in time-frequency pixels."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from gwmatter.supernova.physics.axes import (
    FREQUENCIES,
    HOP,
    IMAGE_SIZE,
    LONG,
    RATE,
    SHORT,
    WINDOW,
    Grid,
)

if TYPE_CHECKING:
    from gwmatter.supernova.physics.detectors import Response

# The energy that noise exceeds in one pixel of a hundred.
PIXEL_THRESHOLD = np.log(100)
# No delay across the Earth is longer than this many samples.
MARGIN = 96
# What one unit of a pixel's excess adds to the squared SNR, given how the pixels overlap.
ENERGY_PER_PIXEL = 2 * HOP / WINDOW
# The sum of the correlations between a pixel's energy and its neighbours', along each axis.
ROW_OVERLAP, COLUMN_OVERLAP = 0.89, 0.44
_NEAR_ROW = np.abs(FREQUENCIES - LONG.map_frequencies[:, None]) < RATE / WINDOW
_TAPER = np.hanning(WINDOW + 1)[:-1].astype("f4")
_TAPER /= np.linalg.norm(_TAPER)


def pixels(
    whitened: np.ndarray,
    delays: np.ndarray,
    grid: Grid = SHORT,
    span: tuple[int, int] | None = None,
) -> np.ndarray:
    """(event, detector, time, frequency) complex amplitudes at the Earth's centre's time.

    Noise has unit variance in each. For a series that is longer than the grid, ``span`` is the
    sample at which the first column's window opens, and the number of columns.
    """
    first, columns = span or (grid.first_sample, len(grid.columns))
    shifts = np.rint(delays * RATE).astype(int)
    events, detectors = np.indices(shifts.shape)
    length = (columns - 1) * HOP + WINDOW
    aligned = sliding_window_view(whitened, length, axis=-1)[events, detectors, first + shifts]
    frames = sliding_window_view(aligned, WINDOW, axis=-1)[:, :, ::HOP]
    leftover = np.exp(2j * np.pi * (delays - shifts / RATE)[..., None] * grid.map_frequencies)
    rows = slice(grid.rows.start, grid.rows.stop)
    return fft.rfft(frames * _TAPER)[..., rows] * leftover[:, :, None].astype("c8")


def likelihood_map(
    amplitudes: np.ndarray, gains: np.ndarray, response: Response | None
) -> np.ndarray:
    """(event, frequency, time) energy, in which noise has a mean and a variance of one.

    Each pixel holds the statistic that best finds a weak signal of either polarisation, given the
    detectors' (detector, frequency) whitening ``gains``. With no sky position the detectors'
    phases are unknown, and their energies add.
    """
    # Every grid ends at the same row.
    near = _NEAR_ROW[-amplitudes.shape[-1] :]
    sensitivity = np.sqrt((gains / gains.max()) ** 2 @ near.T).astype("f4")
    if response is None:
        weights = sensitivity**2
        energy = (power(amplitudes) * weights[:, None]).sum(axis=1)
        mean, variance = weights.sum(axis=0), (weights**2).sum(axis=0)
    else:
        # (event, polarisation, detector, frequency)
        weights = response.patterns.transpose(0, 2, 1).astype("f4")[..., None] * sensitivity
        energy = sum(power((amplitudes * weights[:, p, :, None]).sum(axis=1)) for p in (0, 1))
        overlaps = np.einsum("epdf,eqdf->epqf", weights, weights)
        mean = np.einsum("eppf->ef", overlaps)[:, None]
        variance = (overlaps**2).sum(axis=(1, 2))[:, None]
    return (1 + (energy - mean) / np.sqrt(variance)).transpose(0, 2, 1)


def layered(
    amplitudes: np.ndarray, gains: np.ndarray, response: Response | None, live: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A (layer, event, time, frequency) map for each set of detectors that the (..., detector)
    mask ``live`` holds, and the (...) layer of each of its entries.

    With no detector a pixel holds the mean of noise, which is no evidence either way.
    """
    count = live.shape[-1]
    codes, layers = np.unique(live @ 2 ** np.arange(count), return_inverse=True)
    energy = np.ones((len(codes), len(amplitudes), *amplitudes.shape[2:]), "f4")
    for layer, code in zip(energy, codes, strict=True):
        if code:
            used = code >> np.arange(count) & 1
            layer[:] = likelihood_map(amplitudes, gains * used[:, None], response).swapaxes(1, 2)
    return energy, layers.reshape(live.shape[:-1])


def row_levels(amplitudes: np.ndarray) -> np.ndarray:
    """The (..., 1, frequency) rms of (..., time, frequency) noise. Whitening leaves it a little off
    one, most of all near lines."""
    # The cap keeps a glitch from raising a level, and removes e^-6 of Gaussian noise's.
    level = np.minimum(np.abs(amplitudes) ** 2, 6).mean(axis=-2, keepdims=True)
    return np.sqrt(level / (1 - np.exp(-6)))


def row_gains(gains: np.ndarray) -> np.ndarray:
    """The (detector, frequency) mean squared gain in each row of a long map."""
    return gains**2 @ _NEAR_ROW.T / _NEAR_ROW.sum(axis=1)


def box_variance(rows: float, columns: float) -> float:
    """Of the sum of a box of noise's pixels, which overlap."""
    return (rows + ROW_OVERLAP * (rows - 1)) * (columns + COLUMN_OVERLAP * (columns - 1))


def short_part(maps: np.ndarray) -> np.ndarray:
    """The paper's part of (..., frequency, time) long maps."""
    row, column = LONG.rows.index(SHORT.rows[0]), LONG.columns.index(SHORT.columns[0])
    return maps[..., row:, column : column + len(SHORT.columns)]


def map_of(whitened: np.ndarray, gains: np.ndarray, response: Response | None) -> np.ndarray:
    """The likelihood maps of (event, detector, time) events, one second each."""
    delays = np.zeros(whitened.shape[:2]) if response is None else response.delays
    return likelihood_map(pixels(whitened, delays), gains, response)


def compact(maps: np.ndarray) -> np.ndarray:
    """Half-precision logarithms, which is how maps are cached and how ``fine`` ones are learnt."""
    return np.arcsinh(maps).astype("f2")


def input_of(long_map: np.ndarray, kind: str) -> np.ndarray:
    """One (frequency, time) long map, as a model of any kind of maps takes it."""
    if kind == "long":
        return long_map[None, None]
    return model_input(compact(short_part(long_map)[None]), kind)


def model_input(compacted: np.ndarray, kind: str) -> np.ndarray:
    """(event, 1, frequency, time) maps of one of the ``MAP_KINDS``.

    ``image`` is the paper's: thresholded, 28 by 28 on fixed axes, and scaled to a brightest pixel
    of one. ``coarse`` has that size with no threshold.
    """
    if kind == "fine":
        return compacted[:, None]
    parts = []
    for start in range(0, len(compacted), 4096):
        maps = np.sinh(compacted[start : start + 4096].astype("f4"))
        small = (
            to_image(maps * (maps > PIXEL_THRESHOLD))
            if kind == "image"
            else np.arcsinh(_shrink(maps))
        )
        parts.append(small.astype("f2"))
    return np.concatenate(parts)[:, None]


def to_image(selected_energy: np.ndarray) -> np.ndarray:
    """Grey levels from 0 to 1 for the (event, frequency, time) pixels that a search kept."""
    grey = np.log1p(_shrink(selected_energy))
    return grey / np.maximum(grey.max(axis=(1, 2), keepdims=True), 1e-9)


def _shrink(maps: np.ndarray) -> np.ndarray:
    rows, columns = (
        np.repeat(np.eye(size, dtype="f4"), IMAGE_SIZE, axis=0)
        .reshape(IMAGE_SIZE, size, size)
        .mean(axis=1)
        for size in maps.shape[1:]
    )
    return rows @ maps @ columns.T


def power(amplitudes: np.ndarray) -> np.ndarray:
    return amplitudes.real**2 + amplitudes.imag**2
