"""What a file is, told by its first bytes and never by its name."""

import bz2
import gzip
import lzma
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import IO

from gwmatter.errors import InputError, parsing, require

MAX_BYTES = 4 * 2**30


class Format(StrEnum):
    """Each value completes the sentence "The file is ..."."""

    HDF5 = "HDF5"
    FRAME = "a gravitational-wave frame"
    NPY = "a NumPy array"
    NPZ = "an archive of NumPy arrays"
    FEATHER = "a Feather table"
    PARQUET = "a Parquet table"
    FITS = "a FITS file"
    AVRO = "an Avro container"
    PICKLE = "a Python pickle"
    ROOT = "a ROOT file"
    SQLITE = "an SQLite database"
    PDF = "a PDF document"
    IMAGE = "an image"
    SPREADSHEET = "a spreadsheet"
    GZIP = "gzip data"
    BZIP2 = "bzip2 data"
    XZ = "xz data"
    ZSTD = "Zstandard data"
    ZIP = "a zip archive"
    TAR = "a tar archive"
    LFS_POINTER = "a Git LFS pointer, not the data that it points to"
    WEB_PAGE = "a web page, perhaps from a failed download"
    XML = "XML"
    JSON = "JSON"
    UTF16 = "UTF-16 text, not UTF-8"
    EMPTY = "empty"
    BINARY = "binary data of an unknown kind"
    TEXT = "plain text"


_TEXT_START = rb"(\xef\xbb\xbf)?\s*"
# The first that matches counts.
_SIGNATURES = {
    # MATLAB puts 512 bytes of its own before the signature.
    Format.HDF5: rb"(.{512})?\x89HDF\r\n",
    Format.FRAME: rb"IGWD\0",
    Format.NPY: rb"\x93NUMPY",
    Format.FEATHER: rb"ARROW1|FEA1",
    Format.PARQUET: rb"PAR1\x15",
    Format.FITS: rb"SIMPLE  =",
    Format.AVRO: rb"Obj\x01",
    Format.PICKLE: rb"\x80[\x02-\x05]",
    Format.ROOT: rb"root\0",
    Format.SQLITE: rb"SQLite format",
    Format.PDF: rb"%PDF-",
    Format.IMAGE: rb"\x89PNG|\xff\xd8\xff",
    Format.SPREADSHEET: rb"\xd0\xcf\x11\xe0",
    Format.GZIP: rb"\x1f\x8b",
    Format.BZIP2: rb"BZh\d(1AY&SY|\x17rE8P)",
    Format.XZ: rb"\xfd7zXZ",
    Format.ZSTD: rb"\x28\xb5\x2f\xfd",
    Format.ZIP: rb"PK(\x03\x04|\x05\x06)",
    Format.TAR: rb".{257}ustar(\0|  \0)",
    Format.LFS_POINTER: rb"version https://git-lfs",
    Format.WEB_PAGE: _TEXT_START + rb"(?i:<!doctype html|<html)",
    Format.XML: _TEXT_START + rb"<(\?xml|!|[\w:]+(\s+[\w:]+=|>\s*<))",
    Format.JSON: _TEXT_START + rb'({\s*["}]|\[\s*[\[{\]])',
    Format.UTF16: rb"\xff\xfe|\xfe\xff",
    Format.EMPTY: rb"\Z",
    Format.BINARY: rb".*\0",
}
_OPENERS = {Format.GZIP: gzip.open, Format.BZIP2: bz2.open, Format.XZ: lzma.open}


def identify(path: Path) -> Format:
    with path.open("rb") as file:
        start = file.read(1024)
    matches = (kind for kind, pattern in _SIGNATURES.items() if re.match(pattern, start, re.S))
    kind = next(matches, Format.TEXT)
    if kind is not Format.ZIP:
        return kind
    names = _zipped_names(path)
    if "xl/workbook.xml" in names or "content.xml" in names:
        return Format.SPREADSHEET
    return Format.NPZ if names and all(name.endswith(".npy") for name in names) else kind


@contextmanager
def unpacked(path: Path) -> Iterator[tuple[Path, Format]]:
    """The file and its format or, if it is one compressed file, a temporary copy of that one."""
    kind = identify(path)
    if kind not in _OPENERS and not (kind is Format.ZIP and len(_zipped_names(path)) == 1):
        yield path, kind
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.stem if Path(path.stem).suffix else path.name)
        with copy.open("wb") as file:
            for chunk in _chunks(path, kind):
                require(file.tell() < MAX_BYTES, "unpacks to more than 4 GiB; thin it")
                file.write(chunk)
        yield copy, identify(copy)


def unsupported(kind: Format, wanted: str) -> InputError:
    """``wanted`` says what the reader takes, such as "a text table"."""
    return InputError(f"is {kind}; give {wanted}")


def check_size(path: Path) -> None:
    require(path.stat().st_size <= MAX_BYTES, "is larger than 4 GiB; thin it")


def _chunks(path: Path, kind: Format) -> Iterator[bytes]:
    with parsing(kind), _open_packed(path, kind) as packed:
        while chunk := packed.read(2**22):
            yield chunk


def _open_packed(path: Path, kind: Format) -> IO[bytes]:
    if kind is Format.ZIP:
        return zipfile.ZipFile(path).open(_zipped_names(path)[0])
    return _OPENERS[kind](path)  # type: ignore[operator]


def _zipped_names(path: Path) -> list[str]:
    """Without folders, or the shadow files that macOS adds."""
    with parsing(Format.ZIP), zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not re.search("^__MACOSX/|/$", name)]
