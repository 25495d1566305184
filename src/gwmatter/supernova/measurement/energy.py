"""The energy that a supernova at a known distance emitted in the map's band.

A source that shines alike in every direction emits (c³ D² / 4G) ∫ (ḣ₊² + ḣₓ²) dt. Each band's
excess energy measures its part of that. High frequencies carry much energy for little SNR, so the
bands are tied together by a prior that the spectrum is fairly smooth.
"""

from collections.abc import Sequence

import lal
import numpy as np

from gwmatter.learn.model import QUANTILES
from gwmatter.supernova.conditioning.maps import ENERGY_PER_PIXEL, box_variance, row_gains
from gwmatter.supernova.physics.axes import LONG, RATE
from gwmatter.supernova.physics.detectors import respond, sky_positions
from gwmatter.supernova.search.scan import Scan

_EDGES_HZ = (40, 100, 180, 280, 400, 540, 700, 880, 1060, 1240, 1420, 1610)
# From one band to the next, the log of the energy in a row changes by about this much.
_ROUGHNESS = 0.9
# The error of a band's excess that grows with it: calibration, and where in the band it lies.
_RELATIVE_ERROR = 0.15
# The log-normal scatter of a source's brightness towards us, about its mean over directions.
_BEAMING = 0.4
_DRAWS, _LEVELS = 4000, 300


def emitted_energy(
    on: Scan,
    detectors: Sequence[str],
    bounce: float,
    distance_kpc: float,
    ra_deg: float | None,
    dec_deg: float | None,
) -> dict[str, float]:
    """Its 5, 50 and 95% points in solar masses. The prior is flat in amplitude."""
    rng, after = np.random.default_rng(0), LONG.map_times >= -0.03
    live, bands = on.live[:, after], np.digitize(LONG.map_frequencies, _EDGES_HZ) - 1
    rows = np.bincount(bands)
    # The (detector, row) squared SNR of one solar mass, for an antenna response of one.
    metres = 1e3 * lal.PC_SI * distance_kpc
    squared_strain = lal.MRSUN_SI * lal.C_SI / (np.pi * metres * LONG.map_frequencies) ** 2
    yields = RATE * row_gains(on.gains) * squared_strain * live.mean(axis=1, keepdims=True)
    # Each detector counts by its sensitivity.
    weights = yields / yields.sum(axis=0)
    excess = np.bincount(bands, (on.excess[:, after].sum(axis=1) * weights).sum(axis=0))
    per_energy = np.bincount(bands, (weights * yields).sum(axis=0)) / ENERGY_PER_PIXEL
    pixels = np.array([box_variance(1000, count) / 1000 for count in live.sum(axis=1)]).clip(0)
    noise = np.sqrt(np.bincount(bands, pixels @ weights**2))
    seen = _draw_spectra(excess / per_energy, noise / per_energy, rng) @ rows

    sky = sky_positions(ra_deg, dec_deg, _DRAWS, rng)
    patterns = respond(detectors, sky, np.full(_DRAWS, bounce)).patterns ** 2
    # From wholly in one polarisation to evenly in both.
    in_plus = rng.uniform(0.4, 1.4, (_DRAWS, 1)).clip(max=1)
    fractions = (weights * yields).sum(axis=1) / (weights * yields).sum()
    response = (in_plus * patterns[..., 0] + (1 - in_plus) * patterns[..., 1]) @ fractions
    energy = seen / response * rng.lognormal(0, _BEAMING, _DRAWS)
    return dict(zip(QUANTILES, np.quantile(energy, list(QUANTILES.values())).tolist(), strict=True))


def _draw_spectra(measured: np.ndarray, error: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(draw, band) true values, whose logarithm is a random walk over the bands."""
    levels = np.geomspace(error.min() / 300, 3 * (measured + 3 * error).max(), _LEVELS)
    spread = np.hypot(error[:, None], _RELATIVE_ERROR * levels)
    likelihood = np.exp(-0.5 * ((measured[:, None] - levels) / spread) ** 2) / spread + 1e-200
    likelihood *= levels ** (0.5 / len(measured))
    # Heavy tails allow for a spectrum that stops short.
    steps = (1 + (np.log(levels[:, None] / levels) / _ROUGHNESS) ** 2 / 4) ** -2.5
    beliefs = [likelihood[0] / likelihood[0].sum()]
    for own in likelihood[1:]:
        beliefs.append((belief := own * (steps @ beliefs[-1])) / belief.sum())
    drawn, given = [], np.ones((_DRAWS, _LEVELS))
    for belief in reversed(beliefs):
        below = (given * belief).cumsum(axis=1)
        drawn.append((below < rng.random((_DRAWS, 1)) * below[:, -1:]).sum(axis=1))
        given = steps[drawn[-1]]
    return levels[np.transpose(drawn[::-1])]
