"""What the models that start from the published threshold believe before they see a simulation."""

from typing import NamedTuple

import numpy as np

from gwmatter.remnant import corrected as term

FORMS = ("published", "slopes", "sides", "fading")
# Log-odds a solar mass, for the first stage and the later ones. Thresholds are found to about 0.04.
_SHARPNESS = np.array([25.0, 5.0])
_SHARPNESS_SCALE = np.array([15.0, 5.0])
# How far the published threshold may be off, in solar masses; and its slopes, as a fraction.
_OFFSET, _SLOPES = 0.1, 0.3
_NEARLY_EQUAL = 0.85
_LAST_PUBLISHED_RATIO = 0.7


class Prior(NamedTuple):
    """(first/later stage, term) Gaussians of log-odds, and the (first/later,) scatter of families.

    A scale of zero fixes a coefficient.
    """

    mean: np.ndarray
    scale: np.ndarray
    scatter: np.ndarray


def formula_prior(slope: int = term.MARGIN) -> Prior:
    mean, scale = np.zeros((2, 2, term.BUMPS + len(term.BUMP_RATIOS)))
    mean[:, slope], scale[:, slope] = _SHARPNESS, _SHARPNESS_SCALE
    scale[0, [term.OFFSET, term.GRAVITY]], scale[1, term.OFFSET] = _OFFSET * _SHARPNESS[0], 5
    return Prior(mean, scale, np.zeros(2))


def corrected_prior(
    form: str, asymmetry: float, scatter: float, later: float, offset: float | None
) -> Prior:
    """``offset`` is None where the maximum mass is not known."""
    mean, scale, _ = formula_prior(term.DISTANCE)
    scale[1, [term.MAX_MASS, term.RADIUS]] = _SHARPNESS[1]
    if form == "slopes":
        scale[0, [term.MAX_MASS, term.RADIUS]] = _SLOPES * _SHARPNESS[0]
    if form in ("sides", "fading"):
        for each in (mean[0], scale[0]):
            each[[term.ABOVE, term.BELOW if form == "sides" else term.FADING]] = each[term.DISTANCE]
            each[term.DISTANCE] = 0
    # Past the published fit's last mass ratio, the doubt doubles with every 0.2.
    beyond = 2 ** (np.maximum(_LAST_PUBLISHED_RATIO - term.BUMP_RATIOS, 0) / 0.2)
    scale[:, term.BUMPS :] = np.outer([asymmetry * _SHARPNESS[0], later], beyond)
    if offset is not None:
        scale[0, term.OFFSET] = offset * _SHARPNESS[0]
        scale[0, term.BUMPS :] *= term.BUMP_RATIOS < _NEARLY_EQUAL
    return Prior(mean, scale, np.array([scatter * _SHARPNESS[0], later]))


def physical(draws: np.ndarray, members: int) -> np.ndarray:
    """For each stage, the first of the (draw, stage, term) draws in which no heavier or more
    compact binary lasts longer. If there are too few, the nearest others are made so."""
    lowest = np.full(draws.shape, -np.inf)
    lowest[..., [term.MARGIN, term.DISTANCE, term.ABOVE, term.BELOW, term.FADING]] = 0
    slope = np.maximum(draws[..., term.DISTANCE], 0)
    lowest[..., term.MAX_MASS], lowest[..., term.RADIUS] = -term.SPARE_SLOPE * slope, -slope
    best = np.argsort((lowest - draws).max(axis=2).clip(0), axis=0, kind="stable")[:members]
    return np.take_along_axis(np.maximum(draws, lowest), best[..., None], axis=0)
