"""Whitening to unit variance, so that a signal's squared SNR is its sum of squares."""

import numpy as np
from scipy import fft, signal

from gwmatter.supernova.axes import BAND, FREQUENCIES, RATE, ramp

# The filter is two seconds long, and spoils this much at each end.
EDGE_SECONDS = 1


def estimate_asd(strain: np.ndarray) -> np.ndarray:
    """Welch's estimate on ``FREQUENCIES``; its median ignores glitches and the signal itself."""
    _, psd = signal.welch(strain, RATE, nperseg=RATE, average="median")
    return np.sqrt(psd)


def gain(asd: np.ndarray, frequencies: np.ndarray = FREQUENCIES) -> np.ndarray:
    """What whitening multiplies each frequency by."""
    low, high = BAND
    passed = ramp(frequencies, low - 4, low + 4) * ramp(frequencies, high + 20, high - 20)
    return np.divide(
        np.sqrt(2 / RATE) * passed, asd, out=np.zeros_like(asd), where=passed * asd > 0
    )


def whiten(strain: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The whitened series, less ``EDGE_SECONDS`` at each end, and the gain that was applied."""
    half = EDGE_SECONDS * RATE
    fine = fft.rfftfreq(2 * half, 1 / RATE)
    transfer = gain(np.interp(fine, FREQUENCIES, estimate_asd(strain)), fine)
    taps = np.roll(fft.irfft(transfer), half) * signal.get_window("hann", 2 * half)
    whitened = signal.oaconvolve(strain - strain.mean(), taps, "valid")[1:]
    return whitened.astype("f4"), np.abs(fft.rfft(taps))[:: 2 * EDGE_SECONDS]


def network_snr(whitened_spectra: np.ndarray) -> np.ndarray:
    """(event,) from (event, detector, frequency) spectra of one second each."""
    return np.sqrt(
        2 / RATE * (whitened_spectra.real**2 + whitened_spectra.imag**2).sum(axis=(1, 2))
    )
