"""One long likelihood map of the strain, from which maps at the bounce and away from it are cut."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gwmatter.supernova.conditioning import maps
from gwmatter.supernova.conditioning.gates import Stretch, within
from gwmatter.supernova.conditioning.pieces import Piece
from gwmatter.supernova.physics.axes import HOP, MAP_TIMES, RATE, WINDOW
from gwmatter.supernova.physics.detectors import Response

# The signal may ring on through this time, which is therefore no sample of noise.
_SIGNAL_SECONDS = (-0.2, 2.0)


@dataclass
class Scan:
    """The columns lie at ``times`` after the bounce; those in ``on`` are the map at the bounce, and
    the ``quiet`` ones hold noise alone.

    ``live`` is (detector, time), and false in a gate. Each column of the map at the bounce combines
    the detectors that are live in it. ``energy`` is (layer, time, frequency), with a layer for each
    such set of detectors, and ``layers`` gives each of those columns' layer. ``excess`` is each
    detector's own (detector, time, frequency) energy above the noise.
    """

    coherent: bool
    times: np.ndarray
    on: np.ndarray
    quiet: np.ndarray
    live: np.ndarray
    energy: np.ndarray
    layers: np.ndarray
    excess: np.ndarray

    @property
    def on_source(self) -> np.ndarray:
        return self.cut(self.on[None])[0]

    @property
    def lost(self) -> np.ndarray:
        """Whether each column of the map at the bounce is gated in every detector."""
        return self.live[:, self.on].sum(axis=0) == 0

    def cut(self, columns: np.ndarray) -> np.ndarray:
        """(event, frequency, time) maps of (event, time) columns, gated like that at the bounce.

        Lost columns hold the mean of noise, which is no evidence either way.
        """
        return self.energy[self.layers, columns].transpose(0, 2, 1)


def scan(
    strains: Sequence[Stretch], whole: Piece, bounce: float, response: Response | None
) -> Scan:
    """``whole`` is the whitened ``strains``. With no ``response`` their energies are added."""
    # The columns are laid out so that one of them is the first of a training map.
    opening = round((bounce + MAP_TIMES[0] - whole.start) * RATE) - WINDOW // 2
    before = (opening - maps.MARGIN) // HOP
    first = opening - before * HOP
    columns = (whole.whitened.shape[1] - maps.MARGIN - WINDOW - first) // HOP + 1
    delays = np.zeros((1, len(strains))) if response is None else response.delays
    amplitudes = maps.pixels(whole.whitened[None], delays, first, columns)

    times = MAP_TIMES[0] + (np.arange(columns) - before) * HOP / RATE
    on = before + np.arange(len(MAP_TIMES))
    arrivals = bounce + times + delays.T
    live = ~np.array([within(s.gates, own) for s, own in zip(strains, arrivals, strict=True)])
    quiet = ((times < _SIGNAL_SECONDS[0]) | (times > _SIGNAL_SECONDS[1])) & live.all(axis=0)
    # Whitening leaves each row's level a little off, most of all near lines. The cap keeps a
    # glitch from raising a level, and removes e^-6 of Gaussian noise's.
    level = np.minimum(np.abs(amplitudes[:, :, quiet]) ** 2, 6).mean(axis=2, keepdims=True)
    amplitudes /= np.sqrt(level / (1 - np.exp(-6)))

    networks, layers = np.unique(live[:, on].T, axis=0, return_inverse=True)
    energy = np.ones((len(networks), *amplitudes.shape[2:]), "f4")
    for layer, used in zip(energy, networks, strict=True):
        if used.any():
            layer[:] = maps.likelihood_map(amplitudes, whole.gains * used[:, None], response)[0].T
    excess = (np.abs(amplitudes[0]) ** 2 - 1) * live[..., None]
    return Scan(response is not None, times, on, quiet, live, energy, layers.ravel(), excess)
