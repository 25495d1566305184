"""The fitted form of the models that start from the published threshold. It needs only NumPy."""

from dataclasses import dataclass

import numpy as np

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.interface.features import column_names, named_columns
from gwmatter.learn.stages import chain, sigmoid
from gwmatter.learn.storage import Stored
from gwmatter.remnant.physics.collapse import lambda_tilde_to_radius, threshold_mass
from gwmatter.remnant.physics.outcomes import APPROXIMATE

# A binary at its threshold. Its maximum mass stands in where none is given.
_TOTAL_MASS, _MAX_MASS, _RADIUS_KM = 2.95, 2.2, 12.0
BUMP_RATIOS = np.linspace(1, 0.3, 8)
_BUMP_WIDTH = 0.1
# The positions of the terms, the last of which are the bumps.
OFFSET, GRAVITY, MARGIN, DISTANCE, MAX_MASS, RADIUS, ABOVE, BELOW, FADING, BUMPS = range(10)
# How much of its term in the maximum mass the distance can lose, and still fall with total mass.
SPARE_SLOPE = 0.8


def terms(inputs: Inputs) -> np.ndarray:
    """(row, term) values, of which the log-odds of passing each stage are a weighted sum.

    All but the first two and the bumps are in solar masses:

    - MARGIN is how far the total mass lies below the published threshold.
    - DISTANCE is the margin of the same binary, scaled to a typical total mass. Unlike the margin,
      it falls with mass at any lambda_tilde.
    - MAX_MASS and RADIUS are the parts of the distance that come from each of those.
    - ABOVE and BELOW are the distance on one side of the threshold, and zero on the other.
    - FADING is BELOW, made smaller for heavier binaries.
    - The BUMPS are Gaussians in the mass ratio, which add up to any smooth function of it.
    """
    given = column_names(inputs) or ()
    names = ["total_mass", "mass_ratio", "lambda_tilde"]
    known = named_columns(inputs, [*names, *(n for n in ("max_mass", APPROXIMATE) if n in given)])
    mass, ratio, lambda_tilde = (known[name] for name in names)
    max_mass = known.get("max_mass", _MAX_MASS)
    radius = lambda_tilde_to_radius(mass, ratio, lambda_tilde)
    margin, scale = threshold_mass(max_mass, radius, ratio) - mass, _TOTAL_MASS / mass
    typical = threshold_mass(_MAX_MASS, _RADIUS_KM, ratio)
    from_max_mass = threshold_mass(max_mass * scale, _RADIUS_KM, ratio) - typical
    # At one lambda_tilde a heavier binary has larger stars, whose maximum mass may be higher.
    sided = margin * scale - SPARE_SLOPE * from_max_mass * ("max_mass" not in known)
    bumps = np.exp(-0.5 * ((ratio[:, None] - BUMP_RATIOS) / _BUMP_WIDTH) ** 2)
    return np.column_stack(
        [
            np.ones(len(mass)),
            known.get(APPROXIMATE, np.zeros(len(mass))),
            margin,
            margin * scale,
            from_max_mass,
            threshold_mass(_MAX_MASS, radius * scale, ratio) - typical,
            np.minimum(sided, 0),
            np.maximum(sided, 0),
            np.maximum(sided, 0) * scale**4,
            # Their squares add up to one.
            bumps / np.pi**0.25,
        ]
    )


@dataclass
class CorrectedThreshold(Stored):
    """``coefficients`` are (member, stage, term)."""

    coefficients: np.ndarray

    def draws(self, X: Inputs) -> np.ndarray:
        return self._draws(terms(X)).transpose(0, 2, 1)

    def predict_proba(self, X: Inputs) -> np.ndarray:
        table = terms(X)
        # In pieces, since every member's answer for every row is held at once.
        pieces = np.array_split(table, 1 + len(table) // 500)
        return np.vstack([self._draws(piece).mean(axis=0).T for piece in pieces])

    def _draws(self, table: np.ndarray) -> np.ndarray:
        members, stages, _ = self.coefficients.shape
        log_odds = self.coefficients.reshape(members * stages, -1) @ table.T
        return chain(sigmoid(log_odds.reshape(members, stages, -1)))
