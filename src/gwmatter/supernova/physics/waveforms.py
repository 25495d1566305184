"""Phenomenological supernova signals: randomly driven oscillators that follow a rising ridge.

Both families give (event, time) h+ of an axisymmetric source seen from its equator at 10 kpc.
Nothing but the slope depends on the equation of state.
"""

import numpy as np
from scipy import fft

from gwmatter.supernova.physics.axes import RATE, TIMES, crossing, ramp, ridge

# Sets the fraction of detections at 5 and 10 kpc to that of the paper's Table 4.
RMS_STRAIN = 1.35e-22
LOUDNESS_SCATTER = 0.15
START_HZ = (250.0, 400.0)
LINE_HALF_WIDTH_HZ = 9.0
BROAD_WIDTH_HZ = 150.0
BROAD_FRACTION = 0.2
PLAIN_FRACTION_OF_WIDE = 0.35
_OFFSETS_HZ = np.arange(-512, 512, dtype="f4")
_TIMES = TIMES.astype("f4")


def envelope(times: np.ndarray) -> np.ndarray:
    """The plain family's amplitude."""
    return ramp(times, 0.07, 0.13) * ramp(times, 0.62, 0.5)


def plain(slopes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A straight, narrow ridge with broadband power around it."""
    count = len(slopes)
    frequency = ridge(TIMES, rng.uniform(*START_HZ, (count, 1)), slopes[:, None])
    shape = (1 - BROAD_FRACTION) * line(LINE_HALF_WIDTH_HZ) + BROAD_FRACTION * bump(BROAD_WIDTH_HZ)
    return loudness(count, rng) * envelope(_TIMES) * _oscillator(frequency, shape, rng)


def wide(slopes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Plain signals mixed with ones as untidy as simulations are."""
    is_plain = rng.random(len(slopes)) < PLAIN_FRACTION_OF_WIDE
    signals = np.empty((len(slopes), RATE), "f4")
    signals[is_plain] = plain(slopes[is_plain], rng)
    signals[~is_plain] = _untidy(slopes[~is_plain], rng)
    return signals


FAMILIES = {"plain": plain, "wide": wide}


def _untidy(slopes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    def between(low: float, high: float) -> np.ndarray:
        return rng.uniform(low, high, (len(slopes), 1)).astype("f4")

    def part(
        frequency: np.ndarray, shape: np.ndarray, onset: np.ndarray, growth: np.ndarray
    ) -> np.ndarray:
        """A component of about unit power that swells and fades, leaving gaps."""
        flicker = between(0, 0.7) * drive(bump(between(3, 9)), len(slopes), rng).real
        amplitude = ramp(_TIMES, onset - 0.04, onset + 0.04) * ramp(_TIMES, 0.72, 0.62)
        amplitude *= np.exp(flicker + growth * (_TIMES - 0.3))
        amplitude /= np.sqrt(2 * np.mean(amplitude**2, axis=1, keepdims=True))
        return amplitude * _oscillator(frequency, shape, rng)

    meeting, gap = between(0.33, 0.6), between(-60, 220).clip(0)
    frequency = ridge(TIMES, between(190, 430), slopes[:, None], between(-15, 90))
    frequency += crossing(TIMES, meeting, gap)

    onset, level = between(0.05, 0.18), np.ones(RATE)
    narrow, growth = line(between(6, 30)), between(-3, 4)
    # Near the crossing both branches ring, and the ridge is whichever is louder.
    other_branch = frequency + gap * np.sign(meeting - _TIMES)
    overlap = np.exp(-np.abs(_TIMES - meeting) / between(0.01, 0.12)) * (gap > 0)
    signal = (
        part(frequency, narrow, onset, growth)
        + overlap * part(other_branch, narrow, onset, growth)
        + between(0.2, 1.5) * part(frequency, bump(between(40, 150)), onset, between(-7, 1))
        + between(0, 1.0)
        * part(
            frequency + between(130, 550),
            bump(between(30, 300)),
            between(0.1, 0.5),
            between(-2, 5),
        )
        + between(-0.3, 0.7).clip(0)
        * part(between(70, 230) * level, bump(between(20, 90)), between(0.02, 0.2), between(-9, 3))
    )
    # Prompt convection just after the bounce, and now and then a later outburst.
    for time, size in (
        (between(0.01, 0.035), between(-1, 3) ** 2),
        (between(0.1, 0.6), between(-6, 2)),
    ):
        burst = _oscillator(between(100, 500) * level, bump(between(60, 350)), rng)
        signal += (
            size.clip(0) * np.exp(-0.5 * ((_TIMES - time) / between(0.005, 0.018)) ** 2) * burst
        )
    return 0.65 * loudness(len(slopes), rng) * signal


def loudness(count: int, rng: np.random.Generator) -> np.ndarray:
    return RMS_STRAIN * rng.lognormal(0, LOUDNESS_SCATTER, (count, 1)).astype("f4")


def line(half_width_hz: np.ndarray | float) -> np.ndarray:
    """The spectrum of a damped oscillator, about its own frequency."""
    shape = 1 / (1 + (_OFFSETS_HZ / half_width_hz) ** 2)
    return shape / shape.sum(axis=-1, keepdims=True)


def bump(width_hz: np.ndarray | float) -> np.ndarray:
    shape = np.exp(-0.5 * np.minimum((_OFFSETS_HZ / width_hz) ** 2, 60))
    return shape / shape.sum(axis=-1, keepdims=True)


def drive(
    shape: np.ndarray, count: int, rng: np.random.Generator, samples: int = RATE
) -> np.ndarray:
    """(event, time) complex Gaussian noise with that spectrum; each part has unit variance."""
    seconds = samples // RATE
    bins = np.arange(seconds * len(_OFFSETS_HZ)) + seconds * int(_OFFSETS_HZ[0])
    kicks = rng.standard_normal((count, 2 * len(bins)), "f4").view("c8")
    spectrum = np.zeros((count, samples), "c8")
    spectrum[:, bins] = kicks * np.sqrt(shape.repeat(seconds, axis=-1) / seconds)
    return fft.ifft(spectrum, norm="forward", overwrite_x=True)


def _oscillator(frequency: np.ndarray, shape: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Unit-variance noise with that spectrum about an (event, time) frequency."""
    phase = (2 * np.pi / RATE * np.cumsum(frequency, axis=1)).astype("f4")
    kicks = drive(shape, len(frequency), rng)
    # Anything nearer the Nyquist frequency would fold back into the band.
    audible = ramp(frequency.astype("f4"), 1900, 1700)
    return audible * (kicks.real * np.cos(phase) - kicks.imag * np.sin(phase))
