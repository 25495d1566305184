"""What a reader hands over: columns under our names, and what the file says about them."""

from dataclasses import dataclass, field
from typing import Literal, TypedDict

import numpy as np

from gwmatter.errors import InputError
from gwmatter.remnant.readers.posteriors.names import IGNORE, Quantity, may_be

Values = dict[str, np.ndarray]
# Uniform for each of the ``stars``, ``flat`` in lambda_tilde, some ``eos`` prior, or ``other``.
TidalPrior = Literal["stars", "flat", "eos", "other"]
MAX_SAMPLES = 20_000_000
_MOST_LISTED = 4
_CANDIDATES: dict[Quantity, str] = {
    "deformability": "lambda_1, lambda_2 or lambda_tilde",
    "spin": "chi_eff, spin_1z, a_1, tilt_1 or the like",
    "distance": "luminosity_distance in Mpc, or redshift",
    "weight": "weight or log_weight",
}


class Event(TypedDict):
    """An alert's name, and its probability for each kind of source, such as BNS or Terrestrial."""

    name: str
    classification: dict[str, float]


@dataclass
class Columns:
    """``header`` has the file's own names, less those that the user has spoken for.

    ``frame`` is that of masses whose names do not tell, and ``lambda_limit`` the end of each
    star's prior. Like ``tidal_prior``, each is None unless the file or its producer settles it.
    """

    values: Values
    header: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    frame: Literal["source", "detector"] | None = None
    tidal_prior: TidalPrior | None = None
    lambda_limit: float | None = None
    placeholder_distance: str = ""
    chirp_mass_only: bool = False
    mock: bool = False
    event: Event | None = None

    def override(self, stated: Values) -> None:
        """Let a stated lambda_tilde or chi_eff replace whatever the file says of it."""
        if "lambda_tilde" in stated:
            self.tidal_prior = "flat"
            self.values = {name: v for name, v in self.values.items() if "lambda" not in name}
        self.values |= stated
        self.notes += [f"{name} is {value[0]:g}, as given." for name, value in stated.items()]

    def question(self, quantity: Quantity) -> str:
        """What to ask about the columns that may hold the quantity; empty if there are none."""
        found = [written[:40] for written in self.header if may_be(quantity, written)]
        if not found:
            return ""
        listed = ", ".join(found[:_MOST_LISTED]) + ", ..." * (len(found) > _MOST_LISTED)
        return (
            f"a column that is not understood may hold a {quantity} ({listed}); pass "
            f"`columns={{'NAME': '{found[0]}'}}`, where NAME is {_CANDIDATES[quantity]}, or "
            f"`columns={{'{IGNORE}': '{found[0]}'}}`"
        )

    def require_understood(self, quantity: Quantity) -> None:
        """For a quantity that no known column gives, before going on without it."""
        if question := self.question(quantity):
            raise InputError(question)


def check_count(samples: int) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(f"has more than {MAX_SAMPLES:,} samples; thin them")


def checked(values: Values, name: str, low: float, high: float, rounding: float = 0) -> np.ndarray:
    """The column, which may stray from its range only by ``rounding``."""
    column = values[name]
    good = (low - rounding <= column) & (column <= high + rounding)
    if not good.all():
        row = int(np.argmin(good))
        where = f" in sample {row + 1}" if (column != column[0]).any() else ""
        value = "missing" if np.isnan(column[row]) else f"{column[row]:g}"
        raise InputError(f"{name} is {value}{where}, but must lie between {low:g} and {high:g}")
    return column.clip(low, high) if rounding else column
