"""The verdict on one supernova."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gwmatter.errors import require
from gwmatter.learn.model import Model
from gwmatter.supernova.conditioning.maps import ENERGY_PER_PIXEL, compact, model_input
from gwmatter.supernova.models import settings_of, shipped_model
from gwmatter.supernova.physics.axes import MAP_FREQUENCIES, MAP_KINDS, MAP_TIMES, ridge
from gwmatter.supernova.physics.detectors import check_sky
from gwmatter.supernova.readers.strain.files import Source
from gwmatter.supernova.search import detection, significance
from gwmatter.supernova.search.assumptions import assumptions, ridge_share
from gwmatter.supernova.search.observation import Moment, observe, strain_around, to_gps
from gwmatter.supernova.search.scan import Scan

if TYPE_CHECKING:
    from gwpy.timeseries import TimeSeries

# How much one EOS's slope differs between stars and simulation codes.
SCATTER = 0.2
_NINETY_PERCENT = 1.645
# The share of the ridge's time that may be lost in every detector, to rule a ridge out and to
# measure one.
_MOST_LOST_IF_QUIET, _MOST_LOST_IF_DETECTED = 0.5, 0.75


@dataclass
class Verdict:
    """docs/supernova.md explains each field. ``map`` is the (frequency, time) likelihood map, and
    ``lost`` marks its columns that are gated in every detector."""

    model: str
    assumptions: list[str]
    detected: bool
    false_alarm_probability: float
    snr: float
    map: np.ndarray = field(repr=False, compare=False)
    lost: np.ndarray = field(repr=False, compare=False)
    slope: dict[str, float] | None = None
    ridge_start_hz: float | None = None
    probabilities: dict[str, float] | None = None
    probabilities_same_star: dict[str, float] | None = None
    fits_no_eos: bool | None = None

    def to_dict(self) -> dict[str, object]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.repr}

    @property
    def false_alarm_text(self) -> str:
        at_most = "at most " * (self.false_alarm_probability <= significance.FLOOR)
        return f"false-alarm probability {at_most}{self.false_alarm_probability:.2g}"


def predict(
    strain: "Source | Sequence[Source] | Mapping[str, TimeSeries]",
    bounce: Moment,
    *,
    ra: float | None = None,
    dec: float | None = None,
    channels: Sequence[str] = (),
    model: str | Path | Model | None = None,
    slope_model: str | Path | Model | None = None,
) -> Verdict:
    """Whether a supernova's ridge is in the strain and, if so, its slope and EOS.

    ``strain`` is a path or a gwpy ``TimeSeries``, a list of them, or a mapping from detector to
    series. ``bounce`` is GPS or UTC at the Earth's centre; ``ra`` and ``dec`` are in degrees.
    ``channels`` names the strain in files that have several channels.
    """
    check_sky(ra, dec)
    gps = to_gps(bounce)
    classifier, estimator = (
        _open(model, "`model`", True),
        _open(slope_model, "`slope_model`", False),
    )
    observed = observe(strain_around(_sources(strain), gps, channels), gps, ra, dec)
    sources = " and ".join(dict.fromkeys(strain.source for strain in observed.strains))
    seen, chance = significance.search(observed.scans)
    detected = chance < detection.FALSE_ALARM_LIMIT
    require(
        ridge_share(seen.lost) <= (_MOST_LOST_IF_DETECTED if detected else _MOST_LOST_IF_QUIET),
        f"{sources}: gates or glitches hide {ridge_share(seen.lost):.0%} of the ridge's time in "
        "every detector, too much to measure a ridge or to rule one out; give ungated strain, or "
        "another detector's",
    )
    verdict = Verdict(
        model=" and ".join(
            _name(*pair)
            for pair in ((model, "supernova-fine"), (slope_model, "supernova-fine-slope"))
        ),
        assumptions=assumptions(observed, seen, gps),
        detected=detected,
        false_alarm_probability=chance,
        snr=_snr(seen),
        map=seen.on_source,
        lost=seen.lost,
    )
    if verdict.detected:
        _measure(
            verdict,
            classifier or shipped_model("supernova-fine"),
            estimator or shipped_model("supernova-fine-slope"),
        )
    return verdict


def eos_probabilities(
    slope: Mapping[str, float], class_slopes: Mapping[str, float]
) -> dict[str, float] | None:
    """Equal priors, and each class's slope scattered between stars and codes. None if the slope
    is outside the 90% range of every class."""
    centres = np.array(list(class_slopes.values()))
    sides = np.where(
        centres > slope["median"], slope["high"] - slope["median"], slope["median"] - slope["low"]
    )
    spread = np.hypot(SCATTER * centres, sides / _NINETY_PERCENT)
    deviation = np.abs(slope["median"] - centres) / spread
    if deviation.min() > _NINETY_PERCENT:
        return None
    likelihood = np.exp(-0.5 * deviation**2) / spread
    return dict(zip(class_slopes, (likelihood / likelihood.sum()).tolist(), strict=True))


def _measure(verdict: Verdict, classifier: Model, estimator: Model) -> None:
    def answer(model: Model) -> dict[str, float]:
        inputs = model_input(compact(verdict.map[None]), settings_of(model)["maps"])
        return dict(zip(model.outputs, model.predict(inputs)[0].tolist(), strict=True))

    verdict.slope = answer(estimator)
    starts = np.arange(100.0, 600, 5)
    line = ridge(MAP_TIMES, starts[:, None, None], np.array(verdict.slope["median"]))
    nearby = np.exp(-0.5 * ((MAP_FREQUENCIES[:, None] - line) / 40) ** 2) * (
        (MAP_TIMES > 0.1) & (MAP_TIMES < 0.5)
    )
    verdict.ridge_start_hz = float(
        starts[(nearby * np.arcsinh(verdict.map)).sum(axis=(1, 2)).argmax()]
    )
    class_slopes = {
        name: settings_of(classifier)["class_slopes"][name] for name in classifier.classes
    }
    verdict.probabilities = eos_probabilities(verdict.slope, class_slopes)
    verdict.fits_no_eos = verdict.probabilities is None
    if not verdict.fits_no_eos:
        verdict.probabilities_same_star = answer(classifier)
    verdict.assumptions += [
        f"The slope model learnt from {settings_of(estimator)['signals']}, with slopes from "
        "{:.0f} to {:.0f} Hz/s.".format(*settings_of(estimator)["ranges"]["slope"]),
        f"The main EOS probabilities let each EOS's slope scatter by {SCATTER:.0%} between "
        "stars and codes.",
    ]


def _sources(strain: "Source | Sequence[Source] | Mapping[str, TimeSeries]") -> list[Source]:
    if not isinstance(strain, Mapping):
        return list(strain) if isinstance(strain, list | tuple) else [strain]
    named = [series.view() for series in strain.values()]
    for key, series in zip(strain, named, strict=True):
        series.name = key
    return named


def _open(model: str | Path | Model | None, option: str, classifies: bool) -> Model | None:
    if model is None:
        return None
    model = model if isinstance(model, Model) else Model.load(model)
    require(
        settings_of(model).get("maps") in MAP_KINDS and bool(model.classes) == classifies,
        f"{option} needs a {'classifier' if classifies else 'slope model'} trained with "
        f"dataset=supernovae, and {model.name} is not",
    )
    return model


def _name(model: str | Path | Model | None, shipped: str) -> str:
    if isinstance(model, Model):
        return model.about.get("source", model.name)
    return f"{shipped} (shipped)" if model is None else str(model)


def _snr(seen: Scan) -> float:
    """From the excess energy near the best track, and elsewhere too if that is significant."""
    track = detection.tracks()[0][detection.track_scores(seen.on_source[None]).argmax()]
    near = np.abs(MAP_FREQUENCIES[:, None] - track) < 100
    excess = seen.excess[:, seen.on].sum(axis=0).T
    rest = excess[~near].sum()
    # Overlapping pixels triple the variance of their sum.
    significant = rest > 3 * np.sqrt(3 * len(seen.excess) * np.sum(~near))
    return float(np.sqrt(max(excess[near].sum() + rest * significant, 0) * ENERGY_PER_PIXEL))
