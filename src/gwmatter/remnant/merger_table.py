"""Tables of simulated mergers, in CSV or JSON, under whatever names their authors use."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gwmatter.errors import reading, require
from gwmatter.files.tables import Table, check_size, name_lookup, pick_columns, read_table, simplify
from gwmatter.remnant.outcomes import CLASSIFIERS, LIFETIMES_MS

EMBEDDED = Path(__file__).parent / "data" / "mergers.csv"
MAX_ROWS = 200_000
_SPELLINGS = {
    "mass_1": ("m1",),
    "mass_2": ("m2",),
    "total_mass": ("Mtot", "mtotal"),
    "mass_ratio": ("q", "Mratio", "Mratio_fixed"),
    "lambda_tilde": ("lambdat",),
    "chi_eff": (),
    "max_mass": ("Mmax", "MTOV"),
    "lifetime_min_ms": (),
    "lifetime_max_ms": (),
    "lifetime_ms": ("collapse_time_ms", "tau_BH_ms"),
    "lifetime_s": (),
    "class": ("label", "outcome", "remnant", "fate"),
    "eos": (),
    "eos_family": (),
    "reference": (),
    "simulation": (),
    "evidence": (),
}
_CLASS_NAMES = name_lookup(
    dict.fromkeys(LIFETIMES_MS, ())
    | {
        "prompt": ("prompt_collapse",),
        "hypermassive": ("HMNS",),
        "surviving": ("no_collapse", "stable"),
    }
)
_log = logging.getLogger(__name__)


def read_mergers(
    path: Path,
    columns: Mapping[str, str] | None = None,
    codes: Mapping[Any, str] | list[str] | None = None,
    classes: Sequence[str] = CLASSIFIERS["c"],
) -> pd.DataFrame:
    """The inputs, the lifetime's bounds, and whichever descriptive columns the file has."""
    with reading(path):
        renamed = _renaming(columns or {})
        usual = name_lookup(
            {name: others for name, others in _SPELLINGS.items() if name not in renamed.values()}
        )

        def lookup(written: str) -> str | None:
            return renamed.get(simplify(written)) or usual(written)

        table = (
            _read_json(path, lookup) if path.suffix.lower() == ".json" else read_table(path, lookup)
        )
        require(len(table.places) <= MAX_ROWS, f"has more than {MAX_ROWS} rows")
        absent = [written for written, name in renamed.items() if name not in table]
        require(not absent, f"has no column {', '.join(absent)}, which dataset.columns names")
        frame = _inputs(table)
        frame["lifetime_min_ms"], frame["lifetime_max_ms"] = _lifetimes(
            table, frame, codes, classes
        )
        for name in ("simulation", "reference", "eos", "eos_family", "evidence"):
            if name in table and any(cells := table.text(name)):
                grouping = name in ("reference", "eos", "eos_family")
                table.check(
                    name, (np.array(cells) != "") | (not grouping), "the other rows have one"
                )
                frame[name] = [cell.lower() for cell in cells] if name == "evidence" else cells
    return frame if path == EMBEDDED else with_families(frame)


def with_families(frame: pd.DataFrame) -> pd.DataFrame:
    """Give spellings of one EOS, and near-twins that the embedded table knows, one family."""
    if "eos_family" in frame:
        names = frame["eos_family"].map(simplify)
    elif "eos" in frame:
        names = frame["eos"].map(simplify)
        names = names.map(known_equations()["eos_family"].map(simplify)).fillna(names)
    else:
        return frame
    written = frame["eos_family" if "eos_family" in frame else "eos"]
    return frame.assign(eos_family=written.groupby(names).transform("first"))


@cache
def known_equations() -> pd.DataFrame:
    """The family and maximum mass of each embedded EOS, by its simplified name."""
    table = read_mergers(EMBEDDED)
    return table.groupby(table["eos"].map(simplify))[["eos_family", "max_mass"]].first()


def _renaming(columns: Mapping[str, str]) -> dict[str, str]:
    """The file's names to ours, whichever way round the pairs are written."""
    renamed = {}
    for key, value in columns.items():
        ours, theirs = (key, value) if key in _SPELLINGS else (value, key)
        require(ours in _SPELLINGS, f"dataset.columns: {key} is none of {', '.join(_SPELLINGS)}")
        renamed[simplify(theirs)] = ours
    return renamed


def _read_json(path: Path, lookup: Callable[[str], str | None]) -> Table:
    check_size(path)
    content = json.loads(path.read_bytes())
    if isinstance(content, dict) and len(content) == 1:
        (content,) = content.values()
    if isinstance(content, dict) and "data" in content:
        frame = pd.DataFrame(content["data"], columns=content.get("columns"), dtype=object)
    else:
        frame = pd.DataFrame(content, dtype=object)
    # An object of rows, keyed by simulation, comes out sideways.
    if not any(lookup(str(name)) for name in frame.columns):
        frame = frame.T
    frame = frame.where(frame.notna(), None)
    wanted = pick_columns([str(name) for name in frame.columns], lookup)
    return Table.from_values({name: frame.iloc[:, k].tolist() for name, k in wanted.items()})


def _inputs(table: Table) -> pd.DataFrame:
    def column(name: str, low: float, high: float) -> np.ndarray:
        require(name in table, f"has no {name} column; add it, or name it with dataset.columns")
        values = table.numbers(name)
        table.check(
            name, (low <= values) & (values <= high), f"it must lie between {low:g} and {high:g}"
        )
        return values

    if "mass_1" in table and "mass_2" in table:
        mass_1, mass_2 = column("mass_1", 0.1, 5), column("mass_2", 0.1, 5)
        total, ratio = mass_1 + mass_2, mass_2 / mass_1
    else:
        total, ratio = column("total_mass", 0.2, 10), column("mass_ratio", 0.05, 20)
    frame = pd.DataFrame(
        {
            "total_mass": total,
            "mass_ratio": np.minimum(ratio, 1 / ratio),
            "lambda_tilde": column("lambda_tilde", 0, 1e6),
            "chi_eff": column("chi_eff", -1, 1),
        }
    )
    if "max_mass" in table:
        frame["max_mass"] = limit = table.numbers("max_mass")
        table.check("max_mass", ~((limit < 1) | (limit > 5)), "it must lie between 1 and 5")
    return frame


def _lifetimes(
    table: Table, frame: pd.DataFrame, codes: Any, classes: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Bounds in ms, from the most exact kind of outcome that each row gives."""
    kinds = [
        name for name in ("lifetime_min_ms", "lifetime_ms", "lifetime_s", "class") if name in table
    ]
    require(
        kinds,
        "has no outcome; add lifetime_min_ms and lifetime_max_ms, lifetime_ms or class, or name "
        "one with dataset.columns",
    )
    shortest, longest = np.full((2, len(frame)), np.nan)
    for kind in kinds:
        empty = np.isnan(shortest)
        if not empty.any():
            break
        if kind == "class":
            low, high = _class_bounds(table, frame, codes, classes)
        elif kind == "lifetime_min_ms":
            require("lifetime_max_ms" in table, "has lifetime_min_ms but no lifetime_max_ms column")
            low, high = table.numbers(kind), table.numbers("lifetime_max_ms")
            high = np.where(np.isnan(high), np.inf, high)
        else:
            low, high = np.multiply(_signed_bounds(table, kind), 1e3 if kind == "lifetime_s" else 1)
        table.check(kind, ~((low < 0) | (high < low)), "it must lie between zero and its maximum")
        shortest[empty], longest[empty] = low[empty], high[empty]
    table.check(
        kinds[0], ~np.isnan(shortest), "every row needs an outcome, such as >25 for no collapse"
    )
    return shortest, longest


def _signed_bounds(table: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    """A lifetime, which may be written as a bound: >25 or <2."""
    signs = np.array([cell[:1] for cell in table.text(name)])
    table.cells[name] = np.strings.lstrip(table.cells[name], "<>=≤≥ ")
    values = table.numbers(name)
    return np.where(np.isin(signs, ("<", "≤")), 0, values), np.where(
        np.isin(signs, (">", "≥")), np.inf, values
    )


def _class_bounds(
    table: Table, frame: pd.DataFrame, codes: Any, classes: Sequence[str]
) -> np.ndarray:
    def code(value: object) -> str:
        return str(value).strip().casefold().removesuffix(".0").removesuffix(",0")

    cells = np.array([code(cell) for cell in table.text("class")])
    if codes is None and all(cell.isdigit() for cell in cells):
        codes = _usual_codes(cells.astype(int), frame, classes)
    meanings = {}
    for key, value in enumerate(codes) if isinstance(codes, list) else (codes or {}).items():
        theirs, ours = (key, value) if _CLASS_NAMES(str(value)) else (value, key)
        require(
            _CLASS_NAMES(str(ours)),
            f"dataset.classes: {value} is none of {', '.join(LIFETIMES_MS)}",
        )
        meanings[code(theirs)] = str(ours)
    names = [_CLASS_NAMES(meanings.get(cell) or cell) for cell in cells]
    known = np.array([name is not None for name in names]) | (cells == "")
    table.check(
        "class", known, f"it is none of {', '.join(LIFETIMES_MS)}; map it with dataset.classes"
    )
    return np.array([LIFETIMES_MS[name] if name else (np.nan, np.nan) for name in names]).T


def _usual_codes(
    numbers: np.ndarray, frame: pd.DataFrame, classes: Sequence[str]
) -> dict[int, str]:
    """Integers in order of lifetime, as the paper numbers its cases, unless that is in doubt."""
    found = np.unique(numbers).tolist()
    names = {len(names): names for names in CLASSIFIERS.values()}.get(len(found), ())
    tides = frame["lambda_tilde"].groupby(numbers).median()
    require(
        len(names) >= len(classes)
        and found in (list(range(len(names))), [1, 2, 3, 4])
        and tides.iloc[0] <= tides.iloc[-1] * 1.5,
        f"the class codes {found} could mean several things; map them, as in "
        "'dataset.classes={0:prompt,1:not_prompt}'",
    )
    codes = dict(zip(found, names, strict=True))
    _log.info("Reading the class codes as %s; dataset.classes changes that.", codes)
    return codes
