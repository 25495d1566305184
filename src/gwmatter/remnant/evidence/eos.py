"""What is known about the equation of state (EOS): a weighted ensemble of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from gwmatter.remnant.physics.collapse import lambda_tilde_to_radius, threshold_mass
from gwmatter.remnant.physics.conversions import lambdas_to_lambda_tilde, total_mass_to_components
from gwmatter.remnant.physics.stars import Stars, named_stars

SHIPPED = Path(__file__).parents[1] / "data" / "ensemble.npz"
KNOWLEDGE = {
    "pulsars": "nuclear physics and observed pulsars",
    "current": "nuclear physics, observed pulsars and the bound on the maximum mass that follows "
    "from GW170817's fate (partly circular for that event)",
}
_LIGHTEST = 0.8
_NODES = 32
_VARIANTS = 18


@dataclass
class Ensemble:
    """Each EOS as its maximum mass and its (eos, node) curve of log deformability.

    ``priors`` are the (prior, eos) weights that ``weight`` is the mean of, if it rests on several.
    """

    name: str
    max_mass: np.ndarray
    log_deformability: np.ndarray
    weight: np.ndarray
    notes: Sequence[str] = ()
    priors: np.ndarray | None = None

    @classmethod
    def from_stars(
        cls, name: str, families: Sequence[Stars], weight: np.ndarray, notes: Sequence[str] = ()
    ) -> "Ensemble":
        curves = []
        for stars in families:
            position = _position(stars.mass, stars.mass[-1])
            curves.append(_interpolate(np.arange(_NODES), position, np.log(stars.deformability)))
        max_mass = np.array([stars.mass[-1] for stars in families])
        return cls(name, max_mass, np.array(curves), weight / weight.sum(), notes)

    @property
    def description(self) -> str:
        if len(self.weight) == 1:
            return " ".join([f"The EOS is {self.name}.", *self.notes])
        own = "equal weights" if np.ptp(self.weight) == 0 else "its own weights"
        weights = f"weights from {KNOWLEDGE[self.name]}" if self.name in KNOWLEDGE else own
        members = f"{len(self.weight)} equations of state, with {weights}"
        return " ".join([f"The EOS set is {self.name}: {members}.", *self.notes])

    def order(self, total_mass: float, mass_ratio: float, lambda_tilde: np.ndarray) -> np.ndarray:
        """The members by their threshold mass, for a binary with that (eos,) lambda_tilde.
        Even draws in this order have little noise."""
        radius_km = lambda_tilde_to_radius(total_mass, mass_ratio, lambda_tilde)
        return np.argsort(threshold_mass(self.max_mass, radius_km, mass_ratio))

    @cached_property
    def variants(self) -> np.ndarray:
        """(variant, eos) factors on the weights. Each variant takes one of the priors, and a
        Bayesian bootstrap of the members for the noise of drawing them."""
        if len(self.weight) == 1:
            return np.ones((1, 1))
        factors = np.random.default_rng(0).standard_exponential((_VARIANTS, len(self.weight)))
        if self.priors is not None:
            factors *= self.priors[np.arange(_VARIANTS) % len(self.priors)] / self.weight
        return factors

    def take(self, rows: np.ndarray) -> "Ensemble":
        """Those members, with equal weights."""
        weight = np.full(len(rows), 1 / len(rows))
        return Ensemble(self.name, self.max_mass[rows], self.log_deformability[rows], weight)

    def lambda_tilde(self, total_mass: np.ndarray, mass_ratio: np.ndarray) -> np.ndarray:
        """(eos, binary) values."""
        masses = total_mass_to_components(total_mass, mass_ratio)
        return lambdas_to_lambda_tilde(*masses, *map(self.deformability, masses))

    def deformability(self, mass: np.ndarray) -> np.ndarray:
        """(eos, star) deformabilities, which are zero where the star would be a black hole."""
        position = _position(mass[None, :], self.max_mass[:, None])
        node = np.clip(position.astype(int), 0, _NODES - 2)
        left = np.take_along_axis(self.log_deformability, node, axis=1)
        right = np.take_along_axis(self.log_deformability, node + 1, axis=1)
        value = np.exp(left + (position - node) * (right - left))
        return np.where(mass[None, :] <= self.max_mass[:, None], value, 0)


def chosen_ensemble(eos: str | Path | Ensemble) -> Ensemble | None:
    """What a user's ``eos`` means, which is None for ``none``."""
    if isinstance(eos, Ensemble):
        return eos
    return None if isinstance(eos, str) and eos.lower() == "none" else load_ensemble(eos)


def load_ensemble(eos: str | Path) -> Ensemble:
    """A shipped set of weights, a user's table or folder, or a named EOS."""
    if isinstance(eos, str) and (name := eos.lower()) in KNOWLEDGE:
        return _shipped(name)
    if Path(eos).exists():
        from gwmatter.remnant.readers.eos.files import read_families

        name = Path(eos).resolve().name
        # A user's folder may be called what a shipped set is.
        name = f"./{name}" if name in (*KNOWLEDGE, "none") else name
        return Ensemble.from_stars(name, *read_families(Path(eos)))
    return Ensemble.from_stars(str(eos), [named_stars(str(eos))], np.ones(1))


@cache
def _shipped(name: str) -> Ensemble:
    with np.load(SHIPPED) as table:
        keys = ("max_mass", "log_deformability", name)
        max_mass, curves, priors = (table[key].astype(float) for key in keys)
    priors /= priors.sum(axis=1, keepdims=True)
    return Ensemble(name, max_mass, curves, priors.mean(axis=0), priors=priors)


def _position(mass: np.ndarray, max_mass: np.ndarray) -> np.ndarray:
    """Where a mass falls among the nodes, which crowd near the maximum, where curves steepen."""
    fraction = np.log(mass / _LIGHTEST) / np.log(max_mass / _LIGHTEST)
    return (_NODES - 1) * (1 - np.sqrt(np.maximum(1 - fraction, 0)))


def _interpolate(x: np.ndarray, known_x: np.ndarray, known_y: np.ndarray) -> np.ndarray:
    """Linear interpolation that carries on below a table's lightest star."""
    slope = (known_y[1] - known_y[0]) / (known_x[1] - known_x[0])
    return np.interp(x, known_x, known_y) + slope * np.minimum(x - known_x[0], 0)
