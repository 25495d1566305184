"""A user's equations of state: one table of stars, or a folder or archive of them with weights."""

import re
import tarfile
import tempfile
from pathlib import Path

import numpy as np

from gwmatter.errors import InputError, reading, require
from gwmatter.files.tables import MAX_BYTES, name_lookup, pick_columns, read_numbers, read_table
from gwmatter.remnant.stars import Stars

MAX_TABLES = 100_000
_COLUMN = name_lookup(
    {
        "mass": ("m", "masses", "masses_EOS", "mass_Msun"),
        "lambda": ("lambdas", "Lambda_EOS", "deformability", "tidal_deformability"),
    }
)
_SUFFIXES = (".dat", ".txt", ".csv", ".tsv", ".npz")


def read_families(path: Path) -> tuple[list[Stars], np.ndarray]:
    """Weights, one a line in the tables' numerical order, are in a file with ``weight`` in its
    name, either in the folder or beside it and named after it. With none, all count alike."""
    name = path.resolve().name.removesuffix(".gz").removesuffix(".tar").removesuffix(".tgz")
    beside = [
        p
        for p in path.resolve().parent.iterdir()
        if p.name.lower().startswith(f"{name}_weight".lower())
    ]
    if path.is_dir():
        return _read_folder(path, beside)
    if name == path.resolve().name:
        return [_read_stars(path)], np.ones(1)
    with reading(path), tempfile.TemporaryDirectory() as folder, tarfile.open(path) as archive:
        require(sum(member.size for member in archive) <= MAX_BYTES, "unpacks to over 4 GiB")
        archive.extractall(folder, filter="data")
        return _read_folder(Path(folder), beside)


def _read_folder(folder: Path, beside: list[Path]) -> tuple[list[Stars], np.ndarray]:
    files = [
        p
        for p in folder.rglob("*")
        if p.suffix.lower() in _SUFFIXES and not p.name.lower().startswith((".", "readme"))
    ]
    weights = [p for p in files if "weight" in p.name.lower()] or beside
    tables = sorted(
        set(files) - set(weights), key=lambda p: re.sub(r"\d+", lambda m: m[0].zfill(12), str(p))
    )
    require(0 < len(tables) <= MAX_TABLES, f"{folder}: needs 1 to {MAX_TABLES} tables of stars")
    require(len(weights) <= 1, f"{folder}: has several files of weights; keep one")
    weight = _read_weights(weights[0], tables) if weights else np.ones(len(tables))
    return [_read_stars(table) for table in tables], weight


def _read_weights(path: Path, tables: list[Path]) -> np.ndarray:
    with reading(path):
        lines = [
            line.partition("#")[0].strip() for line in path.read_text("utf-8-sig").splitlines()
        ]
        rows = [
            re.split(r"[\s,;]+", line)
            for line in lines
            if re.search(r"(^|[\s,;])[\d.][-+\d.eE]*$", line)
        ]
        named = {row[0]: row[-1] for row in rows if len(row) == 2}
        if named:
            unnamed = [t.name for t in tables if t.name not in named and t.stem not in named]
            require(not unnamed, f"has no weight for {', '.join(unnamed[:3])}")
            rows = [[named.get(table.name) or named[table.stem]] for table in tables]
        # NMMA repeats its last weight, for the sake of an interpolator.
        if len(rows) == len(tables) + 1 and rows[-1] == rows[-2]:
            rows.pop()
        require(len(rows) == len(tables), f"has {len(rows)} weights for {len(tables)} tables")
        weight = np.array([row[-1] for row in rows], float)
        require(weight.min() >= 0 < weight.sum(), "needs weights of zero or more, not all zero")
        return weight


def _read_stars(path: Path) -> Stars:
    with reading(path):
        mass, deformability = _mass_and_deformability(path)
        require(np.isfinite([mass, deformability]).all(), "holds NaN or infinity")
        # Deformability falls with central pressure, so it sorts a table that is in any order.
        order = np.argsort(-deformability)
        stars = Stars.stable(mass[order], np.full(len(mass), np.nan), deformability[order])
        require(
            len(stars.mass) >= 3 and 1 < stars.mass[-1] < 4.5 and stars.deformability[0] > 50,
            "is not a sequence of neutron stars; it needs mass in solar masses and deformability",
        )
        return stars


def _mass_and_deformability(path: Path) -> tuple[np.ndarray, np.ndarray]:
    if path.suffix.lower() == ".npz":
        with np.load(path) as arrays:
            found = {
                name: arrays[arrays.files[k]]
                for name, k in pick_columns(arrays.files, _COLUMN).items()
            }
        require(len(found) == 2, "needs arrays called mass and lambda")
        return found["mass"], found["lambda"]
    columns = read_numbers(path).T
    # The three quantities' sizes tell them apart, whatever their order.
    masses = [column for column in columns if 1 < column.max() < 4.5]
    if len(columns) <= 3 and len(masses) == 1:
        return masses[0], max(columns, key=np.max)
    try:
        table = read_table(path, _COLUMN)
        return table.numbers("mass"), table.numbers("lambda")
    except (InputError, KeyError):
        raise InputError(
            "needs columns of radius, mass and deformability, or a header that names mass "
            "and lambda"
        ) from None
