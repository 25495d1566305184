"""The channels of an HDF5 file, as GWOSC, gwpy and PyCBC lay them out.

gwpy's own reader would take all of a 4,096 s file for the minute that a verdict needs.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from gwmatter.errors import parsing, require
from gwmatter.files.formats import Format
from gwmatter.supernova.readers.strain.channels import Channel, Series, Span, read_part

GWOSC_STRAIN = "strain/Strain"
INJECTION_MARK = "gwmatter_injection"
_GWOSC_MASKS = ("quality/simple/DQ", "quality/injections/Inj")
# The attributes for the first sample's GPS time and the step: GWOSC's, gwpy's and PyCBC's.
_TIMINGS = (("Xstart", "Xspacing"), ("x0", "dx"), ("start_time", "delta_t"))


def hdf5_channels(path: Path) -> list[Channel]:
    with parsing(Format.HDF5), h5py.File(path) as file:
        channels = _gwosc_channels(file) if GWOSC_STRAIN in file else _timed_datasets(file)
        return [replace(channel, injected=INJECTION_MARK in file.attrs) for channel in channels]


def _gwosc_channels(file: h5py.File) -> list[Channel]:
    """The masks have a value a second, from the strain's first."""
    timing = _timing(file[GWOSC_STRAIN])
    require(timing, f"its {GWOSC_STRAIN} has no Xstart and Xspacing; download it again")
    start, step = timing
    labels = [_text(file["meta/Detector"][()])] if "meta/Detector" in file else []
    channels = [_channel(file[GWOSC_STRAIN], start, step, labels)]
    for prefix in _GWOSC_MASKS:
        if f"{prefix}mask" in file:
            bits = [_text(name) for name in file[f"{prefix}Shortnames"][:32]]
            channels.append(_channel(file[f"{prefix}mask"], start, 1, labels, bits))
    return channels


def _timed_datasets(file: h5py.File) -> list[Channel]:
    channels = []

    def collect(_: str, item: h5py.HLObject) -> None:
        # gwpy gives a spectrum the same attributes, in hertz.
        in_seconds = _text(item.attrs.get("xunit", "s")) == "s"
        if isinstance(item, h5py.Dataset) and item.ndim == 1 and in_seconds and _timing(item):
            labels = [_text(item.attrs.get(key, "")) for key in ("channel", "name")]
            start, step = _timing(item)
            channels.append(_channel(item, start, step, labels))

    file.visititems(collect)
    return channels


def _timing(dataset: h5py.Dataset) -> list[float]:
    keys = next((keys for keys in _TIMINGS if all(key in dataset.attrs for key in keys)), ())
    return [float(dataset.attrs[key]) for key in keys]


def _channel(
    dataset: h5py.Dataset, start: float, step: float, labels: list[str], bits: Sequence[str] = ()
) -> Channel:
    take = partial(_take, dataset.file.filename, dataset.name)
    length, rate = len(dataset), 1 / step if step else np.inf

    def read(span: Span) -> Series:
        return replace(read_part(start, rate, length, take, span), bits=bits)

    return Channel(dataset.name.lstrip("/"), read, labels)


def _take(path: str, name: str, part: slice) -> np.ndarray:
    with parsing(Format.HDF5), h5py.File(path) as file:
        return file[name][part]


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
