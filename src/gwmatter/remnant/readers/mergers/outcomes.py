"""The outcomes in a table of simulated mergers, as bounds on the remnant's lifetime."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gwmatter.errors import require
from gwmatter.files.tables import Table, name_lookup
from gwmatter.remnant.physics.outcomes import CLASSIFIERS, LIFETIMES_MS

# A user's codes for the classes, either way round, or the classes in the order of their codes.
Code = str | int | float
Codes = Mapping[Code, Code] | list[str] | None

_CLASS_NAMES = name_lookup(
    dict.fromkeys(LIFETIMES_MS, ())
    | {
        "prompt": ("prompt_collapse",),
        "hypermassive": ("HMNS",),
        "surviving": ("no_collapse", "stable"),
    }
)
_log = logging.getLogger(__name__)


def read_lifetimes(
    table: Table, frame: pd.DataFrame, codes: Codes, classes: Sequence[str]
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
    table.cells[name][:] = [cell.lstrip("<>=≤≥") for cell in table.text(name)]
    values = table.numbers(name)
    return np.where(np.isin(signs, ("<", "≤")), 0, values), np.where(
        np.isin(signs, (">", "≥")), np.inf, values
    )


def _class_bounds(
    table: Table, frame: pd.DataFrame, codes: Codes, classes: Sequence[str]
) -> np.ndarray:
    def code(value: object) -> str:
        return str(value).strip().casefold().removesuffix(".0").removesuffix(",0")

    cells = np.array([code(cell) for cell in table.text("class")])
    if codes is None and all(cell.isdigit() for cell in cells):
        codes = _usual_codes(cells.astype(int), frame, classes)
    require(isinstance(codes, Mapping | list | None), "dataset.classes has the form {CODE:class}")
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
) -> dict[Code, Code]:
    """Integers in order of lifetime, as the paper numbers its cases, unless that is in doubt."""
    found = np.unique(numbers).tolist()
    names = {len(names): names for names in CLASSIFIERS.values()}.get(len(found), ())
    lambda_tilde = frame["lambda_tilde"].groupby(numbers).median()
    require(
        len(names) >= len(classes)
        and found in (list(range(len(names))), [1, 2, 3, 4])
        and lambda_tilde.iloc[0] <= lambda_tilde.iloc[-1] * 1.5,
        f"the class codes {found} could mean several things; map them, as in "
        "'dataset.classes={0:prompt,1:not_prompt}'",
    )
    codes: dict[Code, Code] = dict(zip(found, names, strict=True))
    _log.info("Reading the class codes as %s; dataset.classes changes that.", codes)
    return codes
