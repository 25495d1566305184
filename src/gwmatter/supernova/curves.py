"""Noise curves, as amplitude spectral densities (ASDs) in strain per root hertz."""

from pathlib import Path

import numpy as np

from gwmatter.errors import reading, require
from gwmatter.files.tables import read_numbers
from gwmatter.supernova.axes import BAND

CURVES = {
    "O3": "aLIGO140MpcT1800545",
    "O4": "aLIGO175MpcT1800545",
    "ET": "EinsteinTelescopeP1600143",
    "CE": "CosmicExplorerP1600143",
}
_LOWEST_HZ = 10.0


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
        require(table.shape[1] == 2, "needs two columns, frequency and ASD")
        table = table[table[:, 1] > 0]
        frequency, level = table[np.argsort(table[:, 0])].T
        require(
            len(table) and frequency[0] <= 50 and frequency[-1] >= 1600,
            f"needs positive values from 50 to 1600 Hz, and is used from {BAND[0]:g} Hz",
        )
        # No detector's ASD comes near 1e-32, and no PSD is that large.
        asd = np.sqrt(level) if level.min() < 1e-32 else level
        require(1e-27 < asd.min() < 1e-17, "does not look like strain noise; check its units")
        return frequency, asd
