"""The verdict on one supernova."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gwmatter.errors import require
from gwmatter.learn.model import Model
from gwmatter.supernova import detection
from gwmatter.supernova.axes import MAP_FREQUENCIES, MAP_TIMES, ridge
from gwmatter.supernova.detectors import check_sky
from gwmatter.supernova.maps import ENERGY_PER_PIXEL, KINDS, compact, model_input
from gwmatter.supernova.observation import Observation, observe, strain_around, to_gps
from gwmatter.supernova.strain import Strain

SHIPPED = Path(__file__).parent / "data"
# How much one EOS's slope differs between stars and simulation codes.
SCATTER = 0.2
_NINETY_PERCENT = 1.645


@dataclass
class Verdict:
    """docs/verdicts.md explains each field. ``map`` is the (frequency, time) likelihood map."""

    model: str
    assumptions: list[str]
    detected: bool
    false_alarm_probability: float
    snr: float
    map: np.ndarray = field(repr=False, compare=False)
    slope: dict[str, float] | None = None
    ridge_start_hz: float | None = None
    probabilities: dict[str, float] | None = None
    probabilities_same_star: dict[str, float] | None = None
    fits_no_eos: bool | None = None

    def to_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "map"}


def predict(
    strain: Any,
    bounce: Any,
    *,
    ra: float | None = None,
    dec: float | None = None,
    model: str | Path | Model | None = None,
    slope_model: str | Path | Model | None = None,
) -> Verdict:
    """Whether a supernova's ridge is in the strain and, if so, its slope and EOS.

    ``strain`` is a path or a gwpy ``TimeSeries``, a list of them, or a mapping from detector to
    series. ``bounce`` is GPS or UTC at the Earth's centre; ``ra`` and ``dec`` are in degrees.
    """
    check_sky(ra, dec)
    gps = to_gps(bounce)
    classifier, estimator = (
        _open(model, "--model", True),
        _open(slope_model, "--slope-model", False),
    )
    strains = strain_around(_sources(strain), gps)
    seen = observe(strains, gps, ra, dec)
    notes = [
        f"A short, loud transient near the bounce swamps {name}, which is set aside."
        for name in seen.swamped
    ]
    if 0 < len(seen.swamped) < len(strains):
        strains = [strain for strain in strains if strain.detector not in seen.swamped]
        seen = observe(strains, gps, ra, dec)
    chance = (
        1.0 if seen.swamped else detection.false_alarm_probability(seen.on_source, seen.off_source)
    )
    verdict = Verdict(
        model=" and ".join(
            _name(*pair)
            for pair in ((model, "supernova-fine"), (slope_model, "supernova-fine-slope"))
        ),
        assumptions=_assumptions(strains, gps, seen, ra is not None) + notes,
        detected=chance < detection.FALSE_ALARM_LIMIT,
        false_alarm_probability=chance,
        snr=_snr(seen, len(strains)),
        map=seen.on_source,
    )
    if verdict.detected:
        _measure(
            verdict,
            classifier or _shipped("supernova-fine"),
            estimator or _shipped("supernova-fine-slope"),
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
        inputs = model_input(compact(verdict.map[None]), model.settings["maps"])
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
    class_slopes = {name: classifier.settings["class_slopes"][name] for name in classifier.classes}
    verdict.probabilities = eos_probabilities(verdict.slope, class_slopes)
    verdict.fits_no_eos = verdict.probabilities is None
    if not verdict.fits_no_eos:
        verdict.probabilities_same_star = answer(classifier)
    verdict.assumptions += [
        f"The slope model learnt from {estimator.settings['signals']}, with slopes from "
        "{:.0f} to {:.0f} Hz/s.".format(*estimator.settings["ranges"]["slope"]),
        f"The main EOS probabilities let each EOS's slope scatter by {SCATTER:.0%} between "
        "stars and codes.",
    ]


def _sources(strain: Any) -> list[Any]:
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
        model.settings.get("maps") in KINDS and bool(model.classes) == classifies,
        f"{option} needs a {'classifier' if classifies else 'slope model'} trained with "
        f"dataset=supernovae, and {model.name} is not",
    )
    return model


@cache
def _shipped(name: str) -> Model:
    return Model.load(SHIPPED / name)


def _name(model: str | Path | Model | None, shipped: str) -> str:
    if isinstance(model, Model):
        return model.about.get("source", model.name)
    return f"{shipped} (shipped)" if model is None else str(model)


def _snr(seen: Observation, detectors: int) -> float:
    """From the excess energy near the best track, and elsewhere too if that is significant."""
    track = detection.tracks()[0][detection.track_scores(seen.on_source[None]).argmax()]
    near = np.abs(MAP_FREQUENCIES[:, None] - track) < 100
    rest = seen.excess[~near].sum()
    # Overlapping pixels triple the variance of their sum.
    significant = rest > 3 * np.sqrt(3 * detectors * np.sum(~near))
    return float(np.sqrt(max(seen.excess[near].sum() + rest * significant, 0) * ENERGY_PER_PIXEL))


def _assumptions(
    strains: list[Strain], bounce: float, seen: Observation, sky_known: bool
) -> list[str]:
    notes = [
        f"The bounce is at GPS {bounce:.3f} at the Earth's centre, within 20 ms.",
        f"The noise of {', '.join(s.detector for s in strains)} is measured from "
        f"{seen.seconds:.0f} s around it, and so is the false-alarm probability.",
    ]
    if len(strains) > 1:
        notes.append(
            "The detectors are combined coherently at the given sky position."
            if sky_known
            else (
                "With no sky position the detectors' energies are added; --ra and --dec "
                "would reach further."
            )
        )
    for strain in strains:
        if strain.flagged & {int(bounce), int(bounce + MAP_TIMES[-1])}:
            notes.append(
                f"{strain.detector} is flagged at the bounce for poor data or a hardware injection."
            )
    if any(strain.injected for strain in strains):
        notes.append("The strain holds a simulated signal from `gwmatter inject`.")
    return notes
