"""The fitted form of the models that start from the published threshold. It needs only NumPy."""

from dataclasses import dataclass

import numpy as np

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.interface.features import column_names, named_columns
from gwmatter.learn.stages import chain, sigmoid
from gwmatter.learn.storage import Stored
from gwmatter.remnant.physics.collapse import threshold_mass, tides_to_radius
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

    The margin is how far the total mass lies below the published threshold. The distance is the
    same for a binary scaled to a typical total mass, and so falls with mass at any tides. The next
    two are its parts that come from the maximum mass and the radius. Then come the distance above
    and below the threshold, and the last again, fading with mass. All are in solar masses.
    """
    given = column_names(inputs) or ()
    names = ["total_mass", "mass_ratio", "lambda_tilde"]
    known = named_columns(inputs, [*names, *(n for n in ("max_mass", APPROXIMATE) if n in given)])
    mass, ratio, tides = (known[name] for name in names)
    max_mass, radius = known.get("max_mass", _MAX_MASS), tides_to_radius(mass, ratio, tides)
    margin, scale = threshold_mass(max_mass, radius, ratio) - mass, _TOTAL_MASS / mass
    typical = threshold_mass(_MAX_MASS, _RADIUS_KM, ratio)
    from_max_mass = threshold_mass(max_mass * scale, _RADIUS_KM, ratio) - typical
    # At given tides a heavier binary has larger stars, whose unknown maximum mass may be higher.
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
