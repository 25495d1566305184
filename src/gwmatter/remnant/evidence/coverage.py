"""Whether a binary resembles any that a model was trained on."""

from collections.abc import Mapping
from typing import cast

import numpy as np

from gwmatter.learn.interface.records import Settings
from gwmatter.remnant.physics.outcomes import LIMITS, SMALL_SPIN

# How far from its nearest simulation a binary may lie, in units of the simulations' own spread.
_FARTHEST = 2.0
# How far past the simulations' range, likewise.
_MARGIN = 0.5
_MOST_POINTS = 1000


class RemnantSettings(Settings):
    """``points`` are some training rows, in the coordinates by which nearness is judged."""

    points: list[list[float]]


def describe_coverage(inputs: Mapping[str, np.ndarray], collapsed: np.ndarray) -> RemnantSettings:
    """The valid range of each input, and the training points, to be stored with a model."""
    ranges = {name: [float(inputs[name].min()), float(inputs[name].max())] for name in inputs}
    # Spinning simulations teach spin only as far as some of them collapse.
    spins = np.append(np.asarray(inputs["chi_eff"])[collapsed], 0)
    ranges["chi_eff"] = [float(spins.min() - SMALL_SPIN), float(spins.max() + SMALL_SPIN)]
    points = np.unique(_coordinates(inputs).round(3), axis=0)
    some = points[:: 1 + len(points) // _MOST_POINTS].tolist()
    return RemnantSettings(problem="remnant", limits=LIMITS, ranges=ranges, points=some)


def outside_training(inputs: Mapping[str, np.ndarray], settings: Settings) -> np.ndarray:
    known = np.array(cast(RemnantSettings, settings)["points"])
    spread = np.maximum(known.std(axis=0), 0.01)
    known, points = known / spread, _coordinates(inputs) / spread
    squared = (points**2).sum(axis=1)[:, None] - 2 * points @ known.T + (known**2).sum(axis=1)
    beyond = (points < known.min(axis=0) - _MARGIN) | (points > known.max(axis=0) + _MARGIN)
    low, high = settings["ranges"]["chi_eff"]
    spinning = (inputs["chi_eff"] < low) | (inputs["chi_eff"] > high)
    return (squared.min(axis=1) > _FARTHEST**2) | beyond.any(axis=1) | spinning


def _coordinates(inputs: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.column_stack(
        [inputs["total_mass"], inputs["mass_ratio"], np.log1p(inputs["lambda_tilde"])]
    )
