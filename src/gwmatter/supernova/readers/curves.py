"""Noise curves, as amplitude spectral densities (ASDs) in strain per root hertz."""

from itertools import combinations
from pathlib import Path

import numpy as np

from gwmatter.errors import reading, require
from gwmatter.files.tables import read_numbers
from gwmatter.supernova.physics.axes import BAND

CURVES = {
    "O3": "aLIGO140MpcT1800545",
    "O4": "aLIGO175MpcT1800545",
    "ET": "EinsteinTelescopeP1600143",
    "CE": "CosmicExplorerP1600143",
}
_LOWEST_HZ = 10.0
_MOST_COLUMNS = 24
# No detector's ASD comes near this, and no PSD stays above it.
_LARGEST_PSD = 1e-32


def noise_curve(curve: str, frequencies: np.ndarray) -> np.ndarray:
    """The ASD of a named curve, or of a file of frequency and ASD or PSD."""
    if curve.upper() in CURVES:
        known, asd = _named(CURVES[curve.upper()])
    else:
        require(
            Path(curve).is_file(),
            f"noise {curve} is neither a file nor one of {', '.join(CURVES)}",
        )
        known, asd = _read(Path(curve))
    return np.exp(np.interp(frequencies, known, np.log(asd)))


def _named(name: str) -> tuple[np.ndarray, np.ndarray]:
    import lal
    import lalsimulation

    psd = lal.CreateREAL8FrequencySeries(name, 0, 0, 1.0, lal.DimensionlessUnit, 2050)
    getattr(lalsimulation, f"SimNoisePSD{name}")(psd, _LOWEST_HZ)
    known = np.flatnonzero(psd.data.data > 0)
    return known, np.sqrt(psd.data.data[known])


def _read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    with reading(path):
        table = read_numbers(path)
        require(1 < table.shape[1] <= _MOST_COLUMNS, "needs two columns, frequency and ASD")
        if table.shape[1] > 2:
            table = table[:, [0, 1 + _total(table[:, 1:].T)]]
        table = table[table[:, 1] > 0]
        frequency, level = table[np.argsort(table[:, 0])].T
        require(
            len(table) and frequency[0] <= 50 and frequency[-1] >= 1600,
            f"needs positive values from 50 to 1600 Hz, and is used from {BAND[0]:g} Hz",
        )
        asd = np.sqrt(level) if level.min() < _LARGEST_PSD else level
        require(1e-27 < asd.min() < 1e-17, "does not look like strain noise; check its units")
        return frequency, asd


def _total(curves: np.ndarray) -> int:
    """Which of (curve, frequency) levels is the total of the others.

    The powers of noise sources add, as in KAGRA's files, which also list a limit that is no part
    of the sum. ET-D's file has two interferometers, whose inverse powers add, so its total is the
    lowest curve.
    """
    curves = curves[:, :: 1 + curves.shape[1] // 2000]
    powers = np.abs(curves) if np.median(curves.max(axis=0)) < _LARGEST_PSD else curves**2
    powers = np.maximum(powers, 1e-200)
    misfits = np.full(len(powers), np.inf)
    for k, power in enumerate(powers):
        fractions = np.delete(powers, k, axis=0) / power
        totals = [(1 / fractions).sum(axis=0)] * (len(fractions) > 1) + [
            fractions[list(parts)].sum(axis=0)
            for count in range(max(2, len(fractions) - 2), len(fractions) + 1)
            for parts in combinations(range(len(fractions)), count)
        ]
        for total in totals:
            misfits[k] = min(misfits[k], np.quantile(np.abs(total - 1), 0.99))
    require(
        misfits.min() < 0.05,
        f"has {len(curves)} curves, and none is the total of the others; save the frequency and "
        "the one ASD in a file of their own",
    )
    return int(misfits.argmin())
