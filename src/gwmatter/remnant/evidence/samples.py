"""From whatever columns a file has to source-frame samples, with every assumption written down."""

from dataclasses import dataclass, replace

import numpy as np

from gwmatter.errors import require
from gwmatter.remnant.physics import conversions
from gwmatter.remnant.readers.posteriors import spins, tidal
from gwmatter.remnant.readers.posteriors.columns import Columns, Event, TidalPrior, Values, checked
from gwmatter.remnant.readers.posteriors.frames import (
    detector_masses,
    given_redshift,
    source_masses,
)

# Causality allows no heavier neutron star, whatever the EOS.
HEAVIEST_STAR = 3.0
MOST_BLACK_HOLE = 0.99
MASS_RATIO_PRIOR = (0.7, 1.0)
# An unknown distance spreads a source-frame chirp mass by 2% at 160 Mpc, and by this at about
# 1 Gpc. Binaries as alike as the Galaxy's, of 1.33 ± 0.09 solar masses a star, spread by 16%.
_WIDEST_CHIRP_MASS = 0.12
# In seconds, and far more than any rounding of a GPS time.
_LONGEST_SPAN = 10_000
_PRIOR_POINTS = 2000
_GOLDEN = (5**0.5 - 1) / 2


@dataclass
class Samples:
    """``tidal_prior`` is what the deformabilities were drawn from, and ``lambda_limit`` where
    a prior on each star ends."""

    total_mass: np.ndarray
    mass_ratio: np.ndarray
    lambda_tilde: np.ndarray | None
    chi_eff: np.ndarray | None
    weight: np.ndarray
    count: int
    tidal_prior: TidalPrior
    lambda_limit: float
    measures_mass_ratio: bool
    mock: bool
    event: Event | None
    notes: list[str]

    @property
    def worth(self) -> float:
        """How many samples of equal weight they are worth."""
        return float(1 / np.sum(self.weight**2))

    def medians(self) -> dict[str, float | None]:
        measured = {
            "total_mass_source": self.total_mass,
            "mass_ratio": self.mass_ratio if self.measures_mass_ratio else None,
            "lambda_tilde": self.lambda_tilde,
            "chi_eff": self.chi_eff,
        }
        return {
            name: None if v is None else _median(v, self.weight) for name, v in measured.items()
        }


def to_samples(
    columns: Columns,
    frame: str | None = None,
    distance_mpc: float | None = None,
    redshift: float | None = None,
) -> Samples:
    notes = ["This is a mock or test event, not a real merger."] * columns.mock + columns.notes
    columns = replace(columns, values=aligned(columns.values, notes), notes=notes)
    count = len(next(iter(columns.values.values())))
    if columns.chirp_mass_only:
        _spread_mass_ratio(columns, max(count, _PRIOR_POINTS))
    masses = source_masses(columns, frame, given_redshift(distance_mpc, redshift))
    mass_ratio, weight = masses.min(axis=0) / masses.max(axis=0), _weight(columns, masses.shape[1])
    # An alert's bins are wide on purpose, and a black hole gets a refusal of its own.
    if (
        not columns.chirp_mass_only
        and weight @ (masses.max(axis=0) > HEAVIEST_STAR) < MOST_BLACK_HOLE
    ):
        _require_one_binary(columns.values, masses, weight)
    return Samples(
        total_mass=masses.sum(axis=0),
        mass_ratio=mass_ratio,
        lambda_tilde=tidal.lambda_tilde(columns, *masses),
        chi_eff=spins.chi_eff(columns, *masses),
        weight=weight,
        count=count,
        tidal_prior=tidal.tidal_prior(columns, mass_ratio),
        lambda_limit=tidal.lambda_limit(columns),
        measures_mass_ratio=not columns.chirp_mass_only,
        mock=columns.mock,
        event=columns.event,
        notes=notes,
    )


def aligned(values: Values, notes: list[str]) -> Values:
    """Columns of one length. One that is all NaN was never filled in."""
    require(
        all(map(len, values.values())), "has a column with no samples; check that the run finished"
    )
    empty = [name for name, column in values.items() if np.isnan(column).all()]
    require(
        not any("weight" in name for name in empty),
        "its weights are all missing; mend them, or pass `columns={'ignore': 'THEIRS'}`",
    )
    notes += [f"{name} has no values, and is not used." for name in empty]
    values = {name: column for name, column in values.items() if name not in empty}
    require(values, "has no samples under any known column name; name them with `columns`")
    length = max(map(len, values.values()))
    require(all(len(v) in (1, length) for v in values.values()), "its columns differ in length")
    return {name: np.broadcast_to(column, length) for name, column in values.items()}


def _spread_mass_ratio(columns: Columns, size: int) -> None:
    columns.values = {name: np.resize(column, size) for name, column in columns.values.items()}
    # Golden-ratio steps cover the prior evenly at every chirp mass.
    steps = np.arange(size) * _GOLDEN % 1
    columns.values["mass_ratio"] = np.interp(steps, (0, 1), MASS_RATIO_PRIOR)
    columns.notes.append(
        "The mass ratio is unmeasured, and averaged evenly from {} to {}.".format(*MASS_RATIO_PRIOR)
    )


def _require_one_binary(values: Values, masses: np.ndarray, weight: np.ndarray) -> None:
    """Thousands of cycles fix one binary's chirp mass, in the detector frame, and its time."""
    fault = "is a list of different binaries, not the posterior of one"
    remedy = (
        "pass `each` for an answer on each (predict_each in Python), or give one binary's samples"
    )
    if "geocent_time" in values:
        require(
            not np.ptp(values["geocent_time"]) > _LONGEST_SPAN,
            f"{fault}: its mergers are hours apart; {remedy}",
        )
    spread = _chirp_mass_spread(masses, weight)
    if spread <= _WIDEST_CHIRP_MASS:
        return
    if (seen := detector_masses(values, masses)) is None:
        remedy += ". A distant binary's samples need their distance beside them"
    else:
        spread = _chirp_mass_spread(seen, weight)
    require(
        spread <= _WIDEST_CHIRP_MASS, f"{fault}: its chirp masses differ by {spread:.0%}; {remedy}"
    )


def _chirp_mass_spread(masses: np.ndarray, weight: np.ndarray) -> float:
    """The width of the 90% interval, as a fraction of its middle."""
    chirp_mass = conversions.components_to_chirp_mass(*masses)
    low, high = np.quantile(chirp_mass, [0.05, 0.95], weights=weight, method="inverted_cdf")
    return 2 * (high - low) / (high + low)


def _weight(columns: Columns, length: int) -> np.ndarray:
    values = columns.values
    if "weight" in values:
        weight = checked(values, "weight", 0, np.finfo(float).max)
    elif "log_weight" in values:
        logs = checked(values, "log_weight", -np.inf, 1e300)
        weight = np.exp(logs - max(logs.max(), -1e300))
    else:
        columns.require_understood("weight")
        return np.full(length, 1 / length)
    require(weight.any(), "its weights are all zero")
    weight = weight / weight.max()
    weight /= weight.sum()
    columns.notes.append(
        f"The samples are weighted, and worth {1 / np.sum(weight**2):.0f} equal ones."
    )
    return weight


def _median(values: np.ndarray, weight: np.ndarray) -> float:
    if np.ptp(weight) == 0:
        return float(np.median(values))
    return float(np.quantile(values, 0.5, weights=weight, method="inverted_cdf"))
