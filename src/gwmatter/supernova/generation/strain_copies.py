"""Copies of strain, as HDF5, with a signal added."""

import json
import math
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

import h5py
import numpy as np
from scipy import fft

from gwmatter.files.formats import Format, identify, unpacked
from gwmatter.supernova.physics.axes import RATE, grid_of
from gwmatter.supernova.readers.strain.files import Strain, read_source
from gwmatter.supernova.readers.strain.hdf5 import GWOSC_STRAIN, INJECTION_MARK
from gwmatter.supernova.readers.strain.quality import to_gwosc_mask


class Injection(TypedDict):
    """The ``slope`` is in Hz/s, the ``bounce`` in GPS seconds, and the sky position in degrees."""

    signal: str
    slope: float
    bounce: float
    distance_kpc: float
    snr: float
    ra: float
    dec: float
    seed: int
    files: NotRequired[list[str]]


def copy_name(path: Path) -> str:
    if identify(path) is Format.HDF5:
        return path.name
    return re.sub(r"(?i)(\.(gwf|txt|csv|dat|hdf5?|h5|gz|bz2|xz|zip))+$", "", path.name) + ".hdf5"


def write_copy(
    source: Path | Strain,
    channels: Sequence[str],
    target: Path,
    signals: Mapping[str, np.ndarray],
    about: Injection,
) -> None:
    """``signals`` has each detector's spectrum on one of the grids.

    A GWOSC file keeps its layout; anything else becomes gwpy's HDF5.
    """
    if isinstance(source, Strain):
        strains = _write_series([source], target)
    elif _copy_if_gwosc(source, target):
        strains = {GWOSC_STRAIN: read_source(source, (0, 0))[0]}
    else:
        strains = _write_series(read_source(source, channels=channels), target)
    with h5py.File(target, "r+") as file:
        for name, strain in strains.items():
            _add(file[name], strain, signals[strain.detector], about["bounce"])
        file.attrs[INJECTION_MARK] = json.dumps(about)


def _copy_if_gwosc(source: Path, target: Path) -> bool:
    with unpacked(source) as (path, kind):
        if kind is not Format.HDF5:
            return False
        with h5py.File(path) as file:
            if GWOSC_STRAIN not in file:
                return False
        shutil.copyfile(path, target)
        return True


def _write_series(strains: list[Strain], target: Path) -> dict[str, Strain]:
    from gwpy.timeseries import TimeSeries

    def write(name: str, data: np.ndarray, start: float, rate: float) -> None:
        series = TimeSeries(data, t0=start, sample_rate=rate, name=name, channel=name)
        series.write(target, format="hdf5", compression=None, append=True)

    named = {f"{strain.detector}:STRAIN": strain for strain in strains}
    for name, strain in named.items():
        write(name, strain.data, strain.start, strain.rate)
        if strain.missing or strain.flagged:
            seconds = range(int(strain.start), math.ceil(strain.end))
            mask = to_gwosc_mask(seconds, strain.missing, strain.flagged)
            write(f"{strain.detector}:DQMASK", mask, seconds.start, 1)
    return named


def _add(dataset: h5py.Dataset, strain: Strain, spectrum: np.ndarray, bounce: float) -> None:
    rate, grid = round(strain.rate), grid_of(fft.irfft(spectrum))
    position = (bounce - strain.start + grid.times[0]) * rate
    first = round(position)
    shifted = spectrum * np.exp(-2j * np.pi * grid.frequencies * (position - first) / rate)
    samples = fft.irfft(shifted, grid.samples * rate // RATE) * rate / RATE
    low, high = np.clip([first, first + len(samples)], 0, len(dataset))
    if high > low:
        dataset[low:high] += samples[low - first : high - first]
