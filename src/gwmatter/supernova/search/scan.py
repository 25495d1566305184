"""The pixels of a stretch of strain, from which the map at the bounce is cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gwmatter.supernova.conditioning import maps
from gwmatter.supernova.conditioning.gates import Stretch, within
from gwmatter.supernova.conditioning.pieces import Piece
from gwmatter.supernova.physics.axes import COLUMN_SECONDS, HOP, LONG, RATE, WINDOW
from gwmatter.supernova.physics.detectors import Response

# The signal may ring on through this time, which is therefore no sample of noise.
_SIGNAL_SECONDS = (-0.2, 2.0)
# Steady noise reaches this level in this time about once in a hundred.
_SWELL, _SWELL_SECONDS = 1.04, (-1.2, 2.0)


@dataclass
class Scan:
    """(detector, time, frequency) ``amplitudes``, whose columns lie at ``times`` after the bounce.

    The first column opens at sample ``first`` of the whitened strain. ``live`` is (detector, time),
    and false in a gate or a glitch. With no ``response`` the detectors' energies are added.
    """

    times: np.ndarray
    first: int
    amplitudes: np.ndarray
    live: np.ndarray
    gains: np.ndarray
    response: Response | None

    @property
    def excess(self) -> np.ndarray:
        """Each detector's (detector, time, frequency) energy above the noise."""
        return (maps.power(self.amplitudes) - 1) * self.live[..., None]

    def at_bounce(self, late: float = 0) -> "Scan":
        """The columns of a long map, for a bounce that many seconds later. No detector is live in
        those that the strain does not reach."""
        wanted = np.array(LONG.columns) + round((late - self.times[0]) / COLUMN_SECONDS)
        columns = wanted.clip(0, len(self.times) - 1)
        live = self.live[:, columns] & (columns == wanted)
        first = self.first + wanted[0] * HOP
        return Scan(
            LONG.map_times, first, self.amplitudes[:, columns], live, self.gains, self.response
        )

    def steadied(self) -> "Scan":
        """As ``at_bounce``, with any detector turned down whose noise swells around the bounce."""
        on, near = self.at_bounce(), np.digitize(self.times, _SWELL_SECONDS) == 1
        for k, live in enumerate(self.live & near):
            if on.live[k].any() and (level := _median_level(self.amplitudes[k, live])) > _SWELL:
                on.amplitudes[k] /= np.sqrt(max(level, _median_level(on.amplitudes[k, on.live[k]])))
        return on

    @property
    def map(self) -> np.ndarray:
        """(frequency, time) energy. Each column combines the detectors that are live in it."""
        energy, layers = maps.layered(self.amplitudes[None], self.gains, self.response, self.live.T)
        return energy[layers, 0, np.arange(len(layers))].T

    @property
    def lost(self) -> np.ndarray:
        """Whether each column has no live detector."""
        return self.live.sum(axis=0) == 0

    def noise(self) -> list[np.ndarray]:
        """Each detector's live (time, frequency) amplitudes away from the signal."""
        away = _is_away(self.times)
        return [own[away & live] for own, live in zip(self.amplitudes, self.live, strict=True)]


def scan(
    strains: Sequence[Stretch], whole: Piece, bounce: float, response: Response | None
) -> Scan:
    """``whole`` is the whitened ``strains``."""
    # The columns are laid out so that one of them lies at the bounce.
    opening = round((bounce - whole.start) * RATE) - WINDOW // 2
    before = (opening - maps.MARGIN) // HOP
    first = opening - before * HOP
    columns = (whole.whitened.shape[1] - maps.MARGIN - WINDOW - first) // HOP + 1
    delays = np.zeros((1, len(strains))) if response is None else response.delays
    amplitudes = maps.pixels(whole.whitened[None], delays, LONG, (first, columns))[0]

    times = (np.arange(columns) - before) * COLUMN_SECONDS
    arrivals = bounce + times + delays.T
    live = ~np.array([within(s.gates, own) for s, own in zip(strains, arrivals, strict=True)])
    amplitudes /= maps.row_levels(amplitudes[:, _is_away(times) & live.all(axis=0)])
    return Scan(times, first, amplitudes, live, whole.gains, response)


def _median_level(amplitudes: np.ndarray) -> float:
    return float(np.median(maps.power(amplitudes)) / np.log(2))


def _is_away(times: np.ndarray) -> np.ndarray:
    return (times < _SIGNAL_SECONDS[0]) | (times > _SIGNAL_SECONDS[1])
