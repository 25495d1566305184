"""NumPy and Arrow files, whose headers give their size before anything is loaded."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np

from gwmatter.errors import parsing, require
from gwmatter.files.formats import MAX_BYTES, Format
from gwmatter.remnant.readers.posteriors.columns import check_count
from gwmatter.remnant.readers.posteriors.names import Naming


class Archive(Mapping[str, np.ndarray | None]):
    """The arrays of an npz file, each loaded when it is asked for."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive

    def __getitem__(self, name: str) -> np.ndarray | None:
        with self._archive.open(f"{name}.npy") as file:
            return read_array(file)

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".npy") for name in self._archive.namelist())

    def __len__(self) -> int:
        return len(self._archive.namelist())


def read_array(file: IO[bytes]) -> np.ndarray | None:
    """None for a pickle, which could run any code."""
    npy = np.lib.format
    with parsing(Format.NPY):
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    if dtype.hasobject:
        return None
    check_count(max(shape, default=1))
    require(
        math.prod(shape) * dtype.itemsize <= MAX_BYTES, "holds over 4 GiB of samples; thin them"
    )
    file.seek(0)
    with parsing(Format.NPY):
        return npy.read_array(file, allow_pickle=False)


def read_arrow(path: Path, kind: Format, naming: Naming) -> dict[str, np.ndarray | None]:
    """The columns of a Feather or Parquet table, with None for those that are not to be read."""
    from pyarrow import ArrowMemoryError, dataset

    with parsing(kind):
        table = dataset.dataset(path.absolute(), format=kind.name.lower())
        names, count = table.schema.names, table.count_rows()
    check_count(count)
    wanted = [name for name in names if naming(name)]
    with parsing(kind):
        try:
            loaded = table.to_table(columns=wanted)
        except ArrowMemoryError as error:
            # The rows have been counted, so it is a damaged length that asks for too much.
            raise ValueError(error) from error
        return dict.fromkeys(names) | {name: loaded[name].to_numpy() for name in wanted}
