"""Families of non-rotating neutron stars, from a table or solved by LALSimulation."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.files.quiet import silenced
from gwmatter.files.tables import simplify

_NICKNAMES = {"apr4": "APR4_EPP"}
# Equations of state that simulations use, most of which LALSimulation lacks.
_TABLES = Path(__file__).parents[1] / "data" / "eos"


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

    def still_rising(self) -> bool:
        """Whether the sequence ends short of its maximum, where the mass would level off while
        the deformability goes on falling."""
        step = 0.15
        depth = -np.log(self.deformability)
        earlier = np.interp(depth[-1] - step, depth, self.mass)
        # This slope is about 0.17 for ordinary stars, and under 0.02 at a maximum.
        return bool((1 - earlier / self.mass[-1]) / step > 0.06)


def solve(eos: object, count: int) -> Stars:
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
    tables = {simplify(path.stem): path for path in sorted(_TABLES.glob("*.csv"))}
    if simplify(name) in tables:
        return Stars.stable(*np.loadtxt(tables[simplify(name)], delimiter=",", skiprows=1).T)
    import lalsimulation

    known = {simplify(known): known for known in lalsimulation.SimNeutronStarEOSNames} | _NICKNAMES
    if simplify(name) not in known:
        raise InputError(
            f"`eos={name}` is neither a file nor a name that is known; use current, pulsars, none, "
            f"{', '.join(path.stem for path in tables.values())}, one of LALSimulation's such as "
            "SLY, H4, MPA1 or APR4, or a table's path"
        )
    try:
        with silenced():
            stars = solve(lalsimulation.SimNeutronStarEOSByName(known[simplify(name)]), count=120)
    except RuntimeError as error:
        raise InputError(
            f"`eos={name}`: LALSimulation cannot solve its stars ({error}); pick another"
        ) from None
    require(len(stars.mass) > 3, f"`eos={name}` gives no stable neutron stars; pick another")
    return stars
