"""Several detectors' strain, whitened over the time that they share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gwmatter.supernova.conditioning.gates import Stretch
from gwmatter.supernova.conditioning.whitening import EDGE_SECONDS, whiten

# Less than this cannot measure the noise.
SHORTEST_SECONDS = 12


@dataclass
class Piece:
    """(detector, time) whitened strain, and the (detector, frequency) gains that made it."""

    start: float
    whitened: np.ndarray
    gains: np.ndarray


def whiten_together(strains: Sequence[Stretch]) -> Piece:
    """Whiten the time that unbroken strains have in common."""
    start, end = max(s.start for s in strains), min(s.end for s in strains)
    shared = [strain.between(start, end) for strain in strains]
    series, gains = zip(*(whiten(s.at_analysis_rate(), s.holes()) for s in shared), strict=True)
    length = min(map(len, series))
    return Piece(start + EDGE_SECONDS, np.array([s[:length] for s in series]), np.array(gains))
