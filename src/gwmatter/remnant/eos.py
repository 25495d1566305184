"""What is known about the equation of state (EOS): a weighted ensemble of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gwmatter.remnant.stars import Stars, named_stars

SHIPPED = Path(__file__).parent / "data" / "ensemble.npz"
KNOWLEDGE = {
    "pulsars": "nuclear physics and observed pulsars",
    "current": "nuclear physics, observed pulsars and the bound on the maximum mass that follows "
    "from GW170817's fate (partly circular for that event)",
}
_LIGHTEST = 0.8
_NODES = 32


@dataclass
class Ensemble:
    """Each EOS as its maximum mass and its (eos, node) curve of log deformability."""

    name: str
    max_mass: np.ndarray
    log_deformability: np.ndarray
    weight: np.ndarray

    @classmethod
    def from_stars(cls, name: str, families: Sequence[Stars], weight: np.ndarray) -> "Ensemble":
        curves = []
        for stars in families:
            position = _position(stars.mass, stars.mass[-1])
            curves.append(_interpolate(np.arange(_NODES), position, np.log(stars.deformability)))
        max_mass = np.array([stars.mass[-1] for stars in families])
        return cls(name, max_mass, np.array(curves), weight / weight.sum())

    @property
    def description(self) -> str:
        if len(self.weight) == 1:
            return f"The EOS is {self.name}."
        own = "equal weights" if np.ptp(self.weight) == 0 else "its own weights"
        weights = f"weights from {KNOWLEDGE[self.name]}" if self.name in KNOWLEDGE else own
        return f"The EOS set is {self.name}: {len(self.weight)} equations of state, with {weights}."

    def deformability(self, mass: np.ndarray) -> np.ndarray:
        """(eos, star) deformabilities, which are zero where the star would be a black hole."""
        position = _position(mass[None, :], self.max_mass[:, None])
        node = np.clip(position.astype(int), 0, _NODES - 2)
        left = np.take_along_axis(self.log_deformability, node, axis=1)
        right = np.take_along_axis(self.log_deformability, node + 1, axis=1)
        value = np.exp(left + (position - node) * (right - left))
        return np.where(mass[None, :] <= self.max_mass[:, None], value, 0)


def load_ensemble(eos: str | Path) -> Ensemble:
    """A shipped set of weights, a user's table or folder, or an EOS that LALSimulation names."""
    if isinstance(eos, str) and (name := eos.lower()) in KNOWLEDGE:
        return _shipped(name)
    if Path(eos).exists():
        from gwmatter.remnant.eos_files import read_families

        name = Path(eos).resolve().name
        # A user's folder may be called what a shipped set is.
        name = f"./{name}" if name in (*KNOWLEDGE, "none") else name
        return Ensemble.from_stars(name, *read_families(Path(eos)))
    return Ensemble.from_stars(str(eos), [named_stars(str(eos))], np.ones(1))


@cache
def _shipped(name: str) -> Ensemble:
    with np.load(SHIPPED) as table:
        keys = ("max_mass", "log_deformability", name)
        max_mass, curves, weight = (table[key].astype(float) for key in keys)
    return Ensemble(name, max_mass, curves, weight / weight.sum())


def _position(mass: np.ndarray, max_mass: np.ndarray) -> np.ndarray:
    """Where a mass falls among the nodes, which crowd near the maximum, where curves steepen."""
    share = np.log(mass / _LIGHTEST) / np.log(max_mass / _LIGHTEST)
    return (_NODES - 1) * (1 - np.sqrt(np.maximum(1 - share, 0)))


def _interpolate(x: np.ndarray, known_x: np.ndarray, known_y: np.ndarray) -> np.ndarray:
    """Linear interpolation that carries on below a table's lightest star."""
    slope = (known_y[1] - known_y[0]) / (known_x[1] - known_x[0])
    return np.interp(x, known_x, known_y) + slope * np.minimum(x - known_x[0], 0)
