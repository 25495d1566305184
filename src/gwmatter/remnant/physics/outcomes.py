"""The classes of remnant, by how long it lasts before it collapses."""

from collections.abc import Mapping, Sequence

import numpy as np

# `surviving` is the paper's "no collapse within simulation time", and does not mean stable.
LIFETIMES_MS = {
    "prompt": (0.0, 2.0),
    "short_lived": (2.0, 5.0),
    "long_lived": (5.0, 25.0),
    "surviving": (25.0, np.inf),
    "hypermassive": (2.0, 25.0),
    "not_prompt": (2.0, np.inf),
}
CLASSIFIERS = {
    "a": ("prompt", "not_prompt"),
    "b": ("prompt", "hypermassive", "surviving"),
    "c": ("prompt", "short_lived", "long_lived", "surviving"),
}
INPUTS = ("total_mass", "mass_ratio", "lambda_tilde", "chi_eff")
# One for a simulation in conformally flat gravity. An answer is for full gravity, where it is zero.
APPROXIMATE = "approximate_gravity"
# In solar masses. Simulations do not resolve less.
LEAST_EJECTA = {"dynamical": 1e-4, "disc": 1e-3}
# Values that no binary has, with room for rounding. A ratio above one is the paper's convention.
LIMITS: dict[str, list[float]] = {
    "total_mass": [0.01, 10],
    "mass_ratio": [0.001, 1.000001],
    "lambda_tilde": [-1e-9, 1e15],
    "chi_eff": [-1, 1],
}
# The low-spin prior's bound: spins this small barely move the threshold of collapse.
SMALL_SPIN = 0.05


def cannot_collapse(binaries: Mapping[str, np.ndarray]) -> np.ndarray:
    """As in the paper, a binary lighter than its maximum mass, where that is known."""
    return np.asarray(binaries["total_mass"] < binaries.get("max_mass", 0))


def label_sets(
    shortest_ms: np.ndarray, longest_ms: np.ndarray, classes: Sequence[str]
) -> np.ndarray:
    """(row, class) mask of the classes that a lifetime between those bounds may fall in."""
    starts, ends = np.array([LIFETIMES_MS[name] for name in classes]).T
    shortest, longest = np.minimum(shortest_ms, 1e9)[:, None], longest_ms[:, None]
    return (shortest < ends) & ((longest > starts) | (shortest >= starts))


def merge_classes(probabilities: dict[str, float], classes: Sequence[str]) -> dict[str, float]:
    """Add up finer classes into ``classes``."""
    return {
        name: sum(
            chance
            for part, chance in probabilities.items()
            if LIFETIMES_MS[name][0] <= LIFETIMES_MS[part][0] < LIFETIMES_MS[name][1]
        )
        for name in classes
    }
