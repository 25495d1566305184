"""Draw and weigh the shipped ensemble, under each of eighteen reasonable priors.

They are three constructions, each as drawn or made flat in radius, and each with three readings
of NICER's radii: all four; only the first two, since the later two are much smaller; and all four
with their errors doubled, since reanalyses have moved a pulsar's radius by more than its error.
"""

from itertools import product

import numpy as np
from experiments.eos_ensemble.matter import CONSTRUCTIONS, draw_matter
from experiments.eos_ensemble.structure import solve_many
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtr
from tqdm import trange

from gwmatter.remnant.evidence.eos import Ensemble

SIZE = 4000
BATCHES, BATCH = 100, 300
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
RADIUS_PRIORS = ("as drawn", "flat in radius")
# The weight of each radius's squared misfit.
READINGS = {"all four": (1, 1, 1, 1), "the first two": (1, 1, 0, 0), "errors doubled": (0.25,) * 4}
PRIORS = list(product(CONSTRUCTIONS, RADIUS_PRIORS, READINGS))


def draw_stars(construction, seed):
    """Those of one batch of equations of state that hold up the heavy pulsars."""
    pressure, energy = draw_matter(construction, BATCH, np.random.default_rng(seed))
    # Matter this soft holds nowhere near two solar masses: spare the solver.
    stiff = np.array([*map(np.interp, [1000] * BATCH, energy, pressure)]) > 100
    solved = solve_many(pressure[stiff], energy[stiff])
    return [stars for stars in solved if stars.mass[-1] > LOWEST_MAX_MASS and stars.mass[0] < 1]


def pulsar_weights(families):
    """(prior, eos) weights of one construction's draws, in the order of ``PRIORS``."""
    max_mass = np.array([stars.mass[-1] for stars in families])
    heavy = np.prod([ndtr((max_mass - mass) / error) for mass, error in PULSAR_MASSES], axis=0)
    misfits = []
    for mass, radius, below, above in PULSAR_RADII:
        excess = _radii(families, mass) - radius
        misfits.append((excess / np.where(excess > 0, above, below)) ** 2)
    # Random segments seldom give compact stars. A prior flat in radius leaves it to the pulsars,
    # as far out as there are draws enough to carry it.
    cell = (_radii(families, 1.4) / 0.02).astype(int)
    density = gaussian_filter1d(np.bincount(cell).astype(float), 5)[cell]
    flat = 1 / np.maximum(density, 0.02 * density.max())
    return np.array(
        [
            heavy * prior * np.exp(-0.5 * np.dot(reading, misfits))
            for prior, reading in product((1, flat), READINGS.values())
        ]
    )


def write_ensemble(path):
    drawn = [
        [stars for seed in trange(BATCHES, desc=name) for stars in draw_stars(name, seed)]
        for name in CONSTRUCTIONS
    ]
    families = [stars for each in drawn for stars in each]
    pulsars = block_diag(*map(pulsar_weights, drawn))
    bound, error = MERGER_BOUND
    current = pulsars * ndtr((bound - np.array([stars.mass[-1] for stars in families])) / error)
    weights = np.array([each / each.sum(axis=1, keepdims=True) for each in (pulsars, current)])
    kept, chance = _thinned(weights.mean(axis=(0, 1)))
    families, weights = [families[k] for k in kept], weights[..., kept] / chance
    ensemble = Ensemble.from_stars("pulsars", families, np.ones(len(kept)))
    np.savez_compressed(
        path,
        max_mass=ensemble.max_mass.astype("f4"),
        log_deformability=ensemble.log_deformability.astype("f2"),
        radius_km_at_1_4=_radii(families, 1.4).astype("f2"),
        pulsars=weights[0].astype("f4"),
        current=weights[1].astype("f4"),
    )


def _thinned(weight):
    """``SIZE`` of the draws, kept in proportion to their weight, and each one's chance of that."""
    chance = weight
    for _ in range(100):
        chance = np.minimum(chance * SIZE / chance.sum(), 1)
    kept = np.searchsorted(np.cumsum(chance), np.arange(SIZE) + 0.5)
    return kept, chance[kept]


def _radii(families, mass):
    return np.array([np.interp(mass, stars.mass, stars.radius_km) for stars in families])
