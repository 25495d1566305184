"""The fitted form of the remnant's ordinal and monotone models. It needs only NumPy."""

from dataclasses import dataclass

import numpy as np

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.interface.features import column_names, named_columns
from gwmatter.learn.stages import Stages
from gwmatter.learn.storage import Stored

# Whether each feature lengthens (+1) or shortens (-1) the remnant's life, or may do either.
SIGNS = {"total_mass": -1, "mass_ratio": 0, "log_lambda_tilde": 1, "mass_over_max_mass": -1}


def features(inputs: Inputs) -> np.ndarray:
    """(row, feature) in the order of ``SIGNS``. Spin is left out: the table cannot teach it."""
    knows_limit = "max_mass" in (column_names(inputs) or ())
    names = ["total_mass", "mass_ratio", "lambda_tilde", *["max_mass"] * knows_limit]
    mass, ratio, lambda_tilde, *limit = named_columns(inputs, names).values()
    return np.column_stack([mass, ratio, np.log1p(lambda_tilde), *(mass / each for each in limit)])


@dataclass
class LifetimeModel(Stored):
    parts: list[Stages]

    def draws(self, X: Inputs) -> np.ndarray:
        return np.concatenate([part.draws(features(X)) for part in self.parts])

    def predict_proba(self, X: Inputs) -> np.ndarray:
        table = features(X)
        # In pieces, since every member's answer for every row is held at once.
        pieces = np.array_split(table, 1 + len(table) // 2000)
        return np.vstack(
            [np.mean([part.predict_proba(p) for part in self.parts], axis=0) for p in pieces]
        )
