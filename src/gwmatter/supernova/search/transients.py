"""Short, loud transients: glitches, mergers, and gates too brief to silence the shot noise.

Whitening smears part of a transient over a second either side, and that echo can pass for a ridge.
Inpainting the transient removes its echo, and leaves a ridge as it was.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from gwmatter.supernova.conditioning.glitches import is_shared
from gwmatter.supernova.conditioning.maps import ENERGY_PER_PIXEL
from gwmatter.supernova.conditioning.pieces import Piece
from gwmatter.supernova.physics.axes import BAND, HOP, MAP_TIMES, WINDOW
from gwmatter.supernova.search.scan import Scan

# How many columns a transient fills, and how many are its surroundings, itself included.
_OWN_COLUMNS, _NEAR_COLUMNS = 7, len(MAP_TIMES) + 1
_LOUD_SNR = 20
# When the opening burst of a supernova may peak, in seconds after the bounce.
OPENING_SECONDS = (-0.03, 0.1)
# What may be left around a transient once it is cut out: a fraction of it, and the noise's scatter.
_LEFT_FRACTION, _LEFT_SQUARED_SNR = 0.1, 150


@dataclass
class Transient:
    """It peaks in a ``column`` of a scan, in the detector at ``index``."""

    index: int
    column: int
    squared_snr: float

    def may_open_a_supernova(self, scan: Scan, whole: Piece, detectors: Sequence[str]) -> bool:
        """Whether it comes with the bounce, and another detector has the same wave."""
        middle, snr = scan.first + self.column * HOP + WINDOW // 2, np.sqrt(self.squared_snr)
        return OPENING_SECONDS[0] < scan.times[self.column] < OPENING_SECONDS[1] and is_shared(
            whole.whitened, detectors, self.index, middle, WINDOW, BAND, snr
        )

    def is_gone_from(self, scan: Scan) -> bool:
        """Whether cutting it out left quiet. If not, it was the peak of something that lasts."""
        left = _sums(scan, _NEAR_COLUMNS)[self.index, self.column]
        return bool(left < _LEFT_FRACTION * self.squared_snr + _LEFT_SQUARED_SNR)


def transients_in(scan: Scan) -> list[Transient]:
    """The loud peaks that hold most of the excess energy around them, loudest first."""
    single, own, near = (_sums(scan, width) for width in (1, _OWN_COLUMNS, _NEAR_COLUMNS))
    is_peak = single == ndimage.maximum_filter1d(single, _NEAR_COLUMNS)
    places = np.argwhere(is_peak & (own > _LOUD_SNR**2) & (own > near / 2))
    found = [Transient(index, column, own[index, column]) for index, column in places]
    return sorted(found, key=lambda transient: -transient.squared_snr)


def _sums(scan: Scan, columns: int) -> np.ndarray:
    """(detector, time) squared SNR in that many columns around each."""
    squared_snr = scan.excess.sum(axis=2, dtype=float) * ENERGY_PER_PIXEL
    return ndimage.convolve1d(squared_snr, np.ones(columns), mode="constant")
