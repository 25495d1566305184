"""Tables of simulated mergers, in CSV or JSON, under whatever names their authors use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from gwmatter.errors import parsing, reading, require
from gwmatter.files.documents import read_json
from gwmatter.files.formats import Format, unpacked, unsupported
from gwmatter.files.tables import Table, name_lookup, pick_columns, read_table, simplify
from gwmatter.remnant.physics.outcomes import CLASSIFIERS
from gwmatter.remnant.readers.mergers.inputs import read_inputs
from gwmatter.remnant.readers.mergers.outcomes import Codes, read_lifetimes

EMBEDDED = Path(__file__).parents[2] / "data" / "mergers.csv"
MAX_ROWS = 200_000
_IGNORE = "ignore"
_SPELLINGS = {
    "mass_1": ("m1", "mass_A"),
    "mass_2": ("m2", "mass_B"),
    "total_mass": ("Mtot", "mtotal"),
    "mass_ratio": ("q", "Mratio", "Mratio_fixed"),
    "lambda_tilde": ("lambdat",),
    "lambda_1": ("Lambda_A",),
    "lambda_2": ("Lambda_B",),
    "chi_eff": (),
    "spin_1z": ("chi_1", "chi_1z", "s1z", "chi_A"),
    "spin_2z": ("chi_2", "chi_2z", "s2z", "chi_B"),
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
    "gravity": (),
    "ejecta_mass": ("Mej", "Mdyn", "dynamical_ejecta_mass"),
    "disc_mass": ("disk_mass", "Mdisc", "Mdisk"),
}


def read_mergers(
    path: Path,
    columns: Mapping[str, str] | None = None,
    codes: Codes = None,
    classes: Sequence[str] = CLASSIFIERS["c"],
) -> pd.DataFrame:
    """The inputs, the lifetime's bounds, and whichever descriptive columns the file has."""
    with reading(path):
        table, frame = _read_binaries(path, columns or {}, spin=True)
        frame["lifetime_min_ms"], frame["lifetime_max_ms"] = read_lifetimes(
            table, frame, codes, classes
        )
        frame = frame.assign(**_descriptions(table))
    return frame if path.parent == EMBEDDED.parent else with_families(frame)


def read_ejecta(path: Path, name: str, columns: Mapping[str, str] | None = None) -> pd.DataFrame:
    """The rows that give the mass in the column ``name``."""
    with reading(path):
        table, frame = _read_binaries(path, columns or {}, spin=False)
        require(name in table, f"has no {name} column; add it, or name it with dataset.columns")
        frame[name] = mass = table.numbers(name)
        table.check(name, ~((mass < 0) | (mass > 1)), "it is in solar masses, between 0 and 1")
        require(np.isfinite(mass).any(), f"has no {name} in any row")
        return with_families(frame.assign(**_descriptions(table))).dropna(subset=name)


def _read_binaries(
    path: Path, columns: Mapping[str, str], spin: bool
) -> tuple[Table, pd.DataFrame]:
    renamed = _renaming(columns)
    usual = name_lookup(
        {name: others for name, others in _SPELLINGS.items() if name not in renamed.values()}
    )

    def lookup(written: str) -> str | None:
        name = renamed.get(simplify(written)) or usual(written)
        return None if name == _IGNORE else name

    table = _read(path, lookup)
    require(0 < len(table.places) <= MAX_ROWS, f"needs 1 to {MAX_ROWS} rows of known columns")
    absent = [key for key, name in renamed.items() if name not in (*table.cells, _IGNORE)]
    require(not absent, f"has no column {', '.join(absent)}, which dataset.columns names")
    unknown = [h.strip() for h in table.header if simplify(h) not in renamed and not usual(h)]
    return table, read_inputs(table, [name for name in unknown if name], spin)


def _descriptions(table: Table) -> dict[str, list[str]]:
    found = {}
    for name in ("simulation", "reference", "eos", "eos_family", "evidence"):
        if name in table and any(cells := table.text(name)):
            grouping = name in ("reference", "eos", "eos_family")
            table.check(name, (np.array(cells) != "") | (not grouping), "the other rows have one")
            found[name] = [cell.lower() for cell in cells] if name == "evidence" else cells
    return found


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
    require(isinstance(columns, Mapping), "dataset.columns has the form {total_mass:Mtot}")
    known, renamed = (*_SPELLINGS, _IGNORE), {}
    for key, value in columns.items():
        ours, theirs = (key, value) if key in known and value != _IGNORE else (value, key)
        require(ours in known, f"dataset.columns: {key} is none of {', '.join(known)}")
        renamed[simplify(theirs)] = ours
    return renamed


def _read(path: Path, lookup: Callable[[str], str | None]) -> Table:
    with unpacked(path) as (plain, kind):
        if kind not in (Format.TEXT, Format.JSON):
            raise unsupported(kind, "a table of mergers as CSV or JSON")
        if kind is Format.TEXT:
            return read_table(plain, lookup, MAX_ROWS)
        content = read_json(plain)
    if isinstance(content, dict) and len(content) == 1:
        (content,) = content.values()
    with parsing("a table in JSON"):
        if isinstance(content, dict) and "data" in content:
            frame = pd.DataFrame(content["data"], columns=content.get("columns"), dtype=object)
        else:
            frame = pd.DataFrame(content, dtype=object)
    # An object of rows, keyed by simulation, comes out sideways.
    if not any(lookup(str(name)) for name in frame.columns):
        frame = frame.T
    frame = frame.where(frame.notna(), None)
    header = [str(name) for name in frame.columns]
    wanted = pick_columns(header, lookup)
    table = Table.from_values({name: frame.iloc[:, k].tolist() for name, k in wanted.items()})
    return replace(table, header=header)
