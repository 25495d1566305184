"""The strain around one bounce: the stretch to search, and the rest to learn the noise from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise
from typing import SupportsFloat, cast

import lal
import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.supernova.conditioning.gates import Stretch, between_gaps, within
from gwmatter.supernova.conditioning.pieces import SHORTEST_SECONDS
from gwmatter.supernova.readers.strain.files import Source, Strain, read_strains

# GPS seconds, as a number or text; or UTC, as a datetime, ISO text or an astropy Time.
Moment = SupportsFloat | str | datetime
# How much strain either side of the bounce is whitened with it, and how much there must be.
SPAN_SECONDS = 48
NEEDED_SECONDS = (-1.3, 2.0)
UNGATED_SECONDS = 8
# The most of one detector's strain that the background takes.
BACKGROUND_SECONDS = 4096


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


def read_around(
    sources: Sequence[Source],
    bounce: float,
    channels: Sequence[str] = (),
    seconds: int = SPAN_SECONDS,
) -> list[Strain]:
    """Each detector's strain within that many seconds of the bounce, joined across its files."""
    by_detector: dict[str, list[Strain]] = {}
    for strain in read_strains(sources, (int(bounce) - seconds, int(bounce) + seconds), channels):
        by_detector.setdefault(strain.detector, []).append(strain)
    require(by_detector, "no strain was given")
    return [_joined(parts) for _, parts in sorted(by_detector.items())]


def through_bounce(given: list[Strain], bounce: float) -> list[Stretch]:
    """Each detector's unbroken strain near the bounce."""
    span = (int(bounce) - SPAN_SECONDS, int(bounce) + SPAN_SECONDS)
    strains = [_through(strain.between(*span), bounce) for strain in given]
    shared = min(s.end for s in strains) - max(s.start for s in strains)
    require(
        shared >= SHORTEST_SECONDS,
        f"{min(strains, key=lambda s: s.end - s.start).source}: {shared:.1f} unbroken seconds "
        "are too "
        f"short to measure the noise; give {SHORTEST_SECONDS} or more",
    )
    require(
        ungated_seconds(strains) >= UNGATED_SECONDS,
        f"{max(strains, key=lambda s: len(s.gates)).source}: gates leave "
        f"{ungated_seconds(strains):.1f} s to measure the noise, and that needs "
        f"{UNGATED_SECONDS}; give more strain, or leave this detector out",
    )
    return strains


def further_stretches(strain: Strain, used: tuple[float, float]) -> Iterator[Stretch]:
    """Stretches that are long enough to whiten, outside a GPS span and nearest to it first."""
    spans: list[tuple[float, float]] = []
    for start, end in ((strain.start, used[0]), (used[1], strain.end)):
        count = int(np.ceil((end - start) / (2 * SPAN_SECONDS)))
        spans += pairwise(np.linspace(start, end, max(count, 0) + 1).round())
    left = BACKGROUND_SECONDS - (used[1] - used[0])
    for span in sorted(spans, key=lambda span: abs(sum(span) - sum(used))):
        for stretch in between_gaps(strain.between(*span)) if left > 0 else ():
            if (
                stretch.end - stretch.start >= SHORTEST_SECONDS
                and np.ptp(stretch.data) > 0
                and ungated_seconds([stretch]) >= UNGATED_SECONDS
            ):
                left -= stretch.end - stretch.start
                yield stretch


def ungated_seconds(strains: list[Stretch]) -> float:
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
