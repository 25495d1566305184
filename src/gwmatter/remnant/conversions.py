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


def spins_to_chi_eff(
    mass_1: np.ndarray, mass_2: np.ndarray, spin_1z: np.ndarray, spin_2z: np.ndarray
) -> np.ndarray:
    return (mass_1 * spin_1z + mass_2 * spin_2z) / (mass_1 + mass_2)
