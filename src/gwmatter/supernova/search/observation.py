"""The strain around one bounce: chosen, whitened and scanned."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import SupportsFloat, cast

import lal
import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.supernova.conditioning.gates import Gate, Stretch, between_gaps, merged, within
from gwmatter.supernova.conditioning.pieces import SHORTEST_SECONDS, whiten_together
from gwmatter.supernova.physics.detectors import respond
from gwmatter.supernova.readers.strain.files import Source, Strain, read_strains
from gwmatter.supernova.search.scan import Scan, scan
from gwmatter.supernova.search.transients import transients_in

# GPS seconds, as a number or text; or UTC, as a datetime, ISO text or an astropy Time.
Moment = SupportsFloat | str | datetime
# How much strain either side of the bounce is used, and how much there must be.
SPAN_SECONDS = 48
NEEDED_SECONDS = (-1.3, 2.0)
_UNGATED_SECONDS = 8
# How many transients are tried, and how much either side of each is cut out.
_MOST_CUTS = 8
_CUT_SECONDS = 0.08


@dataclass
class Observation:
    """The ``scans`` of ``strains``, from which transients were ``cut``: each is a detector and its
    seconds after the bounce."""

    strains: list[Stretch]
    scans: list[Scan]
    cut: list[tuple[str, float]]


def to_gps(time: Moment) -> float:
    """From a GPS time, a datetime, or ISO text; a time with no zone is UTC."""
    try:
        gps = float(cast(SupportsFloat, getattr(time, "gps", time)))
    except (TypeError, ValueError):
        try:
            moment = (
                time
                if isinstance(time, datetime)
                else datetime.fromisoformat(str(time).removesuffix("UTC").strip())
            )
        except ValueError:
            raise InputError(
                f"`bounce={time}` is neither a GPS time nor UTC, as in 2020-01-29T06:54:50.25"
            ) from None
        moment = moment.replace(tzinfo=moment.tzinfo or UTC)
        require(1990 < moment.year < 2040, f"`bounce={time}` must lie between 1990 and 2040")
        gps = lal.UTCToGPS(moment.utctimetuple()) + moment.microsecond / 1e6
    require(0 <= gps < 2e9, f"`bounce={time}` is no GPS time")
    return gps


def strain_around(
    sources: Sequence[Source], bounce: float, channels: Sequence[str] = ()
) -> list[Stretch]:
    """Each detector's unbroken strain around the bounce, joined across its files."""
    span = (int(bounce) - SPAN_SECONDS, int(bounce) + SPAN_SECONDS)
    by_detector: dict[str, list[Strain]] = {}
    for strain in read_strains(sources, span, channels):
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
    require(
        _ungated_seconds(strains) >= _UNGATED_SECONDS,
        f"{max(strains, key=lambda s: len(s.gates)).source}: gates leave "
        f"{_ungated_seconds(strains):.1f} s to measure the noise, and that needs "
        f"{_UNGATED_SECONDS}; give more strain, or leave this detector out",
    )
    return strains


def observe(
    strains: list[Stretch], bounce: float, ra_deg: float | None, dec_deg: float | None
) -> Observation:
    """A scan that adds the detectors' energies and, given a sky position, a coherent one.

    Detectors that are nearly aligned, like H1 and L1, barely feel one of the two polarisations, and
    the coherent map all but ignores it. A signal that is loud there shows only in the first scan.
    """
    mended, whole = strains, whiten_together(strains)
    added = scan(mended, whole, bounce, None)
    cut, tried = [], []
    for _ in range(_MOST_CUTS):
        untried = (t for t in transients_in(added) if (t.index, t.column) not in tried)
        if not (transient := next(untried, None)):
            break
        tried.append((transient.index, transient.column))
        time = float(added.times[transient.column])
        trial = _cut_out(mended, transient.index, bounce + time)
        if _ungated_seconds(trial) < _UNGATED_SECONDS:
            continue
        whitened = whiten_together(trial)
        if transient.is_gone_from(rescan := scan(trial, whitened, bounce, None)):
            mended, whole, added = trial, whitened, rescan
            cut.append((strains[transient.index].detector, time))
    scans = [added]
    if ra_deg is not None and dec_deg is not None:
        # The map adds both polarisations, so their angle does not matter.
        sky = np.radians([[ra_deg, dec_deg, 0]])
        response = respond([strain.detector for strain in strains], sky, np.array([bounce]))
        scans.append(scan(mended, whole, bounce, response))
    return Observation(strains, scans, cut)


def _cut_out(strains: list[Stretch], index: int, time: float) -> list[Stretch]:
    gates = merged([*strains[index].gates, Gate(time - _CUT_SECONDS, time + _CUT_SECONDS)])
    return [replace(s, gates=gates) if k == index else s for k, s in enumerate(strains)]


def _ungated_seconds(strains: list[Stretch]) -> float:
    """The noise is measured a second at a time, in steps of half a second."""
    start, end = max(s.start for s in strains), min(s.end for s in strains)
    gates = [gate for strain in strains for gate in strain.gates]
    return float(np.sum(~within(gates, np.arange(start + 0.5, end - 0.5, 0.5), margin=0.5)) / 2)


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


def _through(strain: Strain, bounce: float) -> Stretch:
    start, end = (bounce + offset for offset in NEEDED_SECONDS)
    require(
        strain.start <= start and end <= strain.end,
        f"{strain.source}: does not cover {-NEEDED_SECONDS[0]} s before to {NEEDED_SECONDS[1]} s "
        f"after GPS {bounce:.3f}; check `bounce`, or add the neighbouring file",
    )
    for part in between_gaps(strain):
        if part.start <= start and end <= part.end:
            return part
    raise InputError(
        f"{strain.source}: has a gap (NaNs, a constant or flagged seconds) at the bounce; "
        "leave this detector out"
    )
