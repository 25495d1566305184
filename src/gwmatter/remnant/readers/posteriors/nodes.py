"""One way to look into HDF5 groups, JSON objects, record arrays and DataFrames.

A node is any of those, or whatever one of them holds. Nothing is read before its size is known.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gwmatter.errors import InputError, parsing, require
from gwmatter.remnant.readers.posteriors.columns import check_count

# Neither h5py nor JSON has types.
Node = Any
_LARGEST_SETTING = 2**22


class Rows(Mapping[str, Node]):
    """The columns of a (sample, parameter) table whose names are kept apart from it."""

    def __init__(self, names: Sequence[object], rows: Node) -> None:
        self._names, self._rows = [str(name) for name in names], rows
        if isinstance(rows, list):
            fits = all(isinstance(row, list) and len(row) == len(names) for row in rows)
        else:
            fits = _shape(rows)[1:] == (len(names),)
        require(fits, f"its samples do not each have a value for its {len(names)} parameters")
        check_count(len(rows))

    def __getitem__(self, name: str) -> Node:
        position = self._names.index(name)
        if isinstance(self._rows, list):
            return [row[position] for row in self._rows]
        return self._rows[:, position]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def names_in(node: Node) -> list[str]:
    with parsing("samples"):
        names = node.keys() if hasattr(node, "keys") else _fields(node)
        return [name for name in names if isinstance(name, str)]


def child(node: Node, *path: str) -> Node:
    """None where the path leads nowhere."""
    for name in path:
        with parsing("samples"):
            node = node.get(name) if isinstance(node, Mapping) else None
    return node


def setting(node: Node, *path: str) -> Node:
    """A small value as plain Python, with a list of one item unwrapped; None if there is none."""
    node = child(node, *path)
    if hasattr(node, "dtype"):
        if not 0 < (node.size or 0) * node.dtype.itemsize <= _LARGEST_SETTING:
            return None
        with parsing("samples"):
            node = np.asarray(node[()]).tolist()
    items = node if isinstance(node, list) else [node]
    items = [item.decode(errors="replace") if isinstance(item, bytes) else item for item in items]
    return items[0] if len(items) == 1 else items


def settings(node: Node, *path: str) -> list[Node]:
    found = setting(node, *path)
    return found if isinstance(found, list) else [] if found is None else [found]


def attributes(node: Node) -> Mapping[str, Node]:
    return getattr(node, "attrs", {}) if hasattr(node, "file") else {}


def is_column(node: Node) -> bool:
    return isinstance(node, list) or bool(_shape(node)) or _is_indexed(node)


def numbers(table: Node, name: str) -> np.ndarray:
    """The (sample,) floats of one column."""
    if _fields(table):
        _check_shape(name, _shape(table) + table.dtype[name].shape)
    with parsing("samples"):
        column = table[name]
    _check_shape(name, _shape(column))
    with parsing("samples"):
        column = np.asarray(list(column.values()) if _is_indexed(column) else column)
    _check_shape(name, column.shape)
    return floats(np.atleast_1d(column), name)


def floats(column: Node, name: str) -> np.ndarray:
    """With NaN for a missing value."""
    try:
        if np.asarray(column).dtype.kind in "fiuOSUT":
            return np.asarray(column).astype(float)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{name} holds something other than numbers; mend it")


def _check_shape(name: str, shape: tuple[int, ...]) -> None:
    check_count(math.prod(shape))
    require(len(shape) < 2, f"{name} holds a sampler's raw chains; extract the posterior first")


def _shape(node: Node) -> tuple[int, ...]:
    return getattr(node, "shape", None) or ()


def _fields(node: Node) -> tuple[str, ...]:
    return getattr(getattr(node, "dtype", None), "names", None) or ()


def _is_indexed(node: Node) -> bool:
    """pandas writes a column to JSON as an object, keyed by the rows' numbers."""
    return isinstance(node, dict) and all(str(key).isdigit() for key in node)
