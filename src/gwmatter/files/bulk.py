"""The body of a text table of plain numbers, parsed by a library."""

import warnings
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import numpy as np

from gwmatter.files.formats import unpacked

# Below this, importing Arrow takes longer than it saves.
_SMALLEST_BYTES = 2**21


def plain_numbers(
    path: Path, above: int, separator: str, cells: list[str], wanted: Collection[int]
) -> dict[int, np.ndarray] | None:
    """The columns at the ``wanted`` positions, of the rows below that many lines.

    ``cells`` is the header or a row. The result is None if any line holds anything unusual, such
    as a comment, an empty cell or a decimal comma: that takes a closer reading.
    """
    with unpacked(path) as (plain, _):
        is_large = plain.stat().st_size >= _SMALLEST_BYTES
        columns = _by_arrow(plain, above, separator, cells, wanted) if is_large else None
        if columns is None and separator == " ":
            return _by_numpy(plain, above, len(cells), wanted)
        return columns


def _by_numpy(
    path: Path, above: int, width: int, wanted: Collection[int]
) -> dict[int, np.ndarray] | None:
    """Unlike Arrow, it takes columns that are aligned with any number of spaces."""
    with (
        suppress(ValueError, UserWarning),
        warnings.catch_warnings(action="error", category=UserWarning),
        path.open(encoding="utf-8-sig") as file,
    ):
        rows = np.loadtxt(file, comments=None, skiprows=above, ndmin=2)
        return {k: rows[:, k].copy() for k in wanted} if rows.shape[1] == width else None
    return None


def _by_arrow(
    path: Path, above: int, separator: str, cells: list[str], wanted: Collection[int]
) -> dict[int, np.ndarray] | None:
    import pyarrow
    from pyarrow import csv

    # A comment would show in the first column, and a stray cell in one that has no name.
    # Between spaces there is no such thing as an empty cell.
    filled = range(len(cells)) if separator == " " else {0, *wanted}
    kinds = dict.fromkeys(filled, pyarrow.float64())
    kinds |= {k: pyarrow.null() for k, cell in enumerate(cells) if k and not cell.strip()}
    named = {str(position): kind for position, kind in kinds.items()}
    try:
        table = csv.read_csv(
            pyarrow.input_stream(str(path), compression=None),
            csv.ReadOptions(skip_rows=above, column_names=list(map(str, range(len(cells))))),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=named, include_columns=list(named), null_values=[""]),
        )
    except pyarrow.ArrowException:
        return None
    if not len(table) or any(table[str(position)].null_count for position in filled):
        return None
    # Arrow's own conversion would import pandas.
    return {k: np.concatenate([*map(np.from_dlpack, table[str(k)].chunks)]) for k in wanted}
