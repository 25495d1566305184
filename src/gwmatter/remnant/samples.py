"""From whatever columns a file has to source-frame samples, with every assumption written down."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gwmatter.errors import require
from gwmatter.remnant import conversions
from gwmatter.remnant.columns import Columns, Values, checked
from gwmatter.remnant.frames import given_redshift, source_masses

MASS_RATIO_PRIOR = (0.7, 1.0)
_PRIOR_POINTS = 2000
_GOLDEN = (5**0.5 - 1) / 2


@dataclass
class Samples:
    """``tidal_prior`` is what the deformabilities were drawn from: uniform for each of the
    ``stars`` up to ``lambda_limit``, ``flat`` in lambda_tilde, or some ``eos`` prior."""

    total_mass: np.ndarray
    mass_ratio: np.ndarray
    lambda_tilde: np.ndarray | None
    chi_eff: np.ndarray | None
    weight: np.ndarray
    count: int
    tidal_prior: Literal["stars", "flat", "eos"]
    lambda_limit: float
    measures_mass_ratio: bool
    notes: list[str]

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
    require(frame in (None, "source", "detector"), "--frame is source or detector")
    values, notes = _aligned(columns.values), list(columns.notes)
    count = len(next(iter(values.values())))
    if columns.chirp_mass_only:
        size = max(count, _PRIOR_POINTS)
        values = {name: np.resize(column, size) for name, column in values.items()}
        # Golden-ratio steps cover the prior evenly at every chirp mass.
        values["mass_ratio"] = np.interp(np.arange(size) * _GOLDEN % 1, (0, 1), MASS_RATIO_PRIOR)
        notes.append(
            "The mass ratio is unmeasured, and averaged evenly from {} to {}.".format(
                *MASS_RATIO_PRIOR
            )
        )
    given = given_redshift(distance_mpc, redshift)
    mass_1, mass_2 = source_masses(values, frame, columns.frame, given, notes)
    tides = _lambda_tilde(values, mass_1, mass_2)
    under_eos = "eos" in columns.values
    is_flat = columns.flat_in_lambda_tilde or "lambda_common" in values or count == 1
    if "lambda_common" in values:
        notes.append(
            "The file assumes that both stars share an EOS, which fixes the ratio of their tides."
        )
    largest = max(values.get(name, np.zeros(1)).max() for name in ("lambda_1", "lambda_2"))
    return Samples(
        total_mass=mass_1 + mass_2,
        mass_ratio=np.minimum(mass_1, mass_2) / np.maximum(mass_1, mass_2),
        lambda_tilde=tides,
        chi_eff=_chi_eff(values, mass_1, mass_2, notes),
        weight=_weight(values, len(mass_1), notes),
        count=count,
        tidal_prior="eos" if under_eos else "flat" if is_flat else "stars",
        lambda_limit=5000 * max(1, np.ceil(largest / 5000)),
        measures_mass_ratio=not columns.chirp_mass_only,
        notes=notes,
    )


def _aligned(values: Values) -> Values:
    """Columns of one length. One that is all NaN was never filled in."""
    values = {name: column for name, column in values.items() if not np.isnan(column).all()}
    require(values, "has no samples under any known column name")
    length = max(map(len, values.values()))
    require(all(len(v) in (1, length) for v in values.values()), "its columns differ in length")
    return {name: np.broadcast_to(column, length) for name, column in values.items()}


def _lambda_tilde(values: Values, mass_1: np.ndarray, mass_2: np.ndarray) -> np.ndarray | None:
    if "lambda_tilde" in values:
        tides = checked(values, "lambda_tilde", 0, 1e7)
        return tides if tides.any() or len(tides) == 1 else None
    if "lambda_1" in values and "lambda_2" in values:
        lambdas = [checked(values, name, 0, 1e7) for name in ("lambda_1", "lambda_2")]
    elif "lambda_common" in values:
        common, cube = checked(values, "lambda_common", 0, 1e7), (mass_2 / mass_1) ** 3
        lambdas = [common * cube, common / cube]
    else:
        require(
            "lambda_1" not in values and "lambda_2" not in values,
            "has the deformability of only one star; add the other's, or lambda_tilde",
        )
        return None
    tides = conversions.lambdas_to_lambda_tilde(mass_1, mass_2, lambdas[0], lambdas[1])
    # An analysis with black-hole waveforms holds the tides at zero, and has not measured them.
    return tides if tides.any() else None


def _chi_eff(
    values: Values, mass_1: np.ndarray, mass_2: np.ndarray, notes: list[str]
) -> np.ndarray | None:
    if "chi_eff" in values:
        return checked(values, "chi_eff", -1, 1)
    spins = []
    for star in "12":
        size = f"a_{star}"
        if f"spin_{star}z" in values:
            spins.append(checked(values, f"spin_{star}z", -1, 1))
        elif size in values and f"cos_tilt_{star}" in values:
            spins.append(checked(values, size, -1, 1) * checked(values, f"cos_tilt_{star}", -1, 1))
        elif size in values and f"tilt_{star}" in values:
            spins.append(
                checked(values, size, -1, 1) * np.cos(checked(values, f"tilt_{star}", 0, 3.1416))
            )
        elif size in values and values[size].min() < 0:
            # LALInference's aligned runs keep a signed spin under the magnitude's name.
            spins.append(checked(values, size, -1, 1))
    if len(spins) < 2:
        notes.append("No aligned spins are given, so chi_eff is taken as zero.")
        return None
    return conversions.spins_to_chi_eff(mass_1, mass_2, spins[0], spins[1])


def _weight(values: Values, length: int, notes: list[str]) -> np.ndarray:
    if "weight" in values:
        weight = checked(values, "weight", 0, 1e300)
    elif "log_weight" in values:
        logs = checked(values, "log_weight", -np.inf, 1e300)
        weight = np.exp(logs - logs.max())
    else:
        return np.full(length, 1 / length)
    require(weight.sum() > 0, "its weights are all zero")
    weight = weight / weight.sum()
    notes.append(f"The samples are weighted, and worth {1 / np.sum(weight**2):.0f} equal ones.")
    return weight


def _median(values: np.ndarray, weight: np.ndarray) -> float:
    if np.ptp(weight) == 0:
        return float(np.median(values))
    return float(np.quantile(values, 0.5, weights=weight, method="inverted_cdf"))
