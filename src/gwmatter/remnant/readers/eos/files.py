"""A user's equations of state: one table of stars, or a set of them with weights."""

import re
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gwmatter.errors import InputError, parsing, reading, require
from gwmatter.files.formats import MAX_BYTES, Format, check_size, unpacked, unsupported
from gwmatter.remnant.physics.stars import Stars
from gwmatter.remnant.readers.eos.arrays import array_tables, in_numerical_order
from gwmatter.remnant.readers.eos.columns import Columns, to_stars
from gwmatter.remnant.readers.eos.text import text_columns
from gwmatter.remnant.readers.eos.weights import checked_weights, read_weights

MAX_TABLES = 100_000
_TABLE_SUFFIXES = {".dat", ".txt", ".csv", ".tsv", ".npz"}


class Families(NamedTuple):
    """``notes`` are sentences for the verdict's assumptions."""

    stars: list[Stars]
    weight: np.ndarray
    notes: list[str]


def read_families(path: Path) -> Families:
    with reading(path):
        if path.is_dir():
            return _read_folder(path, path)
        with unpacked(path) as (plain, kind):
            if kind in (Format.TAR, Format.ZIP):
                with tempfile.TemporaryDirectory() as folder:
                    _extract(plain, kind, folder)
                    return _read_folder(Path(folder), path)
            tables, weight = _tables(plain, kind)
        require(0 < len(tables) <= MAX_TABLES, f"needs 1 to {MAX_TABLES} tables of stars")
        found = {name: _attempt(partial(to_stars, columns)) for name, columns in tables.items()}
        return _gather(found, weight)


def _tables(path: Path, kind: Format) -> tuple[dict[str, Columns], np.ndarray | None]:
    if kind is Format.TEXT:
        return {path.name: text_columns(path)}, None
    if kind in (Format.NPZ, Format.NPY, Format.HDF5):
        return array_tables(path, kind)
    raise unsupported(kind, "a table of stars as text, NumPy arrays or HDF5, or a folder of them")


def _extract(path: Path, kind: Format, folder: str) -> None:
    def check(sizes: list[int]) -> None:
        require(sum(sizes) <= MAX_BYTES, "unpacks to more than 4 GiB; thin the set")
        require(len(sizes) <= 2 * MAX_TABLES, f"needs 1 to {MAX_TABLES} tables of stars")

    check_size(path)
    with parsing(kind):
        if kind is Format.TAR:
            with tarfile.open(path) as tar:
                check([member.size for member in tar])
                tar.extractall(folder, filter="data")
        else:
            with zipfile.ZipFile(path) as archive:
                check([member.file_size for member in archive.infolist()])
                archive.extractall(folder)


def _read_folder(folder: Path, given: Path) -> Families:
    """The weights are in a file with ``weight`` in its name, either in the folder or beside what
    was ``given`` and named after that."""
    names = [
        path.relative_to(folder)
        for path in sorted(folder.rglob("[!.]*"), key=in_numerical_order)
        if path.is_file() and not path.name.lower().startswith("readme")
    ]
    files = [folder / name for name in names if not any(p[0] == "." for p in name.parts)]
    require(len(files) <= MAX_TABLES + 100, f"needs 1 to {MAX_TABLES} tables of stars")
    stem = re.sub(r"(\.(tar|tgz|gz|bz2|xz|zip))+$", "", given.resolve().name).lower()
    weights = [p for p in files if "weight" in p.name.lower() and not _is_figure(p)] or [
        p for p in given.resolve().parent.iterdir() if p.name.lower().startswith(f"{stem}_weight")
    ]
    require(len(weights) <= 1, "has several files of weights; keep one")

    found = {path: _attempt(partial(_read_one, path)) for path in files if path not in weights}
    # What cannot be read is a broken table if it is named like one, and otherwise no table.
    suffixes = _TABLE_SUFFIXES | {p.suffix.lower() for p in found if isinstance(found[p], Stars)}
    tables = [path for path in found if path.suffix.lower() in suffixes]
    require(tables, f"needs 1 to {MAX_TABLES} tables of stars")
    return _gather(
        {str(path.relative_to(folder)): found[path] for path in tables},
        read_weights(weights[0], tables) if weights else None,
    )


def _is_figure(path: Path) -> bool:
    return path.suffix.lower() in (".png", ".pdf", ".jpg", ".svg")


def _read_one(path: Path) -> Stars:
    with unpacked(path) as (plain, kind):
        tables, _ = _tables(plain, kind)
    require(len(tables) == 1, "is a set of its own; give it alone to `eos`")
    return to_stars(*tables.values())


def _attempt(read: Callable[[], Stars]) -> Stars | str:
    """The stars, or why there are none."""
    try:
        return read()
    except InputError as error:
        return str(error)


def _gather(found: Mapping[str, Stars | str], weight: np.ndarray | None) -> Families:
    """Leave out the unusable tables with their weights, unless they are most of the set."""
    weight = np.ones(len(found)) if weight is None else checked_weights(weight, len(found))
    families = [stars for stars in found.values() if isinstance(stars, Stars)]
    usable = np.array([isinstance(stars, Stars) for stars in found.values()])
    notes = []
    if not usable.all():
        name, fault = next(pair for pair in found.items() if isinstance(pair[1], str))
        require(len(found) > 1, str(fault))
        lost = weight[~usable].sum() / weight.sum()
        tables = f"{np.sum(~usable)} of its {len(found)} tables, with {lost:.1%} of the weight"
        require(lost <= 0.5, f"{tables}, cannot be used; the first is {name}: {fault}")
        notes.append(f"Left out as unusable: {tables} ({name}: {str(fault).partition(';')[0]}).")
    weight = weight[usable]
    rising = np.array([stars.still_rising() for stars in families])
    if len(families) == 1 and rising[0]:
        notes.append(
            f"Its table ends at {families[0].mass[-1]:.2f} solar masses with the mass still "
            "rising. That is taken as the maximum mass, which may be too low."
        )
    elif (fraction := weight[rising].sum() / weight.sum()) > 0.005:
        notes.append(
            f"Tables with {fraction:.0%} of the weight end with the mass still rising. The last "
            "mass is taken as the maximum mass, which may be too low."
        )
    return Families(families, weight, notes)
