"""Whitening to unit variance, so that a signal's squared SNR is its sum of squares."""

from collections.abc import Sequence

import numpy as np
from scipy import fft, signal

from gwmatter.supernova.conditioning.inpainting import inpaint
from gwmatter.supernova.physics.axes import BAND, FREQUENCIES, RATE, Grid, ramp

# The filter is two seconds long, and spoils this much at each end.
EDGE_SECONDS = 1
# A high-pass filter rings far beyond a gate's ends, below these frequencies and below any map.
_ABOVE_RINGING_HZ = (45, 65)


def estimate_asd(strain: np.ndarray, holes: Sequence[slice] = ()) -> np.ndarray:
    """Welch's estimate on ``FREQUENCIES``, from the seconds that touch no hole. Its median ignores
    glitches and the signal itself."""
    known = strain.copy()
    for hole in holes:
        known[hole] = np.nan
    seconds = np.lib.stride_tricks.sliding_window_view(known, RATE)[:: RATE // 2]
    whole = seconds[np.isfinite(seconds).all(axis=1)].ravel()
    _, psd = signal.welch(whole, RATE, nperseg=RATE, noverlap=0, average="median")
    return np.sqrt(psd)


def gain(asd: np.ndarray, frequencies: np.ndarray = FREQUENCIES) -> np.ndarray:
    """What whitening multiplies each frequency by."""
    low, high = BAND
    passed = ramp(frequencies, low - 4, low + 4) * ramp(frequencies, high + 20, high - 20)
    return np.divide(
        np.sqrt(2 / RATE) * passed, asd, out=np.zeros_like(asd), where=passed * asd > 0
    )


def whiten(strain: np.ndarray, holes: Sequence[slice] = ()) -> tuple[np.ndarray, np.ndarray]:
    """The whitened series, less ``EDGE_SECONDS`` at each end, and the gain that was applied.

    The samples in ``holes`` have no effect on either.
    """
    half = EDGE_SECONDS * RATE
    fine = fft.rfftfreq(2 * half, 1 / RATE)
    transfer = gain(np.interp(fine, FREQUENCIES, estimate_asd(strain, holes)), fine)
    if holes:
        transfer *= ramp(fine, *_ABOVE_RINGING_HZ)
    taps = np.roll(fft.irfft(transfer), half) * signal.get_window("hann", 2 * half)
    centred = strain - np.delete(strain, np.r_[0:0, *holes]).mean()
    mended = inpaint(centred, holes, taps) if holes else centred
    whitened = signal.oaconvolve(mended, taps, "valid")[1:]
    return whitened.astype("f4"), np.abs(fft.rfft(taps))[:: 2 * EDGE_SECONDS]


def network_snr(whitened_spectra: np.ndarray) -> np.ndarray:
    """(event,) from (event, detector, frequency) spectra."""
    samples = 2 * (whitened_spectra.shape[-1] - 1)
    return np.sqrt(
        2 / samples * (whitened_spectra.real**2 + whitened_spectra.imag**2).sum(axis=(1, 2))
    )


def on_grid(gains: np.ndarray, grid: Grid) -> np.ndarray:
    """(detector, frequency) gains, at the frequencies of an event's spectrum."""
    return np.array([np.interp(grid.frequencies, FREQUENCIES, own) for own in gains])
