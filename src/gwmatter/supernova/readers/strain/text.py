"""Strain as text: GWOSC's one sample a line, or gwpy's rows of GPS time and strain."""

import re
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from gwmatter.errors import parsing, require
from gwmatter.files.formats import check_size
from gwmatter.files.tables import read_numbers
from gwmatter.supernova.readers.strain.channels import Channel, read_part

# GWOSC's header is three comments:
#   Gravitational wave strain for GW150914_R1 for H1 (see http://losc.ligo.org)
#   This file has 4096 samples per second
#   starting GPS 1126259447 duration 32
_DETECTOR = r"for (\w\d)\b"
_RATE = r"(\d+) samples per second"
_START = r"starting GPS ([\d.]{1,20}) duration ([\d.]{1,20})"
_ROW_WITH_GPS_TIME = r"^[ \t\"]*(\d{9,10}\b|\d[.,]\d+e\+0?[89]\b)"


def is_strain_text(path: Path) -> bool:
    return bool(re.search(f"(?im){_START}|{_ROW_WITH_GPS_TIME}", _head(path)))


def text_channels(path: Path) -> list[Channel]:
    check_size(path)
    require(
        is_strain_text(path),
        "is text without GWOSC's header or a column of GPS times; give strain that says when it is",
    )
    head = _head(path)
    rates, starts = re.findall(_RATE, head, re.I), re.findall(_START, head, re.I)
    if not starts:
        return [_timed_rows(read_numbers(path))]
    require(rates, "its header does not give the samples per second; download it again")
    with parsing("GWOSC's text strain"):
        rate, start, duration = map(float, (rates[0], *starts[0]))
        length = round(rate * duration)
    read = partial(read_part, start, rate, length, partial(_take_lines, path, length))
    return [Channel("strain", read, re.findall(_DETECTOR, head))]


def _head(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(4096)


def _take_lines(path: Path, length: int, part: slice) -> np.ndarray:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = (line for line in file if not line.isspace() and not line.startswith("#"))
        before = sum(1 for _ in islice(lines, part.start))
        with parsing("one number a line"):
            samples = np.fromiter(map(float, islice(lines, part.stop - part.start)), float)
        found = before + len(samples) + sum(1 for _ in lines)
    # One lost line would shift the time of every later sample.
    require(
        found == length, f"has {found} samples where its header says {length}; download it again"
    )
    return samples


def _timed_rows(table: np.ndarray) -> Channel:
    require(
        table.shape[1] == 2 and table[-1, 0] > table[0, 0],
        "needs two columns, a rising GPS time and strain",
    )
    time, samples = table.T
    rate = float(np.round((len(time) - 1) / (time[-1] - time[0])))
    require(
        np.abs((time - time[0]) * rate - np.arange(len(time))).max() < 0.5,
        "its times are not evenly spaced; save every sample, with all the digits of its time",
    )
    return Channel("strain", partial(read_part, time[0], rate, len(time), samples.__getitem__))
