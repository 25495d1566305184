"""The channels of a frame file, which holds one frame or many in order of time."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import lal
import lalframe
import numpy as np

from gwmatter.errors import InputError, parsing, require
from gwmatter.files.formats import Format, check_size
from gwmatter.files.quiet import silenced
from gwmatter.supernova.readers.strain.channels import TOO_LONG, Channel, Series, Span, read_part

_MAX_SECONDS = 2**14
_TYPES = {
    lal.D_TYPE_CODE: "REAL8",
    lal.S_TYPE_CODE: "REAL4",
    lal.I2_TYPE_CODE: "INT2",
    lal.I4_TYPE_CODE: "INT4",
    lal.I8_TYPE_CODE: "INT8",
    lal.U2_TYPE_CODE: "UINT2",
    lal.U4_TYPE_CODE: "UINT4",
    lal.U8_TYPE_CODE: "UINT8",
}


def frame_channels(path: Path) -> list[Channel]:
    check_size(path)
    require(_is_whole(path), "is a frame file without its end; check that the file is whole")
    with _calling_lalframe():
        file = lalframe.FrameUFrFileOpen(str(path), "r")
        contents = lalframe.FrameUFrTOCRead(file)
        names = [
            getattr(lalframe, f"FrameUFrTOCQuery{kind}Name")(contents, k)
            for kind in ("Proc", "Adc", "Sim")
            for k in range(getattr(lalframe, f"FrameUFrTOCQuery{kind}N")(contents))
        ]
        starts, lengths = np.transpose(
            [
                (
                    sum(lalframe.FrameUFrTOCQueryGTimeModf(contents, k)),
                    lalframe.FrameUFrTOCQueryDt(contents, k),
                )
                for k in range(lalframe.FrameUFrTOCQueryNFrame(contents))
            ]
        )
    ends = starts + lengths
    require(ends.max() - starts.min() <= _MAX_SECONDS, TOO_LONG)
    return [Channel(name, partial(_read, path, name, starts, ends)) for name in names]


def _is_whole(path: Path) -> bool:
    """LALFrame crashes on a file that is cut short. A whole one ends in a record that opens with
    its own length, which depends on the format's version."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 64, 0))
        tail = file.read()
    return any(
        tail[-length:].startswith(length.to_bytes(8, order))
        for length in range(38, 64)
        for order in ("little", "big")
    )


def _read(path: Path, name: str, starts: np.ndarray, ends: np.ndarray, span: Span) -> Series:
    # If no frame meets the span, the first still gives the rate.
    positions = np.flatnonzero((starts < span[1]) & (span[0] < ends)).tolist() or [0]
    with _calling_lalframe():
        file = lalframe.FrFileOpenURL(str(path.resolve()))
        kind = _TYPES.get(lalframe.FrFileQueryChanType(file, name, positions[0]))
        if kind is None:
            raise InputError(f"its channel {name} is not real numbers; choose with `channels`")
        read_frame = getattr(lalframe, f"FrFileRead{kind}TimeSeries")
        parts = [read_frame(file, name, position) for position in positions]
        start, rate = float(parts[0].epoch), 1 / parts[0].deltaT
        bits = _bit_names(path, name) if "INT" in kind else []
    offsets = [round(float(part.epoch - parts[0].epoch) * rate) for part in parts]

    def take(wanted: slice) -> np.ndarray:
        pieces, filled = [], 0
        for offset, part in zip(offsets, parts, strict=True):
            require(offset >= filled, "its frames overlap or are out of order; write it again")
            if offset > filled:
                pieces.append(np.full(offset - filled, np.nan))
            pieces.append(part.data.data)
            filled = offset + part.data.length
        return np.concatenate(pieces)[wanted].copy()

    series = read_part(start, rate, offsets[-1] + parts[-1].data.length, take, span)
    series.bits = bits
    return series


def _bit_names(path: Path, name: str) -> list[str]:
    """GWOSC lists a mask's bits in place of its unit, as in ``0:DATA 1:CBC_CAT1``."""
    file = lalframe.FrameUFrFileOpen(str(path), "r")
    unit = lalframe.FrameUFrChanVectorQueryUnitY(lalframe.FrameUFrChanRead(file, name, 0))
    names = dict(re.findall(r"(\d+):(\w+)", unit or ""))
    return [names.get(str(bit), "") for bit in range(32)] if names else []


@contextmanager
def _calling_lalframe() -> Iterator[None]:
    with parsing(Format.FRAME), silenced():
        yield
