"""How detectors respond to a wave: LALSuite's antenna patterns and delays."""

from collections.abc import Sequence
from dataclasses import dataclass

import lal
import numpy as np
from scipy import fft

from gwmatter.errors import require
from gwmatter.supernova.physics.axes import grid_of


@dataclass
class Response:
    """(event, detector, polarisation) antenna patterns, and (event, detector) seconds of delay
    after the Earth's centre."""

    patterns: np.ndarray
    delays: np.ndarray

    def project(self, strain: np.ndarray) -> np.ndarray:
        """(event, detector, frequency) spectra of (event, polarisation, time) strain."""
        patterns = self.patterns[..., : strain.shape[1]].astype(strain.dtype)
        frequencies = grid_of(strain).frequencies.astype("f4")
        phase = (-2 * np.pi * self.delays[..., None]).astype("f4") * frequencies
        return fft.rfft(patterns @ strain) * (np.cos(phase) + 1j * np.sin(phase))


def check_detectors(detectors: Sequence[str]) -> None:
    for name in detectors:
        require(
            name in lal.cached_detector_by_prefix, f"{name} is not a detector; try H1, L1, V1 or K1"
        )
    require(0 < len(set(detectors)) == len(detectors), "name each detector once")


def check_sky(ra_deg: float | None, dec_deg: float | None) -> None:
    require(
        (ra_deg is None) == (dec_deg is None),
        "give both right ascension and declination, or neither",
    )
    require(
        ra_deg is None or dec_deg is None or (abs(ra_deg) <= 360 and abs(dec_deg) <= 90),
        "the sky position is in degrees: right ascension 0 to 360, declination -90 to 90",
    )


def sky_positions(
    ra_deg: float | None, dec_deg: float | None, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(event, 3) right ascension, declination and polarisation angle in radians; what is not
    given is drawn isotropically."""
    sky = np.column_stack(
        [
            rng.uniform(0, 2 * np.pi, count),
            np.arcsin(rng.uniform(-1, 1, count)),
            rng.uniform(0, np.pi, count),
        ]
    )
    if ra_deg is not None and dec_deg is not None:
        sky[:, :2] = np.radians([ra_deg, dec_deg])
    return sky


def light_seconds(first: str, second: str) -> float:
    """The longest delay between two detectors."""
    here, there = (lal.cached_detector_by_prefix[name].location for name in (first, second))
    return float(np.linalg.norm(here - there) / lal.C_SI)


def respond(detectors: Sequence[str], sky: np.ndarray, gps: np.ndarray) -> Response:
    patterns, delays = np.empty((len(sky), len(detectors), 2)), np.empty((len(sky), len(detectors)))
    sites = [lal.cached_detector_by_prefix[name] for name in detectors]
    sites = [(site.response, site.location) for site in sites]
    for event, ((ra, dec, angle), seconds) in enumerate(
        zip(sky.tolist(), gps.tolist(), strict=True)
    ):
        time = lal.LIGOTimeGPS(seconds)
        sidereal = lal.GreenwichMeanSiderealTime(time)
        for k, (tensor, location) in enumerate(sites):
            patterns[event, k] = lal.ComputeDetAMResponse(tensor, ra, dec, angle, sidereal)
            delays[event, k] = lal.TimeDelayFromEarthCenter(location, ra, dec, time)
    return Response(patterns, delays)
