"""Equations of state as arrays in NumPy or HDF5 files, one or a whole set to a file.

JESTER keeps (eos, star) arrays called masses_EOS, radii_EOS and Lambdas_EOS, in an npz file or in
the group posterior/derived_eos. Its log_prob is the density at each draw, and no weight; the
weights, where its sampler has any, are called weights. Others keep records with fields M, R and
Lambda: one (eos, star) array of them or, as Legred et al. do, one array an EOS.
"""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import h5py
import numpy as np

from gwmatter.errors import parsing, require
from gwmatter.files.formats import Format
from gwmatter.remnant.readers.eos.columns import Columns, Heading, parse_heading

MAX_ARRAY_BYTES = 2**30
_WEIGHT = r"(?i)(eos_?)?(?P<log>(log|ln)_?)?(weights?|wt)(_eos)?"


def array_tables(path: Path, kind: Format) -> tuple[dict[str, Columns], np.ndarray | None]:
    """Each table under a name, and their weights if the file has any."""
    arrays = _hdf5_arrays(path) if kind is Format.HDF5 else _numpy_arrays(path, kind)
    groups: dict[str, Columns] = {}
    weights = {}
    for field, values in _fields(arrays):
        if match := re.fullmatch(_WEIGHT, field.name):
            weights[str(field)] = (
                np.exp(values - np.max(values, initial=-np.inf)) if match["log"] else values
            )
        elif (heading := parse_heading(field.name)).quantity and values.ndim in (1, 2):
            groups.setdefault(str(field.parent), {})[heading] = values
    groups = {
        name: columns
        for name, columns in groups.items()
        if len(columns) > 1
        and any(isinstance(h, Heading) and h.quantity == "mass" for h in columns)
    }
    require(groups, "has no arrays or fields called mass and lambda; name them so")
    tables = {}
    for name in sorted(groups, key=in_numerical_order):
        shapes = {values.shape for values in groups[name].values()}
        require(len(shapes) == 1, "its arrays differ in shape; give each star all its values")
        if len(shape := shapes.pop()) == 1:
            tables[name] = groups[name]
        else:
            require(len(groups) == 1, f"holds several sets ({', '.join(groups)}); save one apart")
            for k in range(shape[0]):
                tables[f"row {k}"] = {key: values[k] for key, values in groups[name].items()}
    require(len(weights) <= 1, f"has several weights ({', '.join(weights)}); keep one")
    return tables, next(iter(weights.values()), None)


def in_numerical_order(name: object) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(name))


def _fields(arrays: dict[str, np.ndarray]) -> Iterator[tuple[PurePosixPath, np.ndarray]]:
    """Numbers only, with each field of a record as if it were an array in a group."""
    for name, array in arrays.items():
        for field in array.dtype.names or [""]:
            values = array[field] if field else array
            if values.dtype.kind in "iuf":
                yield PurePosixPath(name, field.replace("/", " ")), values.astype(float)


def _is_wanted(name: str) -> bool:
    return bool(parse_heading(name).quantity or re.fullmatch(_WEIGHT, name))


def _check_size(size: int) -> None:
    require(size <= MAX_ARRAY_BYTES, "its arrays take more than 1 GiB; thin the set")


def _numpy_arrays(path: Path, kind: Format) -> dict[str, np.ndarray]:
    if kind is Format.NPY:
        _check_size(path.stat().st_size)
        with parsing(kind):
            return {"table": np.load(path, mmap_mode="r")}
    with parsing(kind), zipfile.ZipFile(path) as archive, np.load(path) as stored:
        wanted = [name for name in stored.files if _is_wanted(name)]
        _check_size(sum(archive.getinfo(f"{name}.npy").file_size for name in wanted))
        return {name: stored[name] for name in wanted}


def _hdf5_arrays(path: Path) -> dict[str, np.ndarray]:
    sizes = {}

    def collect(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset) and item.shape:
            names = item.dtype.names or [PurePosixPath(name).name]
            if any(map(_is_wanted, names)):
                sizes[name] = item.nbytes

    with parsing(Format.HDF5), h5py.File(path) as file:
        file.visititems(collect)
        _check_size(sum(sizes.values()))
        return {name: file[name][()] for name in sizes}
