"""The columns of one equation of state's text table."""

import re
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from gwmatter.errors import InputError
from gwmatter.files.lines import COMMENT, MAX_TITLE_LINES, is_numeric, read_lines
from gwmatter.files.tables import read_numbers, read_table
from gwmatter.remnant.readers.eos.columns import Columns, Heading, parse_heading

# A heading may hold spaces, as in "Mass [Solar Mass]" or, between wider gaps, "Love number".
_HEADINGS = (r"[^,;|\t]+", r"\S+(?: \S+)*", r"(?:[^\s(\[]|\s*[(\[][^)\]]*[)\]])+")


def text_columns(path: Path) -> Columns:
    """Under their headings or, where those say nothing, their positions."""
    lines = (line for _, line in islice(read_lines(path), MAX_TITLE_LINES))
    above = list(takewhile(lambda line: not is_numeric(line), lines))
    headers = _headers(above)
    try:
        numbers = read_numbers(path).T
    except InputError:
        if not headers:
            raise
        return _beside_words(path)
    header = next((h for h in headers if len(h) == len(numbers)), [Heading(None)] * len(numbers))
    return {h if h.quantity else k: numbers[k] for k, h in enumerate(header)}


def _beside_words(path: Path) -> Columns:
    """The known columns of a table that also has words, such as notes."""
    table = read_table(path, lambda written: parse_heading(written).quantity and written)
    for name in table.cells:
        table.check(name, np.isfinite(table.numbers(name)), "it must be a finite number")
    return {parse_heading(name): table.numbers(name) for name in table.cells}


def _headers(lines: list[str]) -> list[list[Heading]]:
    """Each way to read a line as a header, the fullest and lowest first."""
    # pandas leaves the heading of its index empty.
    lines = [re.sub("^(?=[,;])", "index", line.lstrip(COMMENT)) for line in reversed(lines)]
    headers = [
        [parse_heading(cell) for cell in re.findall(pattern, line) if cell.strip()]
        for line in lines
        for pattern in _HEADINGS
    ]

    def known(header: list[Heading]) -> int:
        return len({heading.quantity for heading in header} - {None})

    return sorted(filter(known, headers), key=known, reverse=True)
