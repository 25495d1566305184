"""Draw and weigh the shipped ensemble: ``python -m gwmatter.remnant.eos_prior``.

The construction follows Altiparmak, Ecker and Rezzolla (arXiv:2203.14974), without their limit
from perturbative QCD: a crust, a band from chiral effective field theory, then a speed of sound
that is piecewise linear in chemical potential. Pressures and energy densities are in MeV/fm^3.
"""

import tempfile
from functools import cache
from pathlib import Path

import lal
import lalsimulation
import numpy as np
from joblib import Parallel, delayed
from scipy.integrate import cumulative_trapezoid
from scipy.special import ndtr
from scipy.stats import gaussian_kde
from tqdm import tqdm

from gwmatter.remnant.eos import SHIPPED, Ensemble
from gwmatter.remnant.stars import Stars, solve

SIZE = 4000
SEGMENTS = 7
SATURATION_PER_FM3 = 0.16
HIGHEST_POTENTIAL_MEV = 2600.0
GEOMETRIC = 1e51 * lal.QE_SI * lal.G_SI / lal.C_SI**4
# Polytropes K (n / n_sat)^gamma along the soft and stiff edges of Hebeler et al. 2013.
BAND = np.array([[1.676, 2.486], [2.814, 2.571]])
# In saturation densities. Hebeler et al. stop at 1.1; later chiral calculations hold to 1.5, and
# ending the band early lets matter stiffen where they exclude it.
BAND_DENSITIES = (0.5, 1.5)
# Mass and error of PSR J0740+6620, J0348+0432 and J1614-2230.
PULSAR_MASSES = [(2.08, 0.07), (2.01, 0.04), (1.908, 0.016)]
# Mass, radius in km, and its lower and upper error from NICER: J0030+0451 (Miller et al. 2019),
# J0740+6620 (Salmi et al. 2024), J0437-4715 (Choudhury et al. 2024) and J0614-3329
# (Mauviard et al. 2025).
PULSAR_RADII = [
    (1.44, 13.02, 1.06, 1.24),
    (2.07, 12.49, 0.88, 1.28),
    (1.42, 11.36, 0.63, 0.95),
    (1.44, 10.29, 0.86, 1.01),
]
# The upper bound on the maximum mass that follows from the fate of GW170817.
MERGER_BOUND = (2.16, 0.17)
# Below this the pulsars leave no weight worth storing.
LOWEST_MAX_MASS = 1.95


def draw_matter(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Pressure and energy density of one random equation of state."""
    constant, gamma = BAND[0] + rng.random() * (BAND[1] - BAND[0])
    density = np.linspace(*BAND_DENSITIES, 30) * SATURATION_PER_FM3
    pressure = constant * (density / SATURATION_PER_FM3) ** gamma
    # At half saturation density, matter in beta equilibrium has about 9 MeV a baryon above rest.
    energy = density * (948.5 + (pressure / density - pressure[0] / density[0]) / (gamma - 1))
    crust_pressure, crust_energy = _crust()
    crust = (crust_pressure < 0.9 * pressure[0]) & (crust_energy < 0.9 * energy[0])

    start = (energy[-1] + pressure[-1]) / density[-1]
    knots = np.sort(rng.uniform(start, HIGHEST_POTENTIAL_MEV, SEGMENTS - 1))
    sound = rng.uniform(0.01, rng.uniform(0.01, 1), SEGMENTS)
    potential = start + np.geomspace(1, HIGHEST_POTENTIAL_MEV - start + 1, 300) - 1
    sound_squared = np.interp(
        potential,
        [start, *knots, HIGHEST_POTENTIAL_MEV],
        [gamma * pressure[-1] / (energy[-1] + pressure[-1]), *sound],
    )
    growth = cumulative_trapezoid(1 / (potential * sound_squared), potential, initial=0)
    core_density = density[-1] * np.exp(growth)
    core_pressure = pressure[-1] + cumulative_trapezoid(core_density, potential, initial=0)
    core_energy = potential * core_density - core_pressure
    core = (potential > start) & (core_energy < 1e4)
    return (
        np.concatenate([crust_pressure[crust], pressure, core_pressure[core]]),
        np.concatenate([crust_energy[crust], energy, core_energy[core]]),
    )


def draw_stars(seed: int) -> Stars:
    """The first equation of state from ``seed`` that holds up the heavy pulsars."""
    rng = np.random.default_rng(seed)
    with tempfile.NamedTemporaryFile() as table:
        while True:
            pressure, energy = draw_matter(rng)
            # Matter this soft holds nowhere near two solar masses: spare the solver.
            if np.interp(1000, energy, pressure) < 100:
                continue
            np.savetxt(table.name, GEOMETRIC * np.column_stack([pressure, energy]), delimiter="\t")
            eos = lalsimulation.SimNeutronStarEOSFromFile(table.name)
            if solve(eos, count=8).mass[-1] > LOWEST_MAX_MASS - 0.1:
                stars = solve(eos, count=60)
                if stars.mass[-1] > LOWEST_MAX_MASS:
                    return stars


def pulsar_weight(stars: Stars) -> float:
    weight = np.prod([ndtr((stars.mass[-1] - mass) / error) for mass, error in PULSAR_MASSES])
    for mass, radius, below, above in PULSAR_RADII:
        excess = np.interp(mass, stars.mass, stars.radius_km) - radius
        weight *= np.exp(-0.5 * (excess / (above if excess > 0 else below)) ** 2)
    return float(weight)


def write_ensemble(path: Path, size: int = SIZE) -> None:
    jobs = Parallel(n_jobs=-1, return_as="generator")(map(delayed(draw_stars), range(size)))
    families = list(tqdm(jobs, total=size, desc="equations of state"))
    radius_km = np.array([np.interp(1.4, stars.mass, stars.radius_km) for stars in families])
    # Random segments seldom give compact stars. A prior flat in radius leaves it to the pulsars.
    prior = 1 / gaussian_kde(radius_km)(radius_km)
    pulsars = prior * [pulsar_weight(stars) for stars in families]
    ensemble = Ensemble.from_stars("pulsars", families, pulsars)
    bound, error = MERGER_BOUND
    np.savez_compressed(
        path,
        max_mass=ensemble.max_mass.astype("f4"),
        log_deformability=ensemble.log_deformability.astype("f2"),
        radius_km_at_1_4=radius_km.astype("f2"),
        pulsars=pulsars.astype("f4"),
        current=(pulsars * ndtr((bound - ensemble.max_mass) / error)).astype("f4"),
    )


@cache
def _crust() -> tuple[np.ndarray, np.ndarray]:
    sly = lalsimulation.SimNeutronStarEOSByName("SLY")
    pressure = np.geomspace(1e-12, 0.5, 80)
    energy_of = lalsimulation.SimNeutronStarEOSEnergyDensityOfPressureGeometerized
    return pressure, np.array([energy_of(p * GEOMETRIC, sly) for p in pressure]) / GEOMETRIC


if __name__ == "__main__":
    # Workers find functions by their module's name, which here is only __main__.
    from gwmatter.remnant import eos_prior

    eos_prior.write_ensemble(SHIPPED)
