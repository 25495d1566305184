"""Text tables as people save them: any usual separator, title rows, comments, decimal commas."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.files.bulk import plain_numbers
from gwmatter.files.lines import (
    COMMENT,
    MAX_TITLE_LINES,
    is_comment,
    is_faulty_row,
    is_numeric,
    read_lines,
    split,
)

_SEPARATORS = ("\t", ";", "|", ",", " ")
_EMPTY = ("", "na", "n/a", "null", "none", "-")
_TEXT = np.dtypes.StringDType()
# Each row's line number and cells.
_Body = Iterator[tuple[int, list[str]]]


def simplify(name: object) -> str:
    """A name without case or punctuation, so that ``Lambda Tilde`` is ``lambda_tilde``."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def name_lookup(spellings: Mapping[str, Iterable[str]]) -> Callable[[str], str | None]:
    """A function from any spelling of a column's name to its own, or to None."""
    names = {simplify(s): name for name, others in spellings.items() for s in (name, *others)}

    def lookup(written: str) -> str | None:
        # Only solar masses and megaparsecs may be dropped: another unit would change the values.
        bare = re.sub(r"(?i)[(\[]\s*(m_?(sun|⊙|☉)|mpc)\s*[)\]]", "", written)
        return names.get(simplify(bare))

    return lookup


@dataclass
class Table:
    """Columns of text cells, and where each row stands in its file.

    ``header`` has the names as they are written, with those of the columns that were not read.
    """

    cells: dict[str, np.ndarray]
    places: np.ndarray
    decimal_comma: bool = False
    place: str = "line"
    header: list[str] = field(default_factory=list)

    @classmethod
    def from_values(cls, columns: Mapping[str, Sequence[object]]) -> "Table":
        cells = {
            name: np.array(["" if value is None else str(value) for value in values], _TEXT)
            for name, values in columns.items()
        }
        lengths = {len(column) for column in cells.values()}
        require(len(lengths) <= 1, "its columns differ in length")
        return cls(cells, np.arange(1, max(lengths, default=0) + 1), place="row")

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def text(self, name: str) -> list[str]:
        return [cell.strip() for cell in self.cells[name].tolist()]

    def numbers(self, name: str) -> np.ndarray:
        """The column as floats, with NaN for an empty cell."""
        cells = self.cells[name]
        if not self.decimal_comma:
            try:
                return cells.astype(float)
            except ValueError:
                pass
        return np.array([self._number(name, row) for row in range(len(cells))])

    def check(self, name: str, good: np.ndarray, rule: str) -> None:
        """Refuse the first row of column ``name`` that is not ``good``."""
        if not good.all():
            raise self.fault(name, int(np.argmin(good)), rule)

    def fault(self, name: str, row: int, rule: str) -> InputError:
        value = self.cells[name][row].strip()[:40]
        shown = repr(value) if value else "empty"
        return InputError(f"{self.place} {self.places[row]}: {name} is {shown}, but {rule}")

    def _number(self, name: str, row: int) -> float:
        cell = self.cells[name][row].strip().replace("\N{MINUS SIGN}", "-")
        cell = re.sub(r"(?<=\d)[\s'](?=\d{3}\b)", "", cell)
        if cell.casefold() in _EMPTY:
            return np.nan
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}((,\d{3})+\.|(\.\d{3})+,)\d+", cell):
            cell = re.sub(r"[.,](?=.*[.,])", "", cell)
        elif self.decimal_comma and "." in cell:
            raise self.fault(name, row, "other cells have a decimal comma; use one decimal mark")
        elif not self.decimal_comma and "," in cell:
            raise self.fault(name, row, "its comma could mean decimals or thousands; use a point")
        try:
            return float(re.sub(r"(?<=\d)[dD](?=[-+]?\d)", "e", cell.replace(",", ".")))
        except ValueError:
            raise self.fault(name, row, "it must be a number") from None


def read_table(
    path: Path,
    lookup: Callable[[str], str | None],
    most_rows: int | None = None,
    remedy: str = "save it as UTF-8 text with a header",
) -> Table:
    """The columns that ``lookup`` names, under its names for them.

    ``remedy`` is the advice for a file in which it names none.
    """
    _, _, header, body = _find_header(path, lookup, most_rows, remedy)
    return _collect(body, pick_columns(header, lookup), header)


def read_number_columns(
    path: Path, lookup: Callable[[str], str | None], most_rows: int, remedy: str
) -> tuple[dict[str, np.ndarray], list[str]]:
    """As ``read_table``, for columns that are all numbers; and the header."""
    number, separator, header, body = _find_header(path, lookup, most_rows, remedy)
    wanted = pick_columns(header, lookup)
    if plain := plain_numbers(path, number, separator, header, wanted.values()):
        return {name: plain[position] for name, position in wanted.items()}, header
    table = _collect(body, wanted, header)
    return {name: table.numbers(name) for name in wanted}, header


def _find_header(
    path: Path, lookup: Callable[[str], str | None], most_rows: int | None, remedy: str
) -> tuple[int, str, list[str], _Body]:
    """Its line's number, its separator and its cells, and the rows below it."""
    lines = read_lines(path, most_rows)
    above: list[tuple[int, str]] = []
    for number, line in islice(lines, MAX_TITLE_LINES):
        above.append((number, line))
        if len(above) > 20 and is_numeric(line):
            break

    require(
        not any(re.match(r'"[^"]+": *[\[{\d]', line) for _, line in above),
        "looks like JSON with other text before it; remove that text",
    )

    name_of = cache(lookup)

    def known(line: str, separator: str) -> int:
        return len({name_of(cell) for cell in split(line.lstrip(COMMENT), separator)} - {None})

    # The header is the line that names most columns: a title may name one or two in passing.
    scores = [
        (known(line, separator), line[0] not in COMMENT, -index, -rank)
        for index, (_, line) in enumerate(above)
        for rank, separator in enumerate(_SEPARATORS)
    ]
    count, _, index, rank = max(scores, default=(0, False, 0, 0))
    require(count, f"no header row names a known column; {remedy}")
    separator = _SEPARATORS[-rank]
    header = split(above[-index][1].lstrip(COMMENT), separator)
    body = (
        (number, cells)
        for source in (above[-index + 1 :], lines)
        for number, line in source
        if not is_comment(line) and (cells := split(line, separator)) != header
    )
    return above[-index][0], separator, header, body


def pick_columns(header: Sequence[str], lookup: Callable[[str], str | None]) -> dict[str, int]:
    """The position of each known column. Of two spellings of one name, the plain one counts."""
    wanted: dict[str, int] = {}
    for position, written in enumerate(header):
        if (name := lookup(written)) is None:
            continue
        require(
            name not in wanted or simplify(header[wanted[name]]) != simplify(written),
            f"two columns are called {written.strip()}; remove or rename one",
        )
        if name not in wanted or simplify(written) == simplify(name):
            wanted[name] = position
    return wanted


def read_numbers(path: Path) -> np.ndarray:
    """A (row, column) array from a table of numbers, less any text above it."""
    lines = read_lines(path)
    above = (0, "#")
    for first in islice(lines, MAX_TITLE_LINES):
        if is_numeric(first[1]):
            break
        above = first
    else:
        raise InputError("holds no rows of numbers; save it as UTF-8 text")
    text = first[1].strip()
    spaced = " " in text and ", " not in text
    separator = next((s for s in "\t;|" if s in text), " " if spaced or "," not in text else ",")
    cells = split(first[1], separator)
    wanted = {f"column {k + 1}": k for k, cell in enumerate(cells) if cell.strip()}
    faulty = [above] * is_faulty_row(above[1], first[1])
    plain = not faulty and plain_numbers(path, first[0] - 1, separator, cells, wanted.values())
    if plain and np.isfinite(numbers := np.column_stack(list(plain.values()))).all():
        return numbers
    body = (
        (number, split(line, separator))
        for source in (faulty, [first], lines)
        for number, line in source
        if not is_comment(line)
    )
    table = _collect(body, wanted, cells)
    columns = [table.numbers(name) for name in wanted]
    for name, column in zip(wanted, columns, strict=True):
        table.check(name, np.isfinite(column), "it must be a finite number")
    return np.column_stack(columns)


def _collect(body: _Body, wanted: dict[str, int], header: list[str]) -> Table:
    """Gather the wanted cells a chunk at a time, because Python strings are bulky."""
    width = len(header)
    named = max(k + 1 for k, cell in enumerate(header) if cell.strip())
    chunks: dict[str, list[np.ndarray]] = {name: [] for name in wanted}
    places: list[int] = []
    while chunk := list(islice(body, 10_000)):
        for number, cells in chunk:
            if len(cells) != width or named < width:
                require(
                    len(cells) >= named and not "".join(cells[named:]).strip(),
                    f"line {number} has {len(cells)} cells where {named} are expected; "
                    "mend or remove it",
                )
            places.append(number)
        for name, position in wanted.items():
            chunks[name].append(np.array([cells[position] for _, cells in chunk], _TEXT))
    require(places, "has a header but no rows")
    columns = {name: np.concatenate(parts) for name, parts in chunks.items()}
    return Table(columns, np.array(places), _has_decimal_commas(columns.values()), header=header)


def _has_decimal_commas(columns: Iterable[np.ndarray]) -> bool:
    """Whether some cell's comma cannot be a thousands mark, as in 1,35 or 0,866."""
    decimal = re.compile(r"\s*[-+]?(0,\d+|\d+,(\d{1,2}|\d{4,})|\d+,\d+[eE][-+]?\d+)\s*")
    return any(decimal.fullmatch(cell) for column in columns for cell in column[:1000].tolist())
