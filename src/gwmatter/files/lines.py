"""The lines of a text table, packed or not, and the cells of a line."""

import csv
import re
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path

from gwmatter.errors import InputError
from gwmatter.files.formats import Format, check_size, unpacked, unsupported

# Room for four thousand columns at full precision.
MAX_LINE = 100_000
MAX_TITLE_LINES = 1000
COMMENT = "#%"
_MOST_LINES_A_CELL = 100


def read_lines(path: Path, most_rows: int | None = None) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, with its number."""
    check_size(path)
    with unpacked(path) as (plain, kind):
        if kind is not Format.TEXT:
            raise unsupported(kind, "a table saved as UTF-8 text")
        if most_rows and _is_longer(plain, most_rows + MAX_TITLE_LINES):
            raise InputError(f"has more than {most_rows:,} rows; thin them")
        with plain.open(encoding="utf-8-sig", errors="replace") as file:
            yield from _rows(enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1))


def _is_longer(path: Path, most: int) -> bool:
    """Counting lines takes no memory, and a small fraction of the time to read them."""
    if path.stat().st_size <= most:
        return False
    with path.open("rb") as file:
        counts = (chunk.count(b"\n") for chunk in iter(lambda: file.read(2**22), b""))
        return any(total > most for total in accumulate(counts))


def _rows(numbered: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, line in numbered:
        # A spreadsheet's quoted cell may hold line breaks.
        if line.count('"') % 2 and line[0] not in COMMENT and re.search(r'(^|[,;\t|])"', line):
            for _, more in islice(numbered, _MOST_LINES_A_CELL):
                line = f"{line[:-1]} {more}"
                if line.count('"') % 2 == 0 or len(line) > MAX_LINE:
                    break
        if len(line) > MAX_LINE:
            raise InputError(
                f"line {number} is longer than {MAX_LINE} characters; give a table with a line "
                "for each row"
            )
        if line.strip() and line.strip(' \t\n,;|"'):
            yield number, line.lstrip(" ").rstrip("\n")


def is_comment(line: str) -> bool:
    """A spreadsheet's #N/A or #DIV/0! in the first column is a bad cell, and no comment."""
    return line[0] in COMMENT and not re.match(r"#(N/A|[A-Z/0]+[!?])", line)


def split(line: str, separator: str) -> list[str]:
    if '"' in line:
        return next(csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True))
    return line.split(None if separator == " " else separator)


def is_numeric(line: str) -> bool:
    """Whether the line is two numbers or more, and nothing else."""
    cells = [cell for cell in re.split(r'[\s,;|"]+', line) if cell]
    number = r"(?i)[-+\u2212]?(\d+\.?\d*|\.\d+)([ed][-+]?\d+)?|[-+]?(nan|inf)"
    return len(cells) > 1 and all(re.fullmatch(number, cell) for cell in cells)


def is_faulty_row(line: str, row: str) -> bool:
    """Whether the line above a row of numbers is one too, but for a cell, and so no title."""
    cells, expected = (re.findall(r'[^\s,;|"]+', text) for text in (line, row))
    numbers = sum(bool(re.match(r"[-+.]?\d", cell)) for cell in cells)
    is_measured = bool(re.search(r"\d\.\d", line)) and not is_comment(line)
    return is_measured and 1 < len(cells) <= 2 * numbers and numbers >= len(expected) - 1
