"""The published threshold of prompt collapse."""

import numpy as np

from gwmatter.remnant.physics.conversions import chirp_mass_to_total_mass

# The fit reaches down to a mass ratio of 0.7. Below this one, larger stars would collapse sooner.
_LOWEST_MASS_RATIO = 0.551


def threshold_mass(
    max_mass: np.ndarray | float, radius_km: np.ndarray | float, mass_ratio: np.ndarray | float
) -> np.ndarray:
    """The total mass above which a binary collapses promptly (Bauswein et al., arXiv:2010.04461).

    ``radius_km`` is that of a star of 1.6 solar masses.
    """
    asymmetry = (1 - np.maximum(mass_ratio, _LOWEST_MASS_RATIO)) ** 3
    equal = 0.578 * max_mass + 0.161 * radius_km - 0.218
    return equal + asymmetry * (8.987 * max_mass - 1.767 * radius_km)


def lambda_tilde_to_radius(
    total_mass: np.ndarray | float, mass_ratio: np.ndarray | float, lambda_tilde: np.ndarray
) -> np.ndarray:
    """The stars' radius in km, to about 0.2 whatever the EOS (De et al., arXiv:1804.08583)."""
    chirp_mass = total_mass / chirp_mass_to_total_mass(np.ones(1), np.asarray(mass_ratio))
    return 11.2 * chirp_mass * (np.maximum(lambda_tilde, 0) / 800) ** (1 / 6)
