"""A merger of black holes near the bounce, which only its chirp tells from a burst."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import lal
import lalsimulation
import numpy as np
from scipy import fft, ndimage

from gwmatter.supernova.conditioning.pieces import Piece
from gwmatter.supernova.physics.axes import FREQUENCIES, RATE, ramp
from gwmatter.supernova.physics.detectors import light_seconds
from gwmatter.supernova.search.transients import OPENING_SECONDS

# The strain that is filtered, and the times at which a merger would reach the map.
_START, _SECONDS, _MERGES_SECONDS = -3, 6, (-0.25, 2.2)
_BAND_HZ = (35, 512)
_FREQUENCIES = np.arange(2 * _BAND_HZ[1] * _SECONDS) / _SECONDS
_CHIRP_MASSES = (5, 90)
# Noise passes the first SNR about once in 10,000 searches. A glitch fails the second, which every
# detector but the least sensitive must reach.
_NETWORK_SNR, _SINGLE_SNR = 7.3, 3.5
# The energy that the template may leave around the merger, as a part of what it takes. An opening
# burst can be half like a merger, and a merger just then is very unlikely.
_LEFT, _LEFT_AT_BOUNCE = 0.8, 0.3
_NEAR_SECONDS = 0.06


@dataclass
class Merger:
    """Its ``time`` in seconds after the bounce, and the ``rest`` of the whitened strain."""

    time: float
    snr: float
    rest: Piece


def find_merger(whole: Piece, detectors: Sequence[str], bounce: float) -> Merger | None:
    """By a matched filter, with equal masses and no spin."""
    samples = round((bounce + _START - whole.start) * RATE) + np.arange(_SECONDS * RATE)
    known = (samples >= 0) & (samples < whole.whitened.shape[1])
    strain = whole.whitened.take(samples, axis=1, mode="clip") * known
    bank = _bank()
    gains = np.array(
        [np.interp(_FREQUENCIES[: bank.shape[1]], FREQUENCIES, own) for own in whole.gains]
    )
    templates = bank[:, None] * (gains / gains.max()).astype("f4")
    templates /= np.linalg.norm(templates, axis=-1, keepdims=True)
    spectra = fft.rfft(strain)[:, : bank.shape[1]] / np.float32(np.sqrt(strain.shape[1] / 2))
    # (template, detector, time) complex SNRs
    matches = fft.ifft(spectra * templates.conj(), len(_FREQUENCIES), norm="forward")
    times = _START + np.arange(len(_FREQUENCIES)) * _SECONDS / len(_FREQUENCIES)
    inside = np.flatnonzero(np.digitize(times, _MERGES_SECONDS) == 1)
    squared = np.abs(matches[..., inside]) ** 2

    longest = max(light_seconds(a, b) for a in detectors for b in detectors)
    reach = int(np.ceil(longest / 2 / (times[1] - times[0])))
    nearby = ndimage.maximum_filter1d(squared, 2 * reach + 1)
    network = nearby.sum(axis=1) * ((nearby > _SINGLE_SNR**2).sum(axis=1) >= min(len(detectors), 2))
    best, middle = np.unravel_index(network.argmax(), network.shape)
    if network[best, middle] < _NETWORK_SNR**2:
        return None

    first = max(middle - reach, 0)
    peaks = inside[first + squared[best, :, first : middle + reach + 1].argmax(axis=1)]
    delays = np.exp(-2j * np.pi * np.outer(times[peaks] - _START, _FREQUENCIES[: bank.shape[1]]))
    fitted = matches[best, np.arange(len(peaks)), peaks][:, None] * templates[best] * delays
    waves = fft.irfft(fitted, strain.shape[1]) * np.sqrt(strain.shape[1] / 2)
    time = float(times[inside[middle]])
    allowed = _LEFT_AT_BOUNCE if OPENING_SECONDS[0] < time < OPENING_SECONDS[1] else _LEFT
    if _excess_near(strain - waves, time) > allowed * network[best, middle]:
        return None
    rest = whole.whitened.copy()
    rest[:, samples[known]] -= waves[:, known].astype("f4")
    return Merger(time, float(np.sqrt(network[best, middle])), replace(whole, whitened=rest))


def _excess_near(strain: np.ndarray, time: float) -> float:
    """The squared SNR above the noise's, in the templates' band."""
    first, last = (round((time + side * _NEAR_SECONDS - _START) * RATE) for side in (-1, 1))
    spectra = fft.rfft(strain[:, first:last], norm="ortho")
    in_band = np.digitize(fft.rfftfreq(last - first, 1 / RATE), _BAND_HZ) == 1
    return float(2 * np.sum(np.abs(spectra[:, in_band]) ** 2 - 1))


@cache
def _bank() -> np.ndarray:
    """(template, frequency) waveforms that peak at time zero."""
    frequencies = _FREQUENCIES[: len(_FREQUENCIES) // 2]
    chirp_mass, bank = float(_CHIRP_MASSES[0]), []
    while chirp_mass < _CHIRP_MASSES[1]:
        mass = 2**0.2 * chirp_mass * lal.MSUN_SI
        wave = lalsimulation.SimIMRPhenomDGenerateFD(
            0,
            0,
            1 / _SECONDS,
            mass,
            mass,
            0,
            0,
            _BAND_HZ[0],
            _BAND_HZ[1],
            1,
            None,
            lalsimulation.NoNRT_V,
        )
        bank.append(
            wave.data.data[: len(frequencies)] * ramp(frequencies, _BAND_HZ[0], _BAND_HZ[0] + 10)
        )
        # Lighter binaries have more cycles in the band, and need closer templates.
        chirp_mass *= 1 + min(0.0008 * chirp_mass ** (5 / 3), 0.08)
    return np.array(bank, "c8")
