"""Likelihood maps: the coherent energy of whitened detectors in time-frequency pixels."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from gwmatter.supernova.physics.axes import (
    BOUNCE_SAMPLE,
    FREQUENCIES,
    HOP,
    IMAGE_SIZE,
    MAP_FREQUENCIES,
    MAP_ROWS,
    MAP_TIMES,
    RATE,
    WINDOW,
)
from gwmatter.supernova.physics.detectors import Response

# The energy that noise exceeds in one pixel of a hundred.
PIXEL_THRESHOLD = np.log(100)
# No delay across the Earth is longer than this many samples.
MARGIN = 96
# What one unit of a pixel's excess adds to the squared SNR, given how the pixels overlap.
ENERGY_PER_PIXEL = 2 * HOP / WINDOW
_FIRST_SAMPLE = BOUNCE_SAMPLE + round(MAP_TIMES[0] * RATE) - WINDOW // 2
_TAPER = np.hanning(WINDOW + 1)[:-1].astype("f4")
_TAPER /= np.linalg.norm(_TAPER)


def pixels(
    whitened: np.ndarray,
    delays: np.ndarray,
    first: int = _FIRST_SAMPLE,
    columns: int = len(MAP_TIMES),
) -> np.ndarray:
    """(event, detector, time, frequency) complex amplitudes at the Earth's centre's time.

    Noise has unit variance in each. The first column's window opens at sample ``first``.
    """
    shifts = np.rint(delays * RATE).astype(int)
    events, detectors = np.indices(shifts.shape)
    length = (columns - 1) * HOP + WINDOW
    aligned = sliding_window_view(whitened, length, axis=-1)[events, detectors, first + shifts]
    frames = sliding_window_view(aligned, WINDOW, axis=-1)[:, :, ::HOP]
    leftover = np.exp(2j * np.pi * (delays - shifts / RATE)[..., None] * MAP_FREQUENCIES)
    return fft.rfft(frames * _TAPER)[..., MAP_ROWS] * leftover[:, :, None].astype("c8")


def likelihood_map(
    amplitudes: np.ndarray, gains: np.ndarray, response: Response | None
) -> np.ndarray:
    """(event, frequency, time) energy, in which noise has a mean and a variance of one.

    Each pixel holds the statistic that best finds a weak signal of either polarisation, given the
    detectors' (detector, frequency) whitening ``gains``. With no sky position the detectors'
    phases are unknown, and their energies add.
    """
    near = np.abs(FREQUENCIES - MAP_FREQUENCIES[:, None]) < RATE / WINDOW
    sensitivity = np.sqrt((gains / gains.max()) ** 2 @ near.T).astype("f4")
    if response is None:
        shares = sensitivity**2
        energy = (_power(amplitudes) * shares[:, None]).sum(axis=1)
        mean, variance = shares.sum(axis=0), (shares**2).sum(axis=0)
    else:
        # (event, polarisation, detector, frequency)
        weights = response.patterns.transpose(0, 2, 1).astype("f4")[..., None] * sensitivity
        energy = sum(_power((amplitudes * weights[:, p, :, None]).sum(axis=1)) for p in (0, 1))
        overlaps = np.einsum("epdf,eqdf->epqf", weights, weights)
        mean = np.einsum("eppf->ef", overlaps)[:, None]
        variance = (overlaps**2).sum(axis=(1, 2))[:, None]
    return (1 + (energy - mean) / np.sqrt(variance)).transpose(0, 2, 1)


def map_of(whitened: np.ndarray, gains: np.ndarray, response: Response | None) -> np.ndarray:
    """The likelihood maps of (event, detector, time) events, one second each."""
    delays = np.zeros(whitened.shape[:2]) if response is None else response.delays
    return likelihood_map(pixels(whitened, delays), gains, response)


def compact(maps: np.ndarray) -> np.ndarray:
    """Half-precision logarithms, which is how maps are cached and how ``fine`` ones are learnt."""
    return np.arcsinh(maps).astype("f2")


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


def _power(amplitudes: np.ndarray) -> np.ndarray:
    return amplitudes.real**2 + amplitudes.imag**2
