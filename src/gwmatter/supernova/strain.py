"""Real strain: reading it, with its gaps and data-quality flags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from gwmatter.errors import InputError, reading, require
from gwmatter.files.tables import check_size
from gwmatter.supernova.axes import RATE
from gwmatter.supernova.detectors import check_detectors

MAX_SAMPLES = 2**28
INJECTION_MARK = "gwmatter_injection"
_SCIENCE = ("DATA", "BURST_CAT1")
_CLEAN = ("BURST_CAT2", "NO_CBC_HW_INJ", "NO_BURST_HW_INJ", "NO_DETCHAR_HW_INJ")

# GWOSC's frames carry the same masks as its HDF5 files, without naming the bits.
_FRAME_BITS = {
    "DQMASK": ("DATA", "CBC_CAT1", "CBC_CAT2", "CBC_CAT3", "BURST_CAT1", "BURST_CAT2"),
    "INJMASK": ("NO_CBC_HW_INJ", "NO_BURST_HW_INJ", "NO_DETCHAR_HW_INJ"),
}
_TOO_LONG = "is too long; cut it to under four hours"


@dataclass
class Strain:
    """One detector's samples from GPS time ``start``.

    Seconds without usable data are ``missing``, and ``flagged`` ones are usable but suspect.
    """

    source: str
    detector: str
    start: float
    rate: float
    data: np.ndarray
    missing: set[int] = field(default_factory=set)
    flagged: set[int] = field(default_factory=set)
    injected: bool = False

    @property
    def end(self) -> float:
        return self.start + len(self.data) / self.rate

    def add_flags(self, start: int, mask: np.ndarray, bit_names: Sequence[str]) -> None:
        """``mask`` has a value a second, whose bits are set for the tests that it passes."""
        for seconds, tests in ((self.missing, _SCIENCE), (self.flagged, _CLEAN)):
            bits = sum(1 << bit for bit, name in enumerate(bit_names) if name in tests)
            seconds.update((start + np.flatnonzero(mask & bits != bits)).tolist())

    def between(self, start: float, end: float) -> "Strain":
        part = _samples(self.start, self.rate, len(self.data), (start, end))
        return replace(self, start=self.start + part.start / self.rate, data=self.data[part])

    def unbroken(self) -> Iterator["Strain"]:
        """The stretches between gaps."""
        good = np.isfinite(self.data)
        for second in self.missing:
            good[_samples(self.start, self.rate, len(good), (second, second + 1))] = False
        edges = np.flatnonzero(np.diff(good, prepend=False, append=False))
        for first, last in edges.reshape(-1, 2):
            yield replace(self, start=self.start + first / self.rate, data=self.data[first:last])

    def at_analysis_rate(self) -> np.ndarray:
        from scipy.signal import resample_poly

        require(np.ptp(self.data) > 0, f"{self.source}: its strain is constant; leave the file out")
        ratio = Fraction(RATE, round(self.rate))
        data = self.data.astype(float, copy=False)
        return (
            data
            if ratio == 1
            else resample_poly(
                data, *ratio.as_integer_ratio(), window=("kaiser", 9), padtype="line"
            )
        )


def read_strain(source: Any, span: tuple[float, float] | None = None) -> Strain:
    """A file or a gwpy ``TimeSeries``, or what it has of a GPS ``span``."""
    is_series = hasattr(source, "sample_rate")
    name = str(source.name or "the time series") if is_series else str(source)
    with reading(name):
        if is_series:
            strain = _from_series(source, name)
        elif is_gwosc(Path(source)):
            strain = _read_gwosc(Path(source), span)
        else:
            strain = _read_with_gwpy(Path(source))
        check_detectors([strain.detector])
        require(
            strain.rate > RATE - 0.5,
            f"is sampled at {strain.rate:g} Hz; the ridge needs {RATE} Hz or more",
        )
        return strain.between(*span) if span else strain


def is_gwosc(path: Path) -> bool:
    path.stat()
    if not h5py.is_hdf5(path):
        return False
    with h5py.File(path) as file:
        return "strain/Strain" in file


def _read_with_gwpy(path: Path) -> Strain:
    """A frame, gwpy's HDF5 or text, if it has one strain channel."""
    from gwpy.timeseries import TimeSeries

    if path.suffix.lower() == ".gwf":
        return _read_frame(path)
    if not h5py.is_hdf5(path):
        require(
            path.suffix.lower() in (".txt", ".csv"),
            "is not HDF5, a frame or a text table of strain",
        )
        return _from_series(TimeSeries.read(path), str(path))
    names: list[str] = []
    with h5py.File(path) as file:
        file.visititems(lambda name, item: names.append(name) if "dx" in item.attrs else None)
        channel = _strain_channel(names)
        require(file[channel].size <= MAX_SAMPLES, _TOO_LONG)
        strain = _from_series(TimeSeries.read(file, path=channel, format="hdf5"), str(path))
        return replace(strain, injected=INJECTION_MARK in file.attrs)


def _read_frame(path: Path) -> Strain:
    from gwpy.io.gwf import get_channel_names
    from gwpy.timeseries import TimeSeries

    check_size(path)
    channels = get_channel_names(str(path))
    strain = _from_series(TimeSeries.read(str(path), _strain_channel(channels)), str(path))
    for channel in channels:
        if bits := _FRAME_BITS.get(channel.rpartition("_")[2]):
            mask = TimeSeries.read(str(path), channel)
            strain.add_flags(int(mask.t0.value), mask.value.astype(int), bits)
    return strain


def _strain_channel(names: list[str]) -> str:
    strain = [name for name in names if "STRAIN" in name.upper()] or names
    require(strain, "holds no time series")
    require(
        len(strain) == 1,
        f"has several channels ({', '.join(strain[:4])}); save the strain in a file of its own",
    )
    return strain[0]


def _from_series(series: Any, source: str) -> Strain:
    detector = _detector(source, str(series.channel or ""), str(series.name or ""))
    return Strain(
        source, detector, float(series.t0.value), float(series.sample_rate.value), series.value
    )


def _read_gwosc(path: Path, span: tuple[float, float] | None) -> Strain:
    """gwpy would read all of a 4,096 s file for the minute that a verdict needs."""
    with h5py.File(path) as file:
        samples = file["strain/Strain"]
        start, rate = float(samples.attrs["Xstart"]), 1 / float(samples.attrs["Xspacing"])
        part = _samples(start, rate, len(samples), span or (-np.inf, np.inf))
        require(part.stop - part.start <= MAX_SAMPLES, _TOO_LONG)
        named = file["meta/Detector"].asstr()[()] if "meta/Detector" in file else ""
        detector = _detector(str(path), str(named))
        strain = Strain(str(path), detector, start + part.start / rate, rate, samples[part])
        for prefix in ("quality/simple/DQ", "quality/injections/Inj"):
            if f"{prefix}mask" in file:
                bits = file[f"{prefix}Shortnames"].asstr()[:]
                strain.add_flags(int(start), file[f"{prefix}mask"][:], bits)
        return replace(strain, injected=INJECTION_MARK in file.attrs)


def _detector(source: str, *metadata: str) -> str:
    for text in (*metadata, Path(source).name):
        found = set(re.findall(r"(?<![A-Z0-9])([HLVKGI]1|E[123])(?![A-Z0-9])", text.upper()))
        # In GWOSC's file names, V1 is also a version number.
        first = re.match(r"(?:[A-Z]-)?([HLVKGI]1|E[123])(?![A-Z0-9])", text.upper())
        if first or len(found) == 1:
            return first[1] if first else found.pop()
    raise InputError("does not say which detector it is from; put H1, L1, V1 or K1 in its name")


def _samples(start: float, rate: float, length: int, span: tuple[float, float]) -> slice:
    first, last = np.clip(np.rint((np.array(span) - start) * rate), 0, length).astype(int)
    return slice(first, last)
