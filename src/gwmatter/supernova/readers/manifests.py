"""The list of a user's simulated waveforms, in YAML, JSON or CSV."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gwmatter.errors import InputError, parsing, require
from gwmatter.files.documents import read_json
from gwmatter.files.formats import Format, unpacked, unsupported
from gwmatter.files.tables import Table, name_lookup, read_table

_MAX_BYTES = 2**22
_FIELDS = name_lookup(
    {
        "path": ("file", "filename"),
        "label": ("eos", "class"),
        "name": (),
        "bounce": ("bounce_s", "bounce_time", "bounce_time_s", "t_bounce"),
        "units": ("unit",),
        "columns": (),
        "group": (),
        "slope": ("slope_hz_per_s",),
    }
)


@dataclass
class Entry:
    """``scale`` turns the file's values into strain at 10 kpc. ``slope`` is NaN if not given."""

    path: Path
    label: str
    name: str
    bounce: float
    scale: float
    columns: str
    group: str
    slope: float


def read_entries(manifest: Path) -> list[Entry]:
    table = _table(manifest)
    for column in ("path", "label", "bounce", "units"):
        require(column in table, f"has no {column}; each entry needs path, label, bounce and units")
        table.check(column, np.array(table.text(column)) != "", "every entry needs one")
    bounce = table.numbers("bounce")
    table.check("bounce", np.isfinite(bounce), "it must be a time in seconds")
    slope = table.numbers("slope") if "slope" in table else np.full(len(bounce), np.nan)
    table.check("slope", ~(slope <= 0) & ~np.isinf(slope), "it must be positive, in Hz/s")
    paths, labels, units, names, columns, groups = (
        table.text(column) if column in table else [""] * len(bounce)
        for column in ("path", "label", "units", "name", "columns", "group")
    )
    _check_spellings(labels)
    return [
        Entry(
            path=manifest.parent / path,
            label=labels[k],
            name=names[k] or Path(path).stem,
            bounce=bounce[k],
            scale=_scale(units[k]),
            columns=columns[k],
            group=groups[k] or str((manifest.parent / path).resolve()),
            slope=slope[k],
        )
        for k, path in enumerate(paths)
    ]


def _check_spellings(labels: list[str]) -> None:
    """Two spellings of one label would become two classes."""
    spellings: dict[str, str] = {}
    for label in labels:
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        first = spellings.setdefault(plain, label)
        require(first == label, f"has the labels {first!r} and {label!r}; spell each in one way")


def _table(manifest: Path) -> Table:
    with unpacked(manifest) as (path, kind):
        if kind not in (Format.TEXT, Format.JSON):
            raise unsupported(kind, "a manifest in YAML, JSON or CSV")
        require(path.stat().st_size <= _MAX_BYTES, "is over 4 MiB, too large for a manifest")
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        # A list in YAML may open like JSON, but does not quote its keys.
        if kind is Format.JSON and re.match(r'[\s\[]*{\s*"', text):
            return _listed(read_json(path))
        keys = {_FIELDS(key) for key in re.findall(r"(\w{1,20})[\"']? ?:", re.sub("#.*", "", text))}
        if kind is Format.TEXT and len(keys - {None}) < 2:
            return read_table(path, _FIELDS)
    import yaml

    with parsing("YAML"):
        entries = yaml.safe_load(text)
    return _listed(entries)


def _listed(entries: object) -> Table:
    if isinstance(entries, dict):
        entries = entries.get("waveforms", entries)
    if isinstance(entries, dict) and all(isinstance(entry, dict) for entry in entries.values()):
        entries = [{"name": name} | entry for name, entry in entries.items()]
    if not (entries and isinstance(entries, list) and all(isinstance(e, dict) for e in entries)):
        raise InputError("must list its waveforms, each with path, label, bounce and units")
    columns: dict[str, list[object]] = {}
    for k, entry in enumerate(entries):
        for key, value in entry.items():
            if (field := _FIELDS(str(key))) is None:
                raise InputError(f"has the unknown key {key}")
            parts = value if field == "columns" and isinstance(value, list) else [value]
            require(
                not any(isinstance(part, list | dict) for part in parts),
                f"entry {k + 1} has several values for {key}; give one",
            )
            columns.setdefault(field, [None] * len(entries))[k] = value
    return Table.from_values(columns)


def _scale(written: str) -> float:
    """Strain at some distance is strain times distance in units of that distance."""
    from astropy import units

    length = re.sub(r"^(strain)?\s*(at|@)?", "", written.lower().replace("_", " ").strip())
    try:
        # In lower case, a megaparsec would be a thousandth of a parsec.
        return float(units.Unit(length.strip().replace("mpc", "Mpc")).to(units.kpc)) / 10
    except (ValueError, TypeError, ArithmeticError):
        raise InputError(
            f"has units {written!r}; write cm for strain times distance, or the distance of the "
            "strain, such as 10 kpc"
        ) from None
