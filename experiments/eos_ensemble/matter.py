"""Three constructions of random dense matter, many equations of state at a time.

Each starts in the band of chiral effective field theory, and then sets the squared speed of sound
in its own way. Densities are in units of saturation, pressures and energy densities in MeV/fm^3,
and chemical potentials in MeV.
"""

from functools import cache

import lal
import lalsimulation
import numpy as np

SATURATION_PER_FM3 = 0.16
GEOMETRIC = 1e51 * lal.QE_SI * lal.G_SI / lal.C_SI**4
# Polytropes K (n / n_sat)^gamma along the soft and stiff edges of Hebeler et al. 2013.
BAND = np.array([[1.676, 2.486], [2.814, 2.571]])
DENSITIES = np.geomspace(0.5, 12, 240)


def sound_in_potential(rng, count):
    """Altiparmak, Ecker and Rezzolla (arXiv:2203.14974), without perturbative QCD: seven straight
    segments in chemical potential, under a random ceiling."""
    knots = np.sort(rng.uniform(1000, 2600, (count, 7)))
    knots[:, -1] = 2600
    sound = rng.uniform(0.01, rng.uniform(0.01, 1, (count, 1)), (count, 7))
    return lambda now, start: _broken_line(now["potential"], start, "potential", knots, sound)


def sound_in_density(rng, count):
    """After Tews et al. (arXiv:1804.02783): five straight segments in density."""
    knots = np.sort(rng.uniform(1.5, DENSITIES[-1], (count, 5)))
    sound = rng.uniform(0.01, 1, (count, 5))
    return lambda now, start: _broken_line(now["density"], start, "density", knots, sound)


def polytropes(rng, count):
    """After Hebeler et al. 2013: three polytropes, which here level off at the speed of light."""
    breaks = np.sort(rng.uniform(1.5, 8.5, (count, 2)))
    gammas = rng.uniform([1, 0.5, 0.5], [4.5, 8, 8], (count, 3))

    def sound(now, _start):
        piece = (now["density"][:, None] > breaks).sum(axis=1)
        return np.minimum(_polytropic(now, gammas[np.arange(count), piece]), 1)

    return sound


# With the density at which each leaves the band. Hebeler et al. stop at 1.1, and later chiral
# calculations hold to 1.5.
CONSTRUCTIONS = {
    "sound speed in chemical potential": (sound_in_potential, 1.5),
    "sound speed in density": (sound_in_density, 1.5),
    "polytropes": (polytropes, 1.1),
}


def draw_matter(construction, count, rng):
    """(eos, point) pressure and energy density, from the surface inwards."""
    draw_sound, band_end = CONSTRUCTIONS[construction]
    constant, gamma = (BAND[0] + rng.random((count, 1)) * (BAND[1] - BAND[0])).T
    beyond_band = draw_sound(rng, count)
    pressure = constant * DENSITIES[0] ** gamma
    # At half saturation density, matter in beta equilibrium has about 9 MeV a baryon above rest.
    potential = 948.5 + pressure / (DENSITIES[0] * SATURATION_PER_FM3)
    step, points, start = np.log(DENSITIES[1] / DENSITIES[0]), [], None
    for density in DENSITIES:
        baryons = density * SATURATION_PER_FM3
        points.append((pressure, potential * baryons - pressure))
        now = {"density": np.full(count, density), "potential": potential, "pressure": pressure}
        if density <= band_end:
            sound = _polytropic(now, gamma)
            start = now | {"sound": sound}
        else:
            sound = beyond_band(now, start)
        rise = np.expm1((1 + sound) * step) * sound / (1 + sound)
        pressure, potential = (
            pressure + potential * baryons * rise,
            potential * np.exp(sound * step),
        )
    core = np.transpose(points, (1, 2, 0))
    return np.concatenate([np.repeat(_crust()[:, None], count, axis=1), core], axis=2)


def _polytropic(now, gamma):
    return gamma * now["pressure"] / (now["potential"] * now["density"] * SATURATION_PER_FM3)


def _broken_line(x, start, name, knots, sound):
    """Each row's line from the band's end through its own knots, and level after the last."""
    knots = np.column_stack([start[name], np.maximum(knots, start[name][:, None] + 1e-6)])
    along = np.clip((x[:, None] - knots[:, :-1]) / np.maximum(np.diff(knots), 1e-9), 0, 1)
    return start["sound"] + (along * np.diff(sound, prepend=start["sound"][:, None])).sum(axis=1)


@cache
def _crust():
    """SLy's, up to just below the softest edge of the band."""
    sly = lalsimulation.SimNeutronStarEOSByName("SLY")
    pressure = np.geomspace(1e-12, 0.25, 120)
    energy_of = lalsimulation.SimNeutronStarEOSEnergyDensityOfPressureGeometerized
    return np.array([pressure, [energy_of(p * GEOMETRIC, sly) / GEOMETRIC for p in pressure]])
