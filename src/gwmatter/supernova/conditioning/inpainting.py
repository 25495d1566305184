"""Fill holes in strain so that whitening spreads nothing from them (Zackay et al. 2019).

A gate cuts off the seismic noise and the spectral lines, which are thousands of times as loud as
the rest. Whitening cancels them only where they are steady, so it rings for a second around a gate.
The cure is to put in the samples that leave the least whitened energy. The result does not depend
on what the holes held, and is nowhere louder, on average, than noise without holes.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, signal

# The filter ignores some frequencies, so without this much damping the fill would not be unique.
_DAMPING = 1e-11
# Holes within the filter's reach of each other are filled in turn, until a round takes less than
# this from the whitened sum of squares.
_SETTLED = 1.0
_MOST_ROUNDS = 30


def inpaint(strain: np.ndarray, holes: Sequence[slice], taps: np.ndarray) -> np.ndarray:
    """``strain`` with its ``holes``, which are in order, filled to suit the whitening ``taps``."""
    reach = len(taps) - 1
    # What lies beyond either end is unknown too, and matters to a hole within reach of it.
    beyond, length = len(taps) // 2, len(strain)
    margin = reach + beyond
    spans = [(hole.start, hole.stop) for hole in holes]
    if spans[0][0] < reach:
        spans.insert(0, (-beyond, spans.pop(0)[1] if spans[0][0] == 0 else 0))
    if spans[-1][1] > length - reach:
        spans.append((spans.pop()[0] if spans[-1][1] == length else length, length + beyond))
    first, last = np.array(spans).T + margin

    filled = np.pad(strain, margin)
    for start, stop in zip(first, last, strict=True):
        filled[start:stop] = 0
    # The inverse of the noise's covariance, by lag.
    precision = signal.fftconvolve(taps, taps[::-1])
    column = np.pad(precision[reach:], (0, np.max(last - first)))
    column[0] *= 1 + _DAMPING

    def refill(start: int, stop: int) -> float:
        pull = signal.fftconvolve(filled[start - reach : stop + reach], precision, "valid")
        change = linalg.solve_toeplitz(column[: stop - start], pull)
        filled[start:stop] -= change
        return float(change @ pull)

    unsettled = np.ones(len(spans), bool)
    for _ in range(_MOST_ROUNDS):
        for k in np.flatnonzero(unsettled):
            if refill(first[k], last[k]) > _SETTLED:
                unsettled |= (first < last[k] + reach) & (first[k] < last + reach)
            unsettled[k] = False
    return filled[margin:-margin]
