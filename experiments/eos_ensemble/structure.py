"""The stars of many equations of state at once. LALSimulation, which checks this in the tests,
solves one star at a time and would take a hundred times as long."""

import lal
import numpy as np
from experiments.eos_ensemble.matter import GEOMETRIC
from scipy.integrate import cumulative_trapezoid

from gwmatter.remnant.physics.stars import Stars

STARS, STEPS, TABLE = 36, 48, 600


def solve_many(pressure, energy):
    """The stable stars of each row of (eos, point) tables in MeV/fm^3.

    The variable is the log enthalpy h (Lindblom 1992), so every star takes the same steps.
    """
    enthalpy = cumulative_trapezoid(pressure / (pressure + energy), np.log(pressure), initial=0)
    roots = np.linspace(0, 1, TABLE)
    # In km^-2, times 4 pi.
    tables = [
        4e6 * np.pi * GEOMETRIC * np.ravel([*map(np.interp, [roots**2] * len(v), enthalpy, v)])
        for v in (pressure, energy)
    ]
    centre = np.geomspace(0.08, enthalpy[:, -1].clip(0.1, 0.99), STARS, axis=1)
    first = TABLE * np.arange(len(centre))[:, None]

    def matter(s):
        """At h = centre (1 - s^2)^2, which resolves both the centre and the crust."""
        fraction, node = np.modf(np.sqrt(centre) * max(1 - s**2, 0) * (TABLE - 1))
        node = first + node.astype(int)
        p, e = (table[node] * (1 - fraction) + table[node + 1] * fraction for table in tables)
        return p, e, -4 * centre * s * (1 - s**2)

    steps = np.linspace(0.06, 1, STEPS)
    p, e, _ = matter(0)
    radius = np.sqrt(6 * centre * (1 - (1 - steps[0] ** 2) ** 2) / (e + 3 * p))
    state, step = np.array([radius, e * radius**3 / 3, 2 - 3 * e / (e + 3 * p)]), np.diff(steps)[0]
    for s in steps[:-1]:
        middle = matter(s + step / 2)
        a = _slopes(state, *matter(s))
        b = _slopes(state + step / 2 * a, *middle)
        c = _slopes(state + step / 2 * b, *middle)
        state = state + step / 6 * (
            a + 2 * b + 2 * c + _slopes(state + step * c, *matter(s + step))
        )
    radius, mass, y = state
    columns = 1e3 * mass / lal.MRSUN_SI, radius, _deformability(mass / radius, y)
    return list(map(Stars.stable, *columns))


def _slopes(state, p, e, dh):
    """Of radius, mass and Hinderer's y less a multiple of the energy density. That multiple takes
    up the term in 1 / (sound speed)^2, and vanishes at the surface."""
    r, m, z = state
    r2 = r * r
    pull, metric = m + r2 * r * p, 1 - 2 * m / r
    dr = -r2 * metric / pull
    g = r2 * r / pull
    y = z + g * e
    source = (y * (1 + r2 * (p - e)) + r2 * (5 * e + 9 * p) - 6) / metric
    dy = -dr / r * (y * y + source - (2 * pull / (r * metric)) ** 2)
    dg = g * (3 * dr / r - r2 * (dr * (e + 3 * p) + r * (e + p)) / pull)
    return dh * np.array([dr, r2 * e * dr, dy - e * dg])


def _deformability(c, y):
    """From compactness and the surface's y (Hinderer 2008, with its erratum)."""
    top = (1 - 2 * c) ** 2 * (2 + 2 * c * (y - 1) - y)
    bottom = (
        2 * c * (6 - 3 * y + 3 * c * (5 * y - 8))
        + 4 * c**3 * (13 - 11 * y + c * (3 * y - 2) + 2 * c**2 * (1 + y))
        + 3 * top * np.log(1 - 2 * c)
    )
    return 16 / 15 * top / bottom
