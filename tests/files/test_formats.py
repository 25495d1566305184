import bz2
import gzip
import lzma
import pickle
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from gwmatter.errors import InputError, parsing, reading
from gwmatter.files import formats
from gwmatter.files.formats import Format, identify, unpacked


def zipped(path, **members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("write", "kind"),
    [
        (lambda file: h5py.File(file.name, "w").close(), Format.HDF5),
        (lambda file: np.save(file, np.ones(2)), Format.NPY),
        (lambda file: np.savez(file, a=np.ones(2)), Format.NPZ),
        (lambda file: pd.DataFrame({"a": [1]}).to_feather(file), Format.FEATHER),
        (lambda file: pd.DataFrame({"a": [1]}).to_parquet(file), Format.PARQUET),
        (lambda file: pickle.dump({}, file), Format.PICKLE),
        (lambda file: zipped(file, **{"xl/workbook.xml": ""}), Format.SPREADSHEET),
        (lambda file: file.write(b'\xef\xbb\xbf\n {"a": 1}'), Format.JSON),
        (lambda file: file.write(b"<?xml version='1.0'?><a/>"), Format.XML),
        (lambda file: file.write(b"<!DOCTYPE html><html>"), Format.WEB_PAGE),
        (lambda file: file.write("a,b".encode("utf-16")), Format.UTF16),
        (lambda file: file.write(b"[Run 2] masses\nm1 m2\n"), Format.TEXT),
        (lambda file: file.write(b"<2 ms is prompt\nm1 m2\n"), Format.TEXT),
        (lambda file: None, Format.EMPTY),
    ],
)
def test_a_file_is_known_by_its_content(write, kind):
    with Path("file.dat").open("wb") as file:
        write(file)
    assert identify(Path("file.dat")) is kind


@pytest.mark.parametrize("packer", [gzip, bz2, lzma, None])
def test_one_packed_file_is_seen_through(packer):
    if packer:
        Path("packed").write_bytes(packer.compress(b'{"a": 1}'))
    else:
        zipped("packed", **{"a.json": '{"a": 1}', "__MACOSX/._a.json": ""})
    with unpacked(Path("packed")) as (path, kind):
        assert (path.read_bytes(), kind) == (b'{"a": 1}', Format.JSON)


def test_unpacking_stops_at_damage_and_at_the_limit(monkeypatch):
    packed = gzip.compress(bytes(2**24))
    monkeypatch.setattr(formats, "MAX_BYTES", 2**23)
    for content, cause in ((packed[:100], "cannot be read as gzip"), (packed, "unpacks to more")):
        Path("packed").write_bytes(content)
        with pytest.raises(InputError, match=cause), unpacked(Path("packed")):
            pass


def test_only_a_parsers_error_is_blamed_on_the_file():
    with pytest.raises(ZeroDivisionError), reading("mine.json"):
        _ = 1 / 0
    blamed = pytest.raises(InputError, match=r"mine\.json: cannot be read as a number")
    with blamed, reading("mine.json"), parsing("a number"):
        float("x")
