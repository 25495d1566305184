"""The verdict on one supernova."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from gwmatter.errors import require
from gwmatter.learn.model import QUANTILES, Model
from gwmatter.supernova.conditioning.maps import input_of
from gwmatter.supernova.measurement import eos
from gwmatter.supernova.measurement.beliefs import TrackedRidge
from gwmatter.supernova.measurement.energy import emitted_energy
from gwmatter.supernova.measurement.ridge import CODE_SCATTER, Ridge, estimate_snr, measure_ridge
from gwmatter.supernova.models import ChosenModels, settings_of
from gwmatter.supernova.physics.axes import LONG, RIDGE_START
from gwmatter.supernova.physics.detectors import check_sky
from gwmatter.supernova.readers.strain.files import Source
from gwmatter.supernova.search.agreement import lone_detector
from gwmatter.supernova.search.assumptions import assumptions, ridge_fraction
from gwmatter.supernova.search.detection import FALSE_ALARM_LIMIT
from gwmatter.supernova.search.observation import observe
from gwmatter.supernova.search.significance import Significance, search
from gwmatter.supernova.search.strain import BACKGROUND_SECONDS, Moment, read_around, to_gps

if TYPE_CHECKING:
    from gwpy.timeseries import TimeSeries

# The fraction of the ridge's time that may be lost in every detector, to rule a signal out and to
# measure one.
_MOST_LOST_IF_QUIET, _MOST_LOST_IF_DETECTED = 0.5, 0.75
# A model cannot answer beyond the slopes that it learnt. Its answer is only a limit if the interval
# comes within the first factor of an end of those, and the median within the second.
_AT_EDGE, _NEAR_EDGE = 1.05, 1.25
_FURTHEST_KPC = 1e6


@dataclass
class Verdict:
    """What the strain says of one supernova. Intervals are 90%: ``low``, ``median``, ``high``.

    detected, false_alarm_probability: whether noise scores as highly under 1% of the time, and how
        often it does. At ``false_alarm_floor`` that probability is an upper limit.
    snr: the network signal-to-noise ratio, estimated from the excess energy.
    map: (74 frequencies, 112 times) energy, from 43 to 1,600 Hz and -0.19 to 1.55 s. Noise is 1.
    lost: (112,) marks the map's columns that no detector has.
    energy: the interval of the emitted energy in solar masses, if a distance was given.
    model, assumptions: what was used, and every choice that was made for you.

    The rest are None or empty unless the data show a rising ridge.

    ridge: lists of ``time`` in seconds after the bounce, and of the frequency's interval in Hz.
    mass_over_radius_squared: the same for the proto-neutron star, in solar masses per km².
    slope, ridge_start_hz: the slope's interval in Hz/s, and the ridge's frequency at 0.1 s.
    bounce_offset: how many seconds later the bounce seems to be, if the given time does not fit.
    probabilities: of each EOS, for any star and any simulation code.
    probabilities_same_star: the same, for a star like those of the training set.
    fits_no_eos, class_slopes: whether the slope suits none of them, and each one's in Hz/s.
    """

    model: str
    assumptions: list[str]
    detected: bool
    false_alarm_probability: float
    snr: float
    map: np.ndarray = field(repr=False, compare=False)
    lost: np.ndarray = field(repr=False, compare=False)
    false_alarm_floor: float = field(repr=False)
    ridge: dict[str, list[float]] | None = None
    mass_over_radius_squared: dict[str, list[float]] | None = None
    slope: dict[str, float | None] | None = None
    ridge_start_hz: float | None = None
    bounce_offset: float | None = None
    energy: dict[str, float] | None = None
    probabilities: dict[str, float] | None = None
    probabilities_same_star: dict[str, float] | None = None
    fits_no_eos: bool | None = None
    class_slopes: dict[str, float] = field(default_factory=dict, repr=False)

    def to_dict(self) -> dict[str, object]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.repr}

    @property
    def false_alarm_text(self) -> str:
        at_most = "at most " * (self.false_alarm_probability <= self.false_alarm_floor)
        return f"false-alarm probability {at_most}{self.false_alarm_probability:.2g}"

    @property
    def slope_text(self) -> str:
        assert self.slope is not None
        low, median, high = self.slope.values()
        if median is not None:
            return f"{median:.0f} Hz/s (90% interval {low:.0f} to {high:.0f})"
        limit = f"at most {high:.0f}" if low is None else f"at least {low:.0f}"
        return f"{limit} Hz/s, at the edge of what the model can measure"


def predict(
    strain: "Source | Sequence[Source] | Mapping[str, TimeSeries]",
    bounce: Moment,
    *,
    ra: float | None = None,
    dec: float | None = None,
    distance_kpc: float | None = None,
    channels: Sequence[str] = (),
    model: str | Path | Model | None = None,
    slope_model: str | Path | Model | None = None,
    search_model: str | Path | Model | None = None,
) -> Verdict:
    """Whether a supernova is in the strain and, if so, what its ridge says of the star.

    strain: a file, a folder or a gwpy ``TimeSeries``; a list of them; or a mapping from detector to
        series. It is calibrated strain at 4,096 Hz or more, unbroken for 12 s around the bounce.
    bounce: GPS seconds or a UTC time, at the Earth's centre, to within 20 ms.
    ra, dec: the sky position in degrees, which lets the search reach further.
    distance_kpc: the distance, which is needed only for the emitted energy.
    channels: the names of the strain channels, in files that have several.
    model, slope_model, search_model: exported folders or ``Model``s, in place of the shipped
        classifier of equations of state, estimator of the ridge or its slope, and search.
    """
    check_sky(ra, dec)
    require(
        distance_kpc is None or 1e-3 <= distance_kpc <= _FURTHEST_KPC,
        "`distance_kpc` must lie between 0.001 and a million",
    )
    gps, models = to_gps(bounce), ChosenModels.open(model, slope_model, search_model)
    observed = observe(
        read_around(_sources(strain), gps, channels, BACKGROUND_SECONDS), gps, ra, dec
    )
    detectors = [each.detector for each in observed.strains]

    def ridge_of(found: Significance) -> Ridge | None:
        if found.chance >= FALSE_ALARM_LIMIT:
            return None
        return measure_ridge(found.scan, cast(TrackedRidge, models.tracker.estimator))

    found, notes = search(observed.scans, observed.noise, models.search), []
    ridge = ridge_of(found)
    is_unexplained = found.chance < FALSE_ALARM_LIMIT and ridge is None
    if is_unexplained and (lone := lone_detector(observed.scans[0].at_bounce())) is not None:
        found = search(observed.without(lone).scans, observed.noise, models.search)
        ridge = ridge_of(found)
        notes.append(
            f"{detectors[lone]} is left out: it has a loud excess that is no rising ridge, and "
            "that no other detector shares."
        )
    on, detected = found.scan.at_bounce(), found.chance < FALSE_ALARM_LIMIT
    sources = " and ".join(dict.fromkeys(each.source for each in observed.strains))
    require(
        ridge_fraction(on.lost) <= (_MOST_LOST_IF_DETECTED if detected else _MOST_LOST_IF_QUIET),
        f"{sources}: gates or glitches hide {ridge_fraction(on.lost):.0%} of the ridge's time in "
        "every detector, too much to measure a ridge or to rule one out; give ungated strain, or "
        "another detector's",
    )
    verdict = Verdict(
        model=models.names,
        assumptions=assumptions(observed, on, gps) + notes,
        detected=detected,
        false_alarm_probability=found.chance,
        false_alarm_floor=found.floor,
        snr=estimate_snr(on, ridge),
        map=on.map,
        lost=on.lost,
    )
    if detected and on.live.any(axis=1).sum() == 1:
        verdict.assumptions.append("With one detector, a glitch that lasts can pass for a signal.")
    if ridge is not None:
        _describe(verdict, ridge, models)
    if distance_kpc is not None:
        energy = emitted_energy(on, detectors, gps, distance_kpc, ra, dec)
        verdict.energy = energy if detected else {"high": energy["high"]}
        verdict.assumptions.append(
            f"The energy is for {distance_kpc:g} kpc. It allows for an unknown polarisation"
            + " and sky position" * (ra is None)
            + ", and for a source that is brighter in some directions by a factor of about 1.5."
        )
    return verdict


def _describe(verdict: Verdict, ridge: Ridge, models: ChosenModels) -> None:
    def answer(model: Model) -> dict[str, float]:
        inputs = input_of(verdict.map, settings_of(model)["maps"])
        return dict(zip(model.outputs, model.predict(inputs)[0].tolist(), strict=True))

    verdict.ridge = ridge.series(ridge.frequency)
    verdict.mass_over_radius_squared = ridge.series(ridge.mass_over_radius_squared)
    verdict.ridge_start_hz = float(np.interp(RIDGE_START, LONG.map_times, ridge.frequency[:, 1]))
    verdict.bounce_offset = ridge.bounce_late

    slope = dict(zip(QUANTILES, ridge.slope.tolist(), strict=True))
    if models.slope is not models.tracker:
        slope = answer(models.slope)
    lowest, highest = settings_of(models.slope)["ranges"]["slope"]
    verdict.slope = {**slope}
    if slope["low"] < lowest * _AT_EDGE and slope["median"] < lowest * _NEAR_EDGE:
        verdict.slope |= {"low": None, "median": None}
    elif slope["high"] > highest / _AT_EDGE and slope["median"] > highest / _NEAR_EDGE:
        verdict.slope |= {"median": None, "high": None}

    known = settings_of(models.classifier)["class_slopes"]
    verdict.class_slopes = {name: known[name] for name in models.classifier.classes}
    verdict.probabilities = eos.eos_probabilities(slope, verdict.class_slopes)
    verdict.fits_no_eos = verdict.probabilities is None
    if not verdict.fits_no_eos:
        verdict.probabilities_same_star = answer(models.classifier)
    verdict.assumptions += [
        f"The slope's model learnt from {settings_of(models.slope)['signals']}, with slopes from "
        f"{lowest:.0f} to {highest:.0f} Hz/s.",
        "Mass over radius squared follows from the ridge by the relation of Bizouard et al. 2021. "
        f"Its interval has that relation's scatter, and {CODE_SCATTER:.0%} more between codes.",
        f"The EOS probabilities let a slope scatter by {eos.STAR_SCATTER:.0%} between stars, and "
        f"by {eos.CODE_SCATTER:.0%} between codes about {eos.CODE_FACTOR:.2f} of the listed one.",
    ]


def _sources(strain: "Source | Sequence[Source] | Mapping[str, TimeSeries]") -> list[Source]:
    if not isinstance(strain, Mapping):
        return list(strain) if isinstance(strain, list | tuple) else [strain]
    named = [series.view() for series in strain.values()]
    for key, series in zip(strain, named, strict=True):
        series.name = key
    return named
