"""Real strain: each detector's channel of a file, with its gaps and data-quality flags."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np

from gwmatter.errors import InputError, reading, require
from gwmatter.files.formats import Format, unpacked, unsupported
from gwmatter.supernova.physics.axes import RATE
from gwmatter.supernova.physics.detectors import check_detectors
from gwmatter.supernova.readers.strain import quality
from gwmatter.supernova.readers.strain.channel_names import answers_to, choose_strain, detector_of
from gwmatter.supernova.readers.strain.channels import (
    ALL_TIME,
    Channel,
    Span,
    read_part,
    samples_within,
    true_runs,
)
from gwmatter.supernova.readers.strain.frames import frame_channels
from gwmatter.supernova.readers.strain.hdf5 import hdf5_channels
from gwmatter.supernova.readers.strain.text import is_strain_text, text_channels

if TYPE_CHECKING:
    from gwpy.timeseries import TimeSeries

Source: TypeAlias = "str | PathLike[str] | TimeSeries"
_READERS = {Format.HDF5: hdf5_channels, Format.FRAME: frame_channels, Format.TEXT: text_channels}
# Real strain stays below 1e-15, even with its seismic noise.
_LARGEST_STRAIN = 1e-12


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
    channel: str = ""

    @property
    def end(self) -> float:
        return self.start + len(self.data) / self.rate

    def between(self, start: float, end: float) -> Self:
        part = samples_within(self.start, self.rate, len(self.data), (start, end))
        return replace(self, start=self.start + part.start / self.rate, data=self.data[part])

    def unbroken(self) -> Iterator[Self]:
        """The stretches between gaps."""
        good = np.isfinite(self.data)
        for second in self.missing:
            good[samples_within(self.start, self.rate, len(good), (second, second + 1))] = False
        for first, last in true_runs(good):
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


def read_strains(
    sources: Iterable[Source], span: Span | None = None, channels: Sequence[str] = ()
) -> Iterator[Strain]:
    """Each detector's strain in files, folders or gwpy ``TimeSeries``, or what they have of a GPS
    ``span``. Of a file that has any of the named ``channels``, only those are read."""
    channels = [channels] if isinstance(channels, str) else channels
    unmet = set(channels)
    for source in sources:
        for item in strain_files(Path(source)) if isinstance(source, str | PathLike) else [source]:
            for strain in read_source(item, span or ALL_TIME, channels):
                unmet -= {wanted for wanted in unmet if answers_to(strain.channel, wanted)}
                yield strain
    require(not unmet, f"the channel {', '.join(sorted(unmet))} is in none of the strain files")


def read_source(
    source: Source, span: Span = ALL_TIME, channels: Sequence[str] = ()
) -> list[Strain]:
    """Each detector's strain in one file or series."""
    name = str(source if isinstance(source, Path) else getattr(source, "name", "") or "strain")
    with reading(name), _channels_of(source) as present:
        chosen = choose_strain(present, channels, name).items()
        return [_read(name, detector, channel, present, span) for detector, channel in chosen]


def strain_files(path: Path) -> list[Path]:
    """The file itself, or those of a folder that hold strain."""
    if not path.is_dir():
        return [path]
    files = [p for p in sorted(path.glob("[!.]*")) if p.is_file() and is_strain(p)]
    require(files, f"{path}: has no strain files; give HDF5, frames or GWOSC's text")
    return files


def is_strain(path: Path) -> bool:
    """A failed download counts by its name, so that it is refused and not passed over."""
    with reading(path), unpacked(path) as (plain, kind):
        if kind is Format.TEXT:
            return is_strain_text(plain)
        return kind in _READERS or plain.suffix.lower() in (".hdf5", ".h5", ".hdf", ".gwf")


@contextmanager
def _channels_of(source: Source) -> Iterator[list[Channel]]:
    if isinstance(source, Path):
        with unpacked(source) as (path, kind):
            if kind not in _READERS:
                raise unsupported(kind, "strain as HDF5, a frame or GWOSC's text")
            yield _READERS[kind](path)
    else:
        if isinstance(source, str | PathLike) or not hasattr(source, "t0"):
            raise InputError("must be a file or a gwpy TimeSeries")
        timing = float(source.t0.value), float(source.sample_rate.value), len(source)
        read = partial(read_part, *timing, source.value.__getitem__)
        yield [Channel(str(source.name or "strain"), read, [str(source.channel or "")])]


def _read(
    source: str, detector: str, channel: Channel, beside: list[Channel], span: Span
) -> Strain:
    check_detectors([detector])
    series = channel.read(span)
    require(
        series.rate > RATE - 0.5,
        f"{channel.name} is sampled at {series.rate:g} Hz; the ridge needs {RATE} Hz or more",
    )
    require(
        series.data.dtype.kind == "f" and series.data.ndim == 1,
        f"{channel.name} holds {series.data.dtype} values of shape {series.data.shape}, not "
        "strain; give the calibrated strain",
    )
    # A prime stride cannot fall in step with a line or with the gaps.
    sizes = np.abs(series.data[::101])
    sizes = sizes[sizes > 0]
    typical = np.median(sizes) if len(sizes) else 0
    require(
        typical < _LARGEST_STRAIN,
        f"{channel.name} is typically {typical:.1g}, far too large for strain; give it as "
        "calibrated, neither whitened nor rescaled",
    )
    strain = Strain(source, detector, series.start, series.rate, series.data)
    strain.injected, strain.channel = channel.injected, channel.name
    for mask in beside:
        if quality.is_known_mask(mask.name) and detector_of(mask, source, detector) == detector:
            missing, flagged = quality.bad_seconds(mask.name, mask.read((span[0] - 1, span[1] + 1)))
            strain.missing |= missing
            strain.flagged |= flagged
    return strain
