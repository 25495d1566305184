"""What the ridge says of the proto-neutron star: its mass over its radius squared.

That ratio is in solar masses per km², and the relation is from Bizouard et al. 2021
(arXiv:2012.00846), after their erratum.
"""

import numpy as np

_FREQUENCIES = np.arange(0.0, 4000, 5)


def ratio_at(frequency: np.ndarray) -> np.ndarray:
    return frequency * (2.00e-6 + frequency * (-1.64e-9 + frequency * 2.03e-12))


def scatter_at(frequency: np.ndarray) -> np.ndarray:
    """The ratio's standard deviation, among the simulations that the relation was fitted to."""
    return np.exp(-9.54 + frequency * (7.24e-4 + frequency * 6.23e-7))


def frequency_at(ratio: np.ndarray) -> np.ndarray:
    return np.interp(ratio, ratio_at(_FREQUENCIES), _FREQUENCIES)
