"""A folder of the CoRe database, with lifetimes measured as in the paper's section II.1."""

import logging
import re
from pathlib import Path
from typing import Any

import h5py
import lal
import numpy as np
import pandas as pd

from gwmatter.errors import InputError, reading, require
from gwmatter.files.tables import read_numbers, simplify
from gwmatter.learn.cores import progress
from gwmatter.remnant.conversions import lambdas_to_lambda_tilde, spins_to_chi_eff
from gwmatter.remnant.merger_table import known_equations, with_families

# Quasi-circular initial data keep a residual eccentricity of up to about 0.02.
ECCENTRIC = 0.03
TAPER_MS = 2.0
_RINGDOWN_MS = 1.5
_log = logging.getLogger(__name__)


def read_core(folder: Path) -> pd.DataFrame:
    """One row for each ``<simulation>/R*/metadata.txt`` binary, from its finest run."""
    simulations = sorted({path.parent.parent for path in folder.glob("**/R*/metadata.txt")})
    require(simulations, f"{folder}: has no <simulation>/R01/metadata.txt, so it is no CoRe folder")
    rows = []
    for simulation in progress(simulations, "simulations"):
        try:
            rows.append(_read_simulation(simulation))
        except InputError as error:
            _log.info("Left out %s", error)
    require(rows, f"{folder}: none of its {len(simulations)} simulations can be used")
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


def _read_simulation(simulation: Path) -> dict[str, Any]:
    with reading(simulation):
        runs = {
            path.parent: _metadata(simulation / "metadata_main.txt") | _metadata(path)
            for path in sorted(simulation.glob("R*/metadata.txt"))
            if (path.parent / "data.h5").exists() or any(path.parent.glob("Rh_l2_m2_r*.txt"))
        }
        require(runs, "has no waveform")
        run = min(runs, key=lambda run: float(runs[run].get("grid_spacing_min", "inf")))
        about = runs[run]

        def numbers(key: str) -> np.ndarray:
            require(key in about, f"its metadata has no {key}")
            return np.array(about[key].replace(",", " ").split(), float)

        require(about.get("binary_type", "BNS").upper() == "BNS", "is not two neutron stars")
        require(float(about.get("id_eccentricity", 0)) < ECCENTRIC, "is eccentric")
        masses = [numbers(f"id_mass_star{star}")[0] for star in "AB"]
        # Some of the database's own id_Lambda are wrong, so each star's value is used.
        lambdas = [numbers(f"id_Lambdaell_star{star}")[0] for star in "AB"]
        spins = [numbers(f"id_spin_star{star}")[-1] for star in "AB"]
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
    text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
    return dict(re.findall(r"(?m)^(\w+)[ \t]*=[ \t]*(\S.*?)\s*$", text))


def _outermost_waveform(run: Path) -> np.ndarray:
    """Rows of retarded time over total mass, and the real and imaginary (2, 2) mode."""

    def radius(name: object) -> float:
        return float(Path(str(name)).name.removesuffix(".txt").rpartition("_r")[2])

    if not (run / "data.h5").exists():
        return read_numbers(max(run.glob("Rh_l2_m2_r*.txt"), key=radius))
    with h5py.File(run / "data.h5") as file:
        return file["rh_22"][max((n for n in file["rh_22"] if "_r" in n), key=radius)][:]
