"""Conversions between a binary's parameters."""

import numpy as np

# Planck15, with its massive neutrinos counted as matter.
_HUBBLE = 0.6774
_MATTER = 0.3089
FARTHEST_MPC = 2e5


def distance_to_redshift(distance_mpc: np.ndarray) -> np.ndarray:
    """From luminosity distance. LAL imports in a twentieth of astropy's time."""
    import lal

    cosmology = lal.CreateCosmologicalParameters(_HUBBLE, _MATTER, 1 - _MATTER, -1, 0, 0)
    redshifts = np.geomspace(1e-5, 20, 200)
    distances = [lal.LuminosityDistance(cosmology, z) for z in redshifts]
    return np.exp(np.interp(np.log(distance_mpc), np.log(distances), np.log(redshifts)))


def chirp_mass_to_total_mass(chirp_mass: np.ndarray, mass_ratio: np.ndarray) -> np.ndarray:
    return chirp_mass * (1 + mass_ratio) ** 1.2 / mass_ratio**0.6


def components_to_chirp_mass(mass_1: np.ndarray, mass_2: np.ndarray) -> np.ndarray:
    return (mass_1 * mass_2) ** 0.6 / (mass_1 + mass_2) ** 0.2


def total_mass_to_components(
    total_mass: np.ndarray, mass_ratio: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return total_mass / (1 + mass_ratio), total_mass * mass_ratio / (1 + mass_ratio)


def symmetric_mass_ratio_to_mass_ratio(eta: np.ndarray) -> np.ndarray:
    root = np.sqrt(np.maximum(1 - 4 * eta, 0))
    return (1 - root) / (1 + root)


def lambdas_to_lambda_tilde(
    mass_1: np.ndarray,
    mass_2: np.ndarray,
    lambda_1: np.ndarray | float,
    lambda_2: np.ndarray | float,
) -> np.ndarray:
    """Equation 1 of the merger paper."""
    terms = (mass_1 + 12 * mass_2) * mass_1**4 * lambda_1 + (
        mass_2 + 12 * mass_1
    ) * mass_2**4 * lambda_2
    return 16 / 13 * terms / (mass_1 + mass_2) ** 5


def lambda_tildes_to_lambdas(
    lambda_tilde: np.ndarray, delta_lambda_tilde: np.ndarray, mass_ratio: np.ndarray
) -> np.ndarray:
    """(star, sample) deformabilities, the heavier star first (Wade et al., arXiv:1402.5156)."""
    eta, root = mass_ratio / (1 + mass_ratio) ** 2, (1 - mass_ratio) / (1 + mass_ratio)
    # Each of the two is linear in the sum and the difference of the stars' own.
    a = 8 / 13 * (1 + 7 * eta - 31 * eta**2)
    b = 8 / 13 * root * (1 + 9 * eta - 11 * eta**2)
    c = root * (1319 - 13272 * eta + 8944 * eta**2) / 2638
    d = (1319 - 15910 * eta + 32850 * eta**2 + 3380 * eta**3) / 2638
    total = (d * lambda_tilde - b * delta_lambda_tilde) / (a * d - b * c)
    difference = (a * delta_lambda_tilde - c * lambda_tilde) / (a * d - b * c)
    return np.array([total + difference, total - difference]) / 2


def spins_to_chi_eff(
    mass_1: np.ndarray, mass_2: np.ndarray, spin_1z: np.ndarray, spin_2z: np.ndarray
) -> np.ndarray:
    return (mass_1 * spin_1z + mass_2 * spin_2z) / (mass_1 + mass_2)
