"""Whitened noise to put signals in: Gaussian, or cut from real strain."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from glob import glob
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.supernova.conditioning.gates import Stretch, between_gates
from gwmatter.supernova.conditioning.maps import pixels, row_levels
from gwmatter.supernova.conditioning.pieces import SHORTEST_SECONDS, Piece, whiten_together
from gwmatter.supernova.conditioning.whitening import gain
from gwmatter.supernova.physics.axes import FREQUENCIES, HOP, LONG, RATE, SHORT, WINDOW, Grid
from gwmatter.supernova.readers.curves import CURVES, noise_curve
from gwmatter.supernova.readers.strain.files import Strain, is_strain, read_strains, strain_files

MAX_SECONDS = 40_000
# Real noise drifts, so it is whitened this much at a time.
_STRETCH_SECONDS = 256
_SOME_DAY_GPS = 1256774419


class Draw(NamedTuple):
    """(event, detector, time) noise, each event's GPS time, and the (detector, frequency) gains.
    ``levels`` is the rms in each row of a long map."""

    whitened: np.ndarray
    gps: np.ndarray
    gains: np.ndarray
    levels: np.ndarray | float = 1.0


@dataclass
class _NoisePiece(Piece):
    levels: np.ndarray


@dataclass
class GaussianNoise:
    """``scatter`` is the log-normal spread of each detector's noise level between batches."""

    gains: np.ndarray
    scatter: float
    samples: int
    most_parts = sys.maxsize

    def part(self, index: int, count: int) -> "GaussianNoise":
        return self

    def draw(self, count: int, rng: np.random.Generator) -> Draw:
        gains = self.gains * rng.lognormal(0, self.scatter, (len(self.gains), 1))
        noise = rng.standard_normal((count, len(gains), self.samples), "f4")
        return Draw(noise, _SOME_DAY_GPS + rng.uniform(0, 86164, count), gains)


@dataclass
class RealNoise:
    """Stretches that were whitened whole, in pieces a second longer than an event."""

    stretches: list[list[_NoisePiece]]

    @property
    def most_parts(self) -> int:
        return sum(map(len, self.stretches))

    def part(self, index: int, count: int) -> "RealNoise":
        """One of ``count`` unbroken parts, which have no sample in common."""
        sizes = [len(pieces) for pieces in self.stretches]
        owners = np.split(np.arange(sum(sizes)) * count // sum(sizes), np.cumsum(sizes)[:-1])
        parts = [
            [piece for piece, owner in zip(pieces, owned, strict=True) if owner == index]
            for pieces, owned in zip(self.stretches, owners, strict=True)
        ]
        return replace(self, stretches=[pieces for pieces in parts if pieces])

    def draw(self, count: int, rng: np.random.Generator) -> Draw:
        """Each detector's noise is drawn apart, like a time slide."""
        sizes = np.array([len(pieces) for pieces in self.stretches])
        pieces = self.stretches[rng.choice(len(sizes), p=sizes / sizes.sum())]
        detectors, samples = np.subtract(pieces[0].whitened.shape, (0, RATE))
        noise = np.empty((count, detectors, samples), "f4")
        which = rng.integers(len(pieces), size=noise.shape[:2])
        offsets = rng.integers(RATE, size=noise.shape[:2])
        for (event, detector), offset in np.ndenumerate(offsets):
            noise[event, detector] = pieces[which[event, detector]].whitened[
                detector, offset : offset + samples
            ]
        gps = np.array([pieces[k].start for k in which[:, 0]])
        return Draw(noise, gps, pieces[0].gains, pieces[0].levels)


Noise = GaussianNoise | RealNoise


def noise_files(name: str, detectors: Sequence[str]) -> list[Path]:
    """The files behind a ``noise`` setting: none for a named curve."""
    if name.upper() in CURVES:
        return []
    if span := _gps_span(name):
        from gwmatter.supernova.readers.open_data import download

        return download(span, detectors)
    if Path(name).is_dir():
        paths = strain_files(Path(name))
    else:
        paths = [Path(name)] if Path(name).exists() else list(map(Path, glob(name)))  # noqa: PTH207
    require(
        paths,
        f"noise {name} is none of {', '.join(CURVES)}, TW1, TW2, a GPS span START-END, "
        "a noise curve's file or a folder of strain",
    )
    return sorted(paths)


def is_real(files: list[Path]) -> bool:
    return any(map(is_strain, files))


def load_noise(
    name: str, detectors: Sequence[str], scatter: float = 0, grid: Grid = SHORT
) -> Noise:
    files = noise_files(name, detectors)
    if not is_real(files):
        return GaussianNoise(
            np.tile(gain(noise_curve(name, FREQUENCIES)), (len(detectors), 1)),
            scatter,
            grid.samples,
        )
    by_detector: dict[str, list[Stretch]] = {detector: [] for detector in detectors}
    seconds = 0.0
    for strain in read_strains(files, _gps_span(name)):
        if strain.detector in by_detector:
            by_detector[strain.detector] += _usable(strain)
            seconds += (strain.end - strain.start) / len(detectors)
            require(
                seconds <= MAX_SECONDS, f"noise {name} is over {MAX_SECONDS} s; use fewer files"
            )
    for detector, strains in by_detector.items():
        require(
            strains, f"noise {name} has no {detector} strain; add it or change dataset.detectors"
        )
    stretches = [
        pieces
        for strains in _coincident(list(by_detector.values()))
        if (pieces := _cut(strains, grid.samples // RATE + 1))
    ]
    require(
        stretches,
        f"noise {name} is too short: it needs {SHORTEST_SECONDS} unbroken seconds in every "
        "detector at once",
    )
    return RealNoise(stretches)


def _gps_span(name: str) -> tuple[int, int] | None:
    if match := re.fullmatch(r"(\d{9,10})-(\d{9,10})", name):
        start, end = int(match[1]), int(match[2])
        require(0 < end - start < 4e7, f"noise {name} must end after it starts, within a year")
        return start, end
    if name.upper().startswith("TW") and not Path(name).exists():
        from gwmatter.supernova.readers.open_data import WEEKS

        return WEEKS.get(name.upper())
    return None


def _usable(strain: Strain) -> list[Stretch]:
    seconds = np.unique(
        (strain.start + np.flatnonzero(~np.isfinite(strain.data)) / strain.rate).astype(int)
    )
    unexplained = sorted(set(seconds.tolist()) - strain.missing)
    if unexplained:
        raise InputError(
            f"{strain.source}: has NaNs at GPS {unexplained[0]} that no flag marks as a gap; "
            "leave the file out"
        )
    return [
        replace(s, data=s.at_analysis_rate(), rate=RATE)
        for s in between_gates(strain)
        if s.end - s.start >= 1
    ]


def _coincident(by_detector: list[list[Stretch]]) -> list[list[Stretch]]:
    """Sets of one strain a detector, cut to stretches that all of them cover, none used twice."""
    sets: list[list[Stretch]] = [[]]
    for strains in by_detector:
        sets = [
            [*kept, s]
            for kept in sets
            for s in strains
            if all(s.start < k.end and k.start < s.end for k in kept)
        ]
    stretches, used_until = [], -np.inf
    for strains in sorted(sets, key=lambda strains: max(s.start for s in strains)):
        start = int(np.ceil(max(used_until, *(s.start for s in strains))))
        end = int(min(s.end for s in strains))
        if end - start >= SHORTEST_SECONDS:
            edges = np.linspace(start, end, 2 + (end - start - 1) // _STRETCH_SECONDS).round()
            stretches += [[s.between(*span) for s in strains] for span in pairwise(edges)]
            used_until = end
    return stretches


def _cut(strains: list[Stretch], seconds: int) -> list[_NoisePiece]:
    whole, flagged = whiten_together(strains), set().union(*(s.flagged for s in strains))
    length = whole.whitened.shape[1]
    span = 0, (length - WINDOW) // HOP
    levels = row_levels(pixels(whole.whitened[None], np.zeros((1, len(strains))), LONG, span))
    return [
        _NoisePiece(
            whole.start + second,
            whole.whitened[:, second * RATE : (second + seconds) * RATE],
            whole.gains,
            levels,
        )
        for second in range(0, length // RATE - seconds + 1, seconds)
        if flagged.isdisjoint(round(whole.start) + second + k for k in range(seconds))
    ]
