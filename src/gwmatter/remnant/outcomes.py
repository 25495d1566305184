"""The classes of remnant, by how long it lasts before it collapses."""

from collections.abc import Sequence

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
# Values that no binary has, with room for rounding. A ratio above one is the paper's convention.
LIMITS = {
    "total_mass": [0.01, 10],
    "mass_ratio": [0.001, 1.000001],
    "lambda_tilde": [-1e-9, 1e15],
    "chi_eff": [-1, 1],
}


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
            share
            for part, share in probabilities.items()
            if LIFETIMES_MS[name][0] <= LIFETIMES_MS[part][0] < LIFETIMES_MS[name][1]
        )
        for name in classes
    }
