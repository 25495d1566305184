"""The limit for any classifier of ``fine`` maps: the likelihood of the plain family itself."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax, voigt_profile

from gwmatter.errors import require
from gwmatter.learn.interface.contracts import Inputs, Layout
from gwmatter.learn.interface.estimators import MapEstimator, StoredClassifier
from gwmatter.learn.storage import Stored
from gwmatter.supernova.physics import waveforms
from gwmatter.supernova.physics.axes import (
    EOS_SLOPES,
    MAP_FREQUENCIES,
    MAP_TIMES,
    RATE,
    WINDOW,
    ridge,
)
from gwmatter.supernova.readers.curves import noise_curve

# Standard deviations of a Hann window's power in time and in frequency.
_WINDOW_SECONDS = 0.1414 * WINDOW / RATE
_WINDOW_HZ = RATE / WINDOW / np.sqrt(3)
# Neighbouring pixels overlap, so a map holds about this many for each independent one.
_REDUNDANCY = 2.0
_PEAK_ENERGIES = np.geomspace(1, 1e4, 24)


@dataclass
class FamilyLikelihood(Stored):
    """``shapes`` is a signal's (class, starting frequency, pixel) mean energy, peaking at one."""

    shapes: np.ndarray
    log_prior: np.ndarray

    def predict_proba(self, X: Inputs) -> np.ndarray:
        """Each pixel's energy is exponential about noise plus signal; the starting frequency and
        the loudness are marginalised."""
        means = 1 + self.shapes[:, :, None] * _PEAK_ENERGIES[:, None].astype("f4")
        means = means.reshape(-1, means.shape[-1])
        weights, offsets = (1 - 1 / means).T, np.log(means).sum(axis=1)
        maps, evidence = np.asarray(X), []
        for start in range(0, len(maps), 1024):
            energy = np.sinh(maps[start : start + 1024].astype("f4")).reshape(-1, len(weights))
            log_ratio = (energy @ weights - offsets) / _REDUNDANCY
            evidence.append(logsumexp(log_ratio.reshape(len(energy), len(self.shapes), -1), axis=2))
        return softmax(np.vstack(evidence).astype(float) + self.log_prior, axis=1)


class KnownFamily(StoredClassifier, MapEstimator):
    """Knows the generator and the ``noise`` curve, and learns only how common each class is."""

    def __init__(self, noise: str = "O3") -> None:
        self.noise = noise

    def check_layout(self, layout: Layout) -> None:
        require(
            layout == [1, len(MAP_FREQUENCIES), len(MAP_TIMES)],
            "the likelihood needs dataset.maps=fine",
        )
        require(isinstance(self.noise, str), "the likelihood needs one noise curve")
        noise_curve(self.noise, MAP_FREQUENCIES)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        _, y = self._training_rows(X, y)
        counts = np.bincount(self._encode(y))
        require(
            len(counts) == len(EOS_SLOPES), "the likelihood knows only the five generated classes"
        )
        slopes = np.array(list(EOS_SLOPES.values()))[:, None, None, None]
        starts = np.linspace(*waveforms.START_HZ, 31)[:, None, None]
        offset = MAP_FREQUENCIES[:, None] - ridge(MAP_TIMES, starts, slopes)
        # The map is already blurred by its window; blurring the template as much would count
        # that twice.
        blur = np.hypot(_WINDOW_HZ, slopes * _WINDOW_SECONDS) / 2
        line = voigt_profile(offset, blur, waveforms.LINE_HALF_WIDTH_HZ) * (np.abs(offset) < 512)
        broad = voigt_profile(offset, np.hypot(blur, waveforms.BROAD_WIDTH_HZ), 0)
        power = (1 - waveforms.BROAD_FRACTION) * line + waveforms.BROAD_FRACTION * broad
        asd = noise_curve(self.noise, MAP_FREQUENCIES)[:, None]
        shapes = power * waveforms.envelope(MAP_TIMES) ** 2 * (asd.min() / asd) ** 2
        shapes = (shapes / shapes.max()).reshape(*shapes.shape[:2], -1)
        self.predictor_ = FamilyLikelihood(shapes.astype("f4"), np.log(counts))
        return self
