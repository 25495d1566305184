"""lambda_tilde, from whichever deformabilities a file has, and the prior that they came from."""

import numpy as np

from gwmatter.errors import require
from gwmatter.remnant.physics import conversions
from gwmatter.remnant.readers.posteriors.columns import Columns, TidalPrior, Values, checked

_STARS = ("lambda_1", "lambda_2")
# What converting between parameters in single precision can take from a deformability of zero.
_ROUNDING = 1e-3
# Where most releases end each star's prior.
_USUAL_LIMIT = 5000


def lambda_tilde(columns: Columns, mass_1: np.ndarray, mass_2: np.ndarray) -> np.ndarray | None:
    values = columns.values
    if "lambda_tilde" in values:
        return _deformability(values, "lambda_tilde")
    if all(name in values for name in _STARS):
        lambda_1, lambda_2 = (_deformability(values, name) for name in _STARS)
    elif "lambda_common" in values:
        columns.notes.append(
            "The file assumes that both stars share an EOS, which fixes the ratio of their "
            "deformabilities."
        )
        common, cube = _deformability(values, "lambda_common"), (mass_2 / mass_1) ** 3
        lambda_1, lambda_2 = common * cube, common / cube
    else:
        columns.require_understood("deformability")
        require(
            not any(name in values for name in _STARS),
            "has the deformability of only one star; add the other's, or lambda_tilde",
        )
        return None
    combined = conversions.lambdas_to_lambda_tilde(mass_1, mass_2, lambda_1, lambda_2)
    # Black-hole waveforms hold the deformabilities at zero, which is no measurement.
    return combined if combined.any() else None


def tidal_prior(columns: Columns, mass_ratio: np.ndarray) -> TidalPrior:
    """What the file says or, failing that, what its samples allow."""
    values = columns.values
    if columns.tidal_prior:
        return columns.tidal_prior
    if "lambda_common" in values or len(mass_ratio) == 1:
        return "flat"
    if all(name in values for name in _STARS):
        stars = np.array([values[name] for name in _STARS])
    elif "lambda_tilde" in values and "delta_lambda_tilde" in values:
        stars = conversions.lambda_tildes_to_lambdas(
            values["lambda_tilde"], values["delta_lambda_tilde"], mass_ratio
        )
    else:
        return "stars"
    # No prior on each star gives negative values, and with one star fixed the other's is flat.
    is_flat = np.mean(stars.min(axis=0) < -1) > 0.001 or not np.ptp(stars, axis=1).all()
    return "flat" if is_flat else "stars"


def lambda_limit(columns: Columns) -> float:
    """The end of the prior on each star's deformability."""
    largest = max(np.nanmax(columns.values.get(name, 0)) for name in _STARS)
    if columns.lambda_limit and largest <= columns.lambda_limit:
        return columns.lambda_limit
    return _USUAL_LIMIT * max(1, np.ceil(largest / _USUAL_LIMIT))


def _deformability(values: Values, name: str) -> np.ndarray:
    return checked(values, name, 0, 1e7, _ROUNDING)
