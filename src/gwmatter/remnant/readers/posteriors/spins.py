"""chi_eff, from whichever spins a file has."""

import numpy as np

from gwmatter.errors import require
from gwmatter.remnant.physics import conversions
from gwmatter.remnant.physics.outcomes import SMALL_SPIN
from gwmatter.remnant.readers.posteriors.columns import Columns, Values, checked

_ROUNDING = 1e-6


def chi_eff(columns: Columns, mass_1: np.ndarray, mass_2: np.ndarray) -> np.ndarray | None:
    values = columns.values
    if "chi_eff" in values:
        return _spin(values, "chi_eff")
    spin_1, spin_2 = (_aligned_spin(values, star) for star in "12")
    if spin_1 is not None and spin_2 is not None:
        return conversions.spins_to_chi_eff(mass_1, mass_2, spin_1, spin_2)
    columns.require_understood("spin")
    for name in ("a_1", "a_2", "spin_1z", "spin_2z"):
        require(
            name not in values or np.abs(_spin(values, name)).max() <= SMALL_SPIN,
            f"{name} exceeds {SMALL_SPIN}, but the two stars' aligned spins are not given; add "
            "them or their tilts, name them with `columns={'spin_1z': 'THEIRS'}`, "
            "or give `chi_eff`",
        )
    columns.notes.append("No aligned spins are given, so chi_eff is taken as zero.")
    return None


def _aligned_spin(values: Values, star: str) -> np.ndarray | None:
    size = f"a_{star}"
    if f"spin_{star}z" in values:
        return _spin(values, f"spin_{star}z")
    if size not in values:
        return None
    if f"cos_tilt_{star}" in values:
        return _spin(values, size) * _spin(values, f"cos_tilt_{star}")
    if f"tilt_{star}" in values:
        return _spin(values, size) * np.cos(checked(values, f"tilt_{star}", 0, 3.1416))
    # Magnitudes are never negative, so these are the spins of an aligned run.
    is_signed = any((values[name] < 0).any() for name in ("a_1", "a_2") if name in values)
    return _spin(values, size) if is_signed else None


def _spin(values: Values, name: str) -> np.ndarray:
    return checked(values, name, -1, 1, _ROUNDING)
