"""Families of non-rotating neutron stars, solved by LALSimulation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.files.tables import simplify

_NICKNAMES = {"dd2": "GPPVA_DD2_BSK24", "apr4": "APR4_EPP"}


@dataclass
class Stars:
    """The stable stars of one equation of state, lightest first; masses in solar masses."""

    mass: np.ndarray
    radius_km: np.ndarray
    deformability: np.ndarray

    @classmethod
    def stable(cls, mass: np.ndarray, radius_km: np.ndarray, deformability: np.ndarray) -> "Stars":
        """Keep the rising branch of a sequence in order of central pressure."""
        lightest = np.argmin(mass[: np.argmax(mass) + 1])
        heaviest_so_far = np.maximum.accumulate(mass[lightest:])
        keep = lightest + np.flatnonzero(np.diff(heaviest_so_far, prepend=0) > 0)
        keep = keep[deformability[keep] > 0]
        return cls(mass[keep], radius_km[keep], deformability[keep])


def solve(eos: Any, count: int) -> Stars:
    """Integrate ``count`` stars of a LALSimulation equation of state."""
    import lal
    import lalsimulation

    highest = min(0.99 * lalsimulation.SimNeutronStarEOSMaxPressure(eos), 5e35)
    solved = []
    for pressure_pa in np.geomspace(1.2e33, highest, count):
        solved.append(lalsimulation.SimNeutronStarTOVODEIntegrate(pressure_pa, eos))
        if solved[-1][1] < 0.99 * max(mass for _, mass, _ in solved):
            break
    radius, mass, love_number = np.array(solved).T
    mass = mass / lal.MSUN_SI
    compactness = mass * lal.MRSUN_SI / radius
    return Stars.stable(mass, radius / 1e3, 2 / 3 * love_number / compactness**5)


def named_stars(name: str) -> Stars:
    import lalsimulation

    known = {simplify(known): known for known in lalsimulation.SimNeutronStarEOSNames} | _NICKNAMES
    if simplify(name) not in known:
        raise InputError(
            f"--eos {name} is neither a file nor a name that LALSimulation knows; use current, "
            "pulsars, none, a name such as SLY, H4, MPA1, APR4 or DD2, or a table's path"
        )
    stars = solve(lalsimulation.SimNeutronStarEOSByName(known[simplify(name)]), count=120)
    require(len(stars.mass) > 3, f"--eos {name} gives no stable neutron stars; pick another")
    return stars
