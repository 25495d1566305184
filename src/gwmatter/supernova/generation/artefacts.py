"""Glitches to put into whitened noise: generated ones, and real ones from a file."""

from pathlib import Path

import numpy as np
from scipy import fft, signal, stats

from gwmatter.errors import parsing, reading, require
from gwmatter.supernova.physics.axes import LONG, RATE

_SNRS = (6, 200)
_MOST_BYTES = 2**30


def read_glitches(path: Path) -> np.ndarray:
    """(glitch, time) strain from the array ``whitened`` of an npz file.

    Each is whitened once more, since the lines that are left in it are not those of the noise that
    it will stand in for.
    """
    with reading(path):
        require(path.stat().st_size <= _MOST_BYTES, "is over 1 GiB; keep fewer glitches")
        with parsing("an npz file"), np.load(path) as stored:
            series = np.asarray(stored.get("whitened", []), float)
        require(
            series.ndim == 2
            and len(series)
            and series.shape[1] >= 4 * RATE
            and np.isfinite(series).all(),
            "needs an array called whitened, with a row for each glitch: 4 s or more at 4,096 Hz, "
            "with the glitch in the middle",
        )
        frequencies, psd = signal.welch(series, RATE, nperseg=RATE // 8, average="median")
        require(psd.all(), "has a glitch with no noise around it")
    fine = fft.rfftfreq(series.shape[1], 1 / RATE)
    gains = [np.interp(fine, frequencies, np.sqrt(2 / RATE / own)) for own in psd]
    series = fft.irfft(fft.rfft(series) * gains, series.shape[1])
    # A spectrum from four seconds is rough, and dividing by it leaves the noise a little loud.
    return (series / stats.median_abs_deviation(series, 1, scale="normal")[:, None]).astype("f4")


def add_glitch(whitened: np.ndarray, real: np.ndarray | None, rng: np.random.Generator) -> None:
    """Put one glitch somewhere in the map of (time,) noise. Half are ``real``, if there are any,
    and those bring their own noise."""
    time = rng.uniform(0, LONG.map_times[-1])
    if real is not None and rng.random() < 0.5:
        first = real.shape[1] // 2 - LONG.bounce_sample - round(time * RATE)
        whitened[:] = real[rng.integers(len(real)), first : first + LONG.samples]
        return
    hertz, cycles, snr = np.exp(rng.uniform(*np.log([(40, 0.5, _SNRS[0]), (500, 8, _SNRS[1])])))
    phase = (LONG.times - time) * hertz
    wave = np.exp(-np.minimum((2 * phase / cycles) ** 2, 60)) * np.cos(
        2 * np.pi * (phase + rng.random())
    )
    whitened += snr * wave / np.linalg.norm(wave)
