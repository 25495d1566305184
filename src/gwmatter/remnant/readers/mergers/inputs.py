"""The masses, tidal deformabilities and spins in a table of simulated mergers."""

import logging
import re

import numpy as np
import pandas as pd

from gwmatter.errors import require
from gwmatter.files.tables import Table, name_lookup, simplify
from gwmatter.remnant.physics.collapse import lambda_tilde_to_radius
from gwmatter.remnant.physics.conversions import lambdas_to_lambda_tilde, spins_to_chi_eff

_SPIN_LIKE = r"spin|χ|chi(?!rp|ral)|tilt|^(ir|co)?rot|^(omega|[afjps])[12ab][xyz]?$|^[as]z?$"
_TIDAL_LIKE = r"lam|λ|tid|kappa|love|deform|^(k2|l[12abt]?$)"
_GRAVITY = name_lookup(
    {"full": ("GR", "full GR", "BSSN", "Z4c", "CCZ4"), "approximate": ("CFC", "conformally flat")}
)
_log = logging.getLogger(__name__)


def read_inputs(table: Table, unknown: list[str], spin: bool = True) -> pd.DataFrame:
    """``unknown`` names the file's columns that were not understood."""
    if "mass_1" in table and "mass_2" in table:
        mass_1, mass_2 = _column(table, "mass_1", 0.1, 5), _column(table, "mass_2", 0.1, 5)
        total, ratio = mass_1 + mass_2, mass_2 / mass_1
    else:
        total, ratio = _column(table, "total_mass", 0.2, 10), _column(table, "mass_ratio", 0.05, 20)
    frame = pd.DataFrame({"total_mass": total, "mass_ratio": np.minimum(ratio, 1 / ratio)})
    frame["lambda_tilde"] = lambda_tilde = _lambda_tilde(table, unknown)
    radius = lambda_tilde_to_radius(total, ratio, lambda_tilde)
    require(
        8 < np.median(radius) < 18,
        f"its lambda_tilde is typically {np.median(lambda_tilde):.3g}, which no neutron stars "
        "of those masses have; give the dimensionless deformability, not a radius or a logarithm",
    )
    frame["chi_eff"] = _chi_eff(table, unknown) if spin else 0.0
    if "max_mass" in table:
        frame["max_mass"] = limit = table.numbers("max_mass")
        table.check("max_mass", ~((limit < 1) | (limit > 5)), "it must lie between 1 and 5")
    if "gravity" in table:
        frame["gravity"] = [_GRAVITY(cell) for cell in table.text("gravity")]
        table.check("gravity", frame["gravity"].notna().to_numpy(), "it is full or approximate")
    return frame


def _lambda_tilde(table: Table, unknown: list[str]) -> np.ndarray:
    if "lambda_tilde" not in table:
        if "lambda_1" in table or "lambda_2" in table:
            return lambdas_to_lambda_tilde(*_each_star(table, "lambda_1", "lambda_2", 0, 1e6))
        unclear = _resembling(_TIDAL_LIKE, unknown)
        require(
            not unclear,
            f"has no lambda_tilde column, and {', '.join(unclear)} is not understood; name "
            "lambda_tilde, or lambda_1 and lambda_2, with dataset.columns",
        )
    return _column(table, "lambda_tilde", 0, 1e6)


def _chi_eff(table: Table, unknown: list[str]) -> np.ndarray:
    if "chi_eff" in table:
        return _column(table, "chi_eff", -1, 1)
    if "spin_1z" in table or "spin_2z" in table:
        return spins_to_chi_eff(*_each_star(table, "spin_1z", "spin_2z", -1, 1))
    unclear = _resembling(_SPIN_LIKE, unknown)
    require(
        not unclear,
        f"its column {', '.join(unclear)} may be a spin, but is not understood; name chi_eff, or "
        "spin_1z and spin_2z, with dataset.columns, or pass it over with "
        f"'dataset.columns={{{','.join(f'{simplify(name)}:ignore' for name in unclear)}}}'",
    )
    unread = f" Not read: {', '.join(unknown)}." if unknown else ""
    _log.info("The table has no spin column, so every chi_eff is taken as zero.%s", unread)
    return np.zeros(len(table.places))


def _each_star(
    table: Table, first: str, second: str, low: float, high: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Both masses and both values. A mass ratio would not say which star is the first."""
    require(
        "mass_1" in table and "mass_2" in table,
        f"needs mass_1 and mass_2 beside {first} and {second}, to tell which star is which",
    )
    values = _column(table, first, low, high), _column(table, second, low, high)
    return table.numbers("mass_1"), table.numbers("mass_2"), *values


def _resembling(pattern: str, names: list[str]) -> list[str]:
    unit = r"(?<=.)[(\[][^)\]]*[)\]]$"
    return [name for name in names if re.search(pattern, simplify(re.sub(unit, "", name)))]


def _column(table: Table, name: str, low: float, high: float) -> np.ndarray:
    require(name in table, f"has no {name} column; add it, or name it with dataset.columns")
    values = table.numbers(name)
    table.check(
        name, (low <= values) & (values <= high), f"it must lie between {low:g} and {high:g}"
    )
    return values
