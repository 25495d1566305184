"""A folder of the CoRe database, with lifetimes measured as in the paper's section II.1."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

import h5py
import lal
import numpy as np
import pandas as pd

from gwmatter.errors import InputError, parsing, reading, require
from gwmatter.files.formats import Format, identify, unsupported
from gwmatter.files.tables import read_numbers, simplify
from gwmatter.progress import progress
from gwmatter.remnant.physics.conversions import lambdas_to_lambda_tilde, spins_to_chi_eff
from gwmatter.remnant.readers.mergers.table import known_equations, with_families

# Quasi-circular initial data keep a residual eccentricity of up to about 0.02.
ECCENTRIC = 0.03
TAPER_MS = 2.0
_RINGDOWN_MS = 1.5
_MAX_VALUES = 10**8
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_log = logging.getLogger(__name__)


def read_core(folder: Path) -> pd.DataFrame:
    """One row for each ``<simulation>/R*/metadata.txt`` binary, from its finest run."""
    simulations = sorted({path.parent.parent for path in folder.glob("**/R*/metadata.txt")})
    require(simulations, f"{folder}: has no <simulation>/R01/metadata.txt, so it is no CoRe folder")
    rows, faults = [], []
    for simulation in progress(simulations, "simulations"):
        try:
            rows.append(_read_simulation(simulation))
        except InputError as error:
            faults.append(error)
    if not rows:
        raise InputError(f"{folder}: none of its simulations can be used; the first is {faults[0]}")
    for fault in faults:
        _log.info("Left out %s", fault)
    frame = with_families(pd.DataFrame(rows))
    return frame.assign(max_mass=frame["eos"].map(simplify).map(known_equations()["max_mass"]))


def measure_lifetime(time_ms: np.ndarray, amplitude: np.ndarray) -> tuple[float, float]:
    """Bounds on the time from merger to collapse.

    A collapse silences the signal abruptly and for good. A dip between two modes recovers, and a
    remnant that settles fades slowly; neither counts.
    """
    merger = _merger_index(time_ms, amplitude)
    usable = time_ms <= time_ms[-1] - TAPER_MS
    loudest_later = np.maximum.accumulate(amplitude[::-1])[::-1]
    just_before = np.interp(time_ms - _RINGDOWN_MS, time_ms, loudest_later)
    silent = (loudest_later < 0.03 * amplitude[merger]) & (loudest_later < 0.2 * just_before)
    if (silent & usable).any():
        return (float(time_ms[np.argmax(silent)] - time_ms[merger]),) * 2
    return max(float(time_ms[-1] - TAPER_MS - time_ms[merger]), 0.0), np.inf


def _merger_index(time_ms: np.ndarray, amplitude: np.ndarray) -> int:
    """The peak before the amplitude first halves: the remnant may later be louder still, and the
    initial data's junk radiation may be too."""
    settled = np.where(time_ms > max(time_ms[0], 0) + 1.5, amplitude, 0)
    peak_so_far = np.maximum.accumulate(settled)
    fallen = (settled < 0.5 * peak_so_far) & (peak_so_far > 0.6 * settled.max())
    require(fallen.any(), "its waveform ends before the merger")
    return int(np.argmax(settled[: np.argmax(fallen)]))


def _read_simulation(simulation: Path) -> dict[str, object]:
    with reading(simulation):
        runs = {
            path.parent: _metadata(simulation / "metadata_main.txt") | _metadata(path)
            for path in sorted(simulation.glob("R*/metadata.txt"))
            if (path.parent / "data.h5").exists() or any(path.parent.glob("Rh_l2_m2_r*.txt"))
        }
        require(runs, "has no waveform")
        run = min(runs, key=lambda run: _numbers(runs[run], "grid_spacing_min") or [np.inf])
        about = runs[run]
        require(about.get("binary_type", "BNS").upper() == "BNS", "is not two neutron stars")
        require(max(_numbers(about, "id_eccentricity"), default=0) < ECCENTRIC, "is eccentric")
        require("id_eos" in about, "its metadata has no id_eos")
        masses = np.array([_first(about, f"id_mass_star{star}", 0.1, 5) for star in "AB"])
        # Some of the database's own id_Lambda are wrong, so each star's value is used.
        lambdas = np.array([_first(about, f"id_Lambdaell_star{star}", 1, 1e6) for star in "AB"])
        spins = np.array([_aligned_spin(about, f"id_spin_star{star}") for star in "AB"])
        waveform = _outermost_waveform(run)
        time_ms = waveform[:, 0] * sum(masses) * lal.MTSUN_SI * 1e3
        shortest, longest = measure_lifetime(time_ms, np.hypot(waveform[:, 1], waveform[:, 2]))
        return {
            "simulation": about.get("database_key", simulation.name),
            "reference": about.get("reference_bibkeys", simulation.name).split()[0],
            "eos": about["id_eos"],
            "evidence": "time",
            "total_mass": sum(masses),
            "mass_ratio": min(masses) / max(masses),
            "lambda_tilde": lambdas_to_lambda_tilde(masses[0], masses[1], lambdas[0], lambdas[1]),
            "chi_eff": spins_to_chi_eff(masses[0], masses[1], spins[0], spins[1]),
            "lifetime_min_ms": shortest,
            "lifetime_max_ms": longest,
        }


def _metadata(path: Path) -> dict[str, str]:
    text = path.read_text("utf-8-sig", errors="replace") if path.exists() else ""
    return dict(re.findall(r"(?m)^[ \t]*(\w+)[ \t]*=[ \t]*(\S.*?)\s*$", text))


def _numbers(about: dict[str, str], key: str) -> list[float]:
    """Vectors are written as ``0, 0, 0``, ``(0, 0, 0)`` or ``[0 0 0]``, and a value that was not
    measured as nothing or a word."""
    return [float(number) for number in re.findall(_NUMBER, about.get(key, "").partition("#")[0])]


def _first(about: dict[str, str], key: str, low: float, high: float) -> float:
    values = _numbers(about, key)
    require(values and low <= values[0] <= high, f"needs {key} between {low:g} and {high:g}")
    return values[0]


def _aligned_spin(about: dict[str, str], key: str) -> float:
    spin = _numbers(about, key)
    if spin == [0] or (not spin and about.get("id_type", "").lower() == "irrotational"):
        return 0
    require(len(spin) == 3 and abs(spin[2]) < 1, f"needs three dimensionless components in {key}")
    return spin[2]


def _outermost_waveform(run: Path) -> np.ndarray:
    """Rows of retarded time over total mass, and the real and imaginary (2, 2) mode."""
    if (path := run / "data.h5").exists():
        if (kind := identify(path)) is not Format.HDF5:
            raise InputError(f"{run.name}/{path.name} {unsupported(kind, 'the HDF5 file')}")
        with parsing(kind), h5py.File(path) as file:
            stored = file[f"rh_22/{_outermost(file.get('rh_22', ()))}"]
            require(stored.size <= _MAX_VALUES, "its waveform has over 100 million values")
            waveform = np.asarray(stored, float)
    else:
        waveform = read_numbers(run / _outermost(path.name for path in run.glob("Rh_l2_m2_r*")))
    require(
        waveform.ndim == 2 and min(waveform.shape) >= 3 and np.isfinite(waveform[:, :3]).all(),
        "its waveform is not rows of time and the real and imaginary strain, all finite",
    )
    return waveform


def _outermost(names: Iterable[str]) -> str:
    """The largest radius is ``rInf`` where the waveform was extrapolated."""
    radii = {n: float(m[1]) for n in names if (m := re.search(r"(?i)_r(\d+|inf)", n))}
    require(radii, "has no waveform named like Rh_l2_m2_r00400.txt")
    return max(radii, key=radii.__getitem__)
