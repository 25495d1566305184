"""From the columns of one equation of state's table to its stars, checked against physics."""

import re
from typing import NamedTuple

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.files.tables import name_lookup, simplify
from gwmatter.remnant.physics.stars import Stars

_QUANTITY = name_lookup(
    {
        "mass": ("m", "masses", "masses_EOS", "Mg", "M_grav", "grav_mass", "gravitational_mass"),
        "radius": ("r", "radii", "radii_EOS"),
        "lambda": ("lambdas", "Lambda_EOS", "Lambdas_EOS", "deformability", "tidal_deformability"),
        "log_lambda": ("ln_lambda", "log10_lambda", "lg_lambda"),
        "k2": ("love_number", "love_number_k2"),
        "compactness": ("c",),
        # Of the size of a mass, and so never to be taken for one.
        "other": ("Mb", "M_bar", "M_baryon", "baryon_mass", "baryonic_mass", "rest_mass"),
    }
)
_SUN_KM, _SUN_KG = 1.476625, 1.98841e30
_SOLAR = ("msun", "msol", "mo", "modot", "solarmass", "solarmasses")
# In kilometres. A mass may be a length, and a radius a mass, in units with G = c = 1.
_UNITS = {"km": 1, "m": 1e-3, "cm": 1e-5, "kg": _SUN_KM / _SUN_KG, "g": _SUN_KM / _SUN_KG / 1e3}
_UNITS |= dict.fromkeys(_SOLAR, _SUN_KM)
# Two pulsars are heavier, so a table that is cut off below this hides its maximum mass.
_LIGHTEST_CUT = 1.9


class Heading(NamedTuple):
    quantity: str | None
    unit: str = ""


# A column whose heading says nothing is under its position.
Columns = dict[Heading | int, np.ndarray]


def parse_heading(written: str) -> Heading:
    """A unit stands in brackets or at the end, as in ``R [km]``, ``R_km`` and ``M/Msun``."""
    written = written.replace("Λ", "Lambda").strip(' "\t')
    written = re.sub(r"(?i)m_?\s*[⊙☉]", "Msun", written)
    if quantity := _QUANTITY(written):
        return Heading(quantity, "msun" * ("msun" in simplify(written)))
    if match := re.fullmatch(r"(.+?)\s*[(\[](.*)[)\]]", written) or re.fullmatch(
        rf"(?i)(.+?)[\s_/]+({'|'.join(_UNITS)}|m_sun|m_sol)", written
    ):
        return Heading(_QUANTITY(match[1]), simplify(match[2]))
    return Heading(None)


def to_stars(columns: Columns) -> Stars:
    """A column's heading is believed. One without is told by its values."""
    unnamed = [values for key, values in columns.items() if isinstance(key, int)]
    named: dict[str | None, list[tuple[str, np.ndarray]]] = {}
    for key, values in columns.items():
        if isinstance(key, Heading):
            named.setdefault(key.quantity, []).append((key.unit, values))
    mass = _mass(named.get("mass", []), unnamed)
    radius = _radius_km(named.get("radius", []), unnamed, mass)

    if "lambda" in named or "log_lambda" in named:
        candidates = [values for _, values in named.get("lambda", [])]
        # Writers mean either base by "log", and only one gives a neutron star.
        for _, values in named.get("log_lambda", []):
            candidates += [base ** np.minimum(values, 99) for base in (10, np.e)]
    elif "k2" in named:
        given = [values for _, values in named.get("compactness", [])]
        compactness = given[0] if given else mass * _SUN_KM / radius
        require(
            0.15 < compactness[np.nanargmax(mass)] < 0.36,
            "has k2, but no radius or compactness that fits a neutron star; add a radius in km",
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            candidates = [2 / 3 * named["k2"][0][1] / compactness**5]
    else:
        candidates = [values for values in unnamed if values is not mass]

    tried = ((values, _stable(mass, radius, values)) for values in candidates)
    fitting = [(values, stars) for values, stars in tried if _falls_like_a_deformability(stars)]
    require(
        fitting,
        "has no dimensionless tidal deformability, which falls steeply with mass and is some "
        "hundreds at 1.4 solar masses; add it as lambda, or k2 and the radius",
    )
    require(len(fitting) == 1, "has several columns that may be the deformability; head one lambda")
    ((deformability, stars),) = fitting
    _check(stars, mass[np.argsort(-deformability)])
    return stars


def _mass(named: list[tuple[str, np.ndarray]], unnamed: list[np.ndarray]) -> np.ndarray:
    if named:
        unit, values = named[0]
        require(unit in _UNITS or not unit, f"has masses in {unit}; give them in solar masses")
        mass = values if unit in ("", *_SOLAR) else values * _UNITS[unit] / _SUN_KM
    else:
        masses = [values for values in unnamed if 1 < values.max() < 4.5]
        require(
            len(masses) == 1,
            "does not show which column is the mass in solar masses; add a header that names "
            "mass and lambda",
        )
        (mass,) = masses
    heaviest = np.max(mass, initial=0, where=~np.isnan(mass))
    require(
        1 < heaviest < 4.5,
        f"its heaviest star has {heaviest:.3g} solar masses; give stars up to the maximum mass",
    )
    return mass


def _radius_km(
    named: list[tuple[str, np.ndarray]], unnamed: list[np.ndarray], mass: np.ndarray
) -> np.ndarray:
    """NaN if the table has none. Kilometres, metres and centimetres are told apart by size."""
    if named and named[0][0]:
        unit, values = named[0]
        return values * _UNITS.get(unit, np.nan)
    heavy = (mass > 1) & (mass > 0.7 * np.nanmax(mass))
    for values in [values for _, values in named] or unnamed:
        for scale in (1, 1e-3, 1e-5):
            low, high = np.sort(values[heavy])[[heavy.sum() // 4, heavy.sum() * 3 // 4]] * scale
            if 6 < low <= high < min(20, 1.2 * low):
                return values * scale
    return np.full(len(mass), np.nan)


def _stable(mass: np.ndarray, radius_km: np.ndarray, deformability: np.ndarray) -> Stars:
    """Deformability falls with central pressure, so it sorts a table that is in any order."""
    order = np.argsort(-deformability)
    # Arrays of many tables are padded with zeros or NaN, and solvers fail on the lightest stars.
    order = order[((mass > 0) & (deformability > 0) & np.isfinite(mass + deformability))[order]]
    columns = mass[order], radius_km[order], deformability[order]
    return Stars.stable(*columns) if len(order) else Stars(*columns)


def _falls_like_a_deformability(stars: Stars) -> bool:
    """Every EOS gives about the inverse fifth or sixth power of the mass."""
    if len(stars.mass) < 3 or stars.mass[-1] <= 1:
        return False
    light = max(stars.mass[0], min(1.2, stars.mass[-1] / 1.3))
    masses = np.array([light, min(1.3 * light, stars.mass[-1])])
    logs = np.interp(np.log(masses), np.log(stars.mass), np.log(stars.deformability))
    power = (logs[1] - logs[0]) / np.log(masses[1] / light)
    return bool(power < -3 and 10 < np.exp(logs[0]) * (light / 1.4) ** 5.5 < 3000)


def _check(stars: Stars, masses_by_deformability: np.ndarray) -> None:
    heavy = masses_by_deformability[masses_by_deformability > 1]
    falling = np.diff(heavy) < -0.01
    # Each unstable branch is one run of falling masses, and twin stars make at most a few.
    require(
        (falling[1:] & ~falling[:-1]).sum() <= 4,
        "mixes several equations of state; save each as a table of its own in one folder",
    )
    require(stars.mass[0] < 1.5, "has no star under 1.5 solar masses; add the lighter ones")
    if stars.mass[-1] < _LIGHTEST_CUT and stars.still_rising():
        raise InputError(
            f"stops at {stars.mass[-1]:.2f} solar masses, where the mass is still rising; give "
            "stars up to the maximum mass"
        )
    k = np.argmin(np.abs(stars.mass - 1.3))
    love_number = 1.5 * stars.deformability[k] * (stars.mass[k] * _SUN_KM / stars.radius_km[k]) ** 5
    require(
        not (love_number < 0.02 or love_number > 0.4),
        f"its mass, radius and deformability imply a Love number of {love_number:.2g}, not about "
        "0.1; check their units, and give those in the header",
    )
