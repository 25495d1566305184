"""The weights of a folder's equations of state."""

import re
from pathlib import Path

import numpy as np

from gwmatter.errors import parsing, reading, require
from gwmatter.files.formats import Format, unpacked, unsupported

_MAX_BYTES = 2**26
_NUMBER = r"(?i)[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)"


def read_weights(path: Path, tables: list[Path]) -> np.ndarray:
    """One a line in the tables' order, or after each table's name. They are natural logarithms if
    the file's name or its header says so."""
    with reading(path), unpacked(path) as (plain, kind):
        if kind is not Format.TEXT:
            raise unsupported(kind, "weights as text, one a line")
        require(plain.stat().st_size <= _MAX_BYTES, "is too large; give one weight a table")
        with parsing("UTF-8 text"):
            text = plain.read_text("utf-8-sig")
        lines = (re.findall(r'[^\s,;|"]+', line.partition("#")[0]) for line in text.splitlines())
        rows = [cells for cells in lines if cells and re.fullmatch(_NUMBER, cells[-1])]
        require(
            {len(cells) for cells in rows} in ({1}, {2}),
            "needs a weight, or a name and a weight, on each line, with a decimal point",
        )
        if len(rows[0]) == 2:
            named = {cells[0]: cells[1] for cells in rows}
            unnamed = [t.name for t in tables if t.name not in named and t.stem not in named]
            require(not unnamed, f"has no weight for {', '.join(unnamed[:3])}")
            require(len(named) == len(rows), "names a table twice; keep one of its weights")
            rows = [[named.get(table.name) or named[table.stem]] for table in tables]
        # NMMA repeats its last weight, for the sake of an interpolator.
        if len(rows) == len(tables) + 1 and rows[-1] == rows[-2]:
            rows.pop()
        weight = np.array(rows, float).ravel()
        if re.search(r"(?i)(?<![a-z])(log|ln)[_ -]?weight", f"{path.name} {text[:1000]}"):
            weight = np.exp(weight - weight.max())
        return checked_weights(weight, len(tables))


def checked_weights(weight: np.ndarray, tables: int) -> np.ndarray:
    require(weight.shape == (tables,), f"has {weight.size} weights for {tables} tables")
    require(
        weight.min() >= 0 and 0 < weight.sum() < np.inf,
        "needs weights of zero or more, not all zero; call logarithms log_weight",
    )
    return weight
