"""The strain around one bounce: whitened, mapped, and with its own noise beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import lal
import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.supernova import maps
from gwmatter.supernova.axes import HOP, MAP_TIMES, RATE, WINDOW
from gwmatter.supernova.detectors import respond
from gwmatter.supernova.noise import SHORTEST_SECONDS, whiten_together
from gwmatter.supernova.strain import Strain, read_strain
from gwmatter.supernova.whitening import EDGE_SECONDS

# How much strain either side of the bounce is used, and how much there must be.
SPAN_SECONDS = 48
NEEDED_SECONDS = (-1.3, 2.0)
# The signal may ring on through this time, which is therefore no sample of noise.
_SIGNAL_SECONDS = (-0.2, 2.0)
# Whitening smears up to this share of a glitch's energy over a second either side of it.
_ECHO_SHARE = 0.04
_LOUD_GLITCH_SNR = 35


@dataclass
class Observation:
    """(frequency, time) likelihood maps at the bounce and away from it, and the (frequency, time)
    excess energy of all detectors at the bounce. In the ``swamped`` detectors, a glitch's echo
    could pass for a signal."""

    on_source: np.ndarray
    off_source: list[np.ndarray]
    excess: np.ndarray
    seconds: float
    swamped: list[str]


def to_gps(time: Any) -> float:
    """From a GPS time, a datetime, or ISO text; a time with no zone is UTC."""
    try:
        gps = float(getattr(time, "gps", time))
    except (TypeError, ValueError):
        try:
            moment = (
                time
                if isinstance(time, datetime)
                else datetime.fromisoformat(str(time).removesuffix("UTC").strip())
            )
        except ValueError:
            raise InputError(
                f"--bounce {time} is neither a GPS time nor UTC, as in 2020-01-29T06:54:50.25"
            ) from None
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        require(1990 < moment.year < 2040, f"--bounce {time} must lie between 1990 and 2040")
        gps = lal.UTCToGPS(moment.utctimetuple()) + moment.microsecond / 1e6
    require(0 <= gps < 2e9, f"--bounce {time} is no GPS time")
    return gps


def strain_around(sources: Sequence[Any], bounce: float) -> list[Strain]:
    """Each detector's unbroken strain around the bounce, joined across its files."""
    span = (int(bounce) - SPAN_SECONDS, int(bounce) + SPAN_SECONDS)
    by_detector: dict[str, list[Strain]] = {}
    for source in sources:
        strain = read_strain(source, span)
        by_detector.setdefault(strain.detector, []).append(strain)
    require(by_detector, "no strain was given")
    strains = [_through(_joined(parts), bounce) for _, parts in sorted(by_detector.items())]
    shared = min(s.end for s in strains) - max(s.start for s in strains)
    require(
        shared >= SHORTEST_SECONDS,
        f"{min(strains, key=lambda s: s.end - s.start).source}: {shared:.1f} unbroken seconds "
        "are too "
        f"short to measure the noise; give {SHORTEST_SECONDS} or more",
    )
    return strains


def observe(
    strains: list[Strain], bounce: float, ra_deg: float | None, dec_deg: float | None
) -> Observation:
    response = None
    if ra_deg is not None and dec_deg is not None:
        # The map adds both polarisations, so their angle does not matter.
        sky = np.radians([[ra_deg, dec_deg, 0]])
        response = respond([strain.detector for strain in strains], sky, np.array([bounce]))
    whole = whiten_together(strains)
    # The columns are laid out so that one of them is the first of a training map.
    opening = round((bounce + MAP_TIMES[0] - whole.start) * RATE) - WINDOW // 2
    before = (opening - maps.MARGIN) // HOP
    first = opening - before * HOP
    columns = (whole.whitened.shape[1] - maps.MARGIN - WINDOW - first) // HOP + 1
    delays = np.zeros((1, len(strains))) if response is None else response.delays
    amplitudes = maps.pixels(whole.whitened[None], delays, first, columns)

    times = MAP_TIMES[0] + (np.arange(columns) - before) * HOP / RATE
    quiet = [times < _SIGNAL_SECONDS[0], times > _SIGNAL_SECONDS[1]]
    # Whitening leaves each row's level a little off, most of all near lines. The cap keeps a
    # glitch from raising a level, and removes e^-6 of Gaussian noise's.
    level = np.minimum(np.abs(amplitudes[:, :, quiet[0] | quiet[1]]) ** 2, 6).mean(
        axis=2, keepdims=True
    )
    amplitudes /= np.sqrt(level / (1 - np.exp(-6)))
    energy = maps.likelihood_map(amplitudes, whole.gains, response)[0]
    on = slice(before, before + len(MAP_TIMES))
    excess = np.abs(amplitudes[0]) ** 2 - 1
    return Observation(
        on_source=energy[:, on],
        off_source=[energy[:, part] for part in quiet],
        excess=excess[:, on].sum(axis=0).T,
        seconds=columns * HOP / RATE,
        swamped=[
            s.detector for s, own in zip(strains, excess, strict=True) if _is_swamped(own, times)
        ],
    )


def _is_swamped(excess: np.ndarray, times: np.ndarray) -> bool:
    """Whether a short, loud transient nearby explains one detector's (time, frequency) excess."""
    squared_snr = excess.sum(axis=1) * maps.ENERGY_PER_PIXEL
    nearby = (times > MAP_TIMES[0] - EDGE_SECONDS) & (times < MAP_TIMES[-1] + EDGE_SECONDS)
    transient = np.abs(times - times[np.argmax(squared_snr * nearby)]) < 0.06
    rest = (times >= MAP_TIMES[0]) & (times <= MAP_TIMES[-1]) & ~transient
    loudness = squared_snr[transient].sum()
    return loudness > _LOUD_GLITCH_SNR**2 and squared_snr[rest].sum() < _ECHO_SHARE * loudness


def _joined(parts: list[Strain]) -> Strain:
    filled = (
        sorted((part for part in parts if len(part.data)), key=lambda part: part.start) or parts[:1]
    )
    whole = filled[0]
    for part in filled[1:]:
        gap = round((part.start - whole.end) * whole.rate)
        require(
            gap >= 0 and part.rate == whole.rate,
            f"{whole.source} and {part.source} are both {part.detector} and cannot be joined; "
            "give one",
        )
        data = np.concatenate([whole.data, np.full(gap, np.nan), part.data])
        whole = replace(
            whole,
            data=data,
            missing=whole.missing | part.missing,
            flagged=whole.flagged | part.flagged,
        )
    return whole


def _through(strain: Strain, bounce: float) -> Strain:
    start, end = (bounce + offset for offset in NEEDED_SECONDS)
    require(
        strain.start <= start and end <= strain.end,
        f"{strain.source}: does not cover {-NEEDED_SECONDS[0]} s before to {NEEDED_SECONDS[1]} s "
        f"after GPS {bounce:.3f}; check --bounce, or add the neighbouring file",
    )
    for part in strain.unbroken():
        if part.start <= start and end <= part.end:
            return part
    raise InputError(
        f"{strain.source}: has NaNs or a flagged gap at the bounce; leave this detector out"
    )
