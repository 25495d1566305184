"""What every strain format comes down to: named channels, each an evenly sampled series."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gwmatter.errors import require

MAX_SAMPLES = 2**28
TOO_LONG = "is too long; cut it to under four hours"

Span = tuple[float, float]
ALL_TIME = (-np.inf, np.inf)


@dataclass
class Series:
    """Samples from GPS time ``start``, at ``rate`` Hz. A mask may name its ``bits``."""

    start: float
    rate: float
    data: np.ndarray
    bits: Sequence[str] = ()


@dataclass
class Channel:
    """``read`` gives what it has of a GPS span. ``labels`` may name its detector, best first."""

    name: str
    read: Callable[[Span], Series]
    labels: Sequence[str] = ()
    injected: bool = False


def samples_within(start: float, rate: float, length: int, span: Span) -> slice:
    first, last = np.clip(np.rint((np.array(span) - start) * rate), 0, length).astype(int)
    return slice(first, last)


def read_part(
    start: float, rate: float, length: int, take: Callable[[slice], np.ndarray], span: Span
) -> Series:
    """Check what a file declares, and only then ``take`` the samples within the span."""
    require(
        np.isfinite(start) and 0 < rate < 1e6,
        f"gives its start as GPS {start:.0f} and its rate as {rate:g} Hz; mend its metadata",
    )
    require(length <= MAX_SAMPLES, TOO_LONG)
    part = samples_within(start, rate, length, span)
    return Series(start + part.start / rate, rate, take(part))


def true_runs(mask: np.ndarray) -> np.ndarray:
    """(run, 2) first and one-past-last indices of the runs of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
