"""Simulated waveforms from files, listed in a manifest."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import lal
import numpy as np
from scipy import signal

from gwmatter.errors import InputError, reading, require
from gwmatter.files.tables import Table, name_lookup, read_numbers, read_table, simplify
from gwmatter.supernova.axes import HOP, RATE, RIDGE_END, RIDGE_START, TIMES, WINDOW, ramp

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
_CM_IN_10_KPC = 1e6 * lal.PC_SI
_SPAN = (-0.05, 0.7)
_OVERSAMPLING = 8


@dataclass
class Simulation:
    """(polarisation, time) ``strain`` at 10 kpc on ``TIMES``, and the span that its file covers."""

    name: str
    label: str
    group: str
    slope: float
    strain: np.ndarray
    span: tuple[float, float]
    path: Path | None


def read_manifest(path: Path, name: str | None = None) -> list[Simulation]:
    """Every waveform, cut to the span that all share so that no length gives a label away; or
    just the one with that name, file name or label."""
    with reading(path):
        table = _manifest_table(path)
        for column in ("path", "label", "bounce", "units"):
            require(
                column in table, f"has no {column}; each entry needs path, label, bounce and units"
            )
            table.check(column, np.array(table.text(column)) != "", "every entry needs one")
        text = {column: table.text(column) for column in table.cells}
        bounce = table.numbers("bounce")
        table.check("bounce", np.isfinite(bounce), "it must be a time in seconds")
        slopes = table.numbers("slope") if "slope" in table else np.full(len(bounce), np.nan)
        entries = [
            {column: cells[k] for column, cells in text.items()}
            | {"bounce": bounce[k], "slope": slopes[k]}
            for k in range(len(bounce))
        ]
        if name is not None:
            entries = [_pick(entries, name)]
    simulations = [_load(path.parent, entry) for entry in entries]
    start, end = max(s.span[0] for s in simulations), min(s.span[1] for s in simulations)
    taper = ramp(TIMES, start, max(start + 0.01, 0)) * ramp(TIMES, end, end - 0.08)
    return [replace(s, strain=(s.strain * taper).astype("f4")) for s in simulations]


def spectrogram(strain: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Frequencies, times and (frequency, time) power of (polarisation, time) strain."""
    scaled = strain.astype(float) * 1e22
    frequencies, times, power = signal.spectrogram(
        scaled, RATE, "hann", WINDOW, WINDOW - HOP // 2, 2 * WINDOW, detrend="linear"
    )
    return frequencies, times + TIMES[0], power.sum(axis=0)


def fit_ridge(strain: np.ndarray, end: float = RIDGE_END) -> tuple[float, float]:
    """The frequency at 0.1 s and the slope of the line that passes through the most power.

    Every moment counts alike, so that one loud spell cannot turn the line.
    """
    frequencies, times, power = spectrogram(strain)
    band, span = (frequencies > 170) & (frequencies < 1700), (times >= RIDGE_START) & (times <= end)
    frequencies, times, power = frequencies[band], times[span], power[band][:, span]
    shares = power / np.maximum(power.sum(axis=0), 1e-300)
    nearby = np.exp(-0.5 * ((frequencies[:, None] - frequencies) / 70) ** 2) @ shares
    start, slope = (
        grid.ravel() for grid in np.meshgrid(np.arange(100, 600, 5), np.arange(300, 3500, 10))
    )
    total = sum(
        np.interp(start + slope * (time - RIDGE_START), frequencies, column, 0, 0)
        for time, column in zip(times, nearby.T, strict=True)
    )
    best = np.argmax(total)
    return float(start[best]), float(slope[best])


def _manifest_table(path: Path) -> Table:
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return read_table(path, _FIELDS)
    import yaml

    parse = json.loads if path.suffix.lower() == ".json" else yaml.safe_load
    entries = parse(path.read_text(encoding="utf-8-sig"))
    if isinstance(entries, dict):
        entries = entries.get("waveforms", entries)
    if isinstance(entries, dict) and all(isinstance(entry, dict) for entry in entries.values()):
        entries = [{"name": name} | entry for name, entry in entries.items()]
    require(
        entries and isinstance(entries, list) and all(isinstance(e, dict) for e in entries),
        "must list its waveforms, each with path, label, bounce and units",
    )
    unknown = sorted({str(key) for entry in entries for key in entry if not _FIELDS(str(key))})
    require(not unknown, f"has the unknown key {', '.join(unknown)}")
    rows = [{_FIELDS(key): value for key, value in entry.items()} for entry in entries]
    return Table.from_values(
        {str(key): [row.get(key) for row in rows] for key in set().union(*rows)}
    )


def _pick(entries: list[dict[str, Any]], name: str) -> dict[str, Any]:
    matches = [e for e in entries if name in (_name(e), Path(e["path"]).name)]
    matches = matches or [e for e in entries if simplify(e["label"]) == simplify(name)]
    require(len(matches) == 1, f"{name} does not name one of: {', '.join(map(_name, entries))}")
    return matches[0]


def _name(entry: dict[str, Any]) -> str:
    return entry.get("name") or Path(entry["path"]).stem


def _load(folder: Path, entry: dict[str, Any]) -> Simulation:
    path = folder / entry["path"]
    with reading(path):
        time, *polarisations = _columns(read_numbers(path), entry.get("columns") or "")
        # A restart repeats some time stamps, and the later run is the one that went on.
        time, last = np.unique(time[::-1] - entry["bounce"], return_index=True)
        span = (max(time[0], _SPAN[0]), min(time[-1], _SPAN[1]))
        require(
            span[0] <= RIDGE_START and span[1] >= 0.3 and time[-1] < 100,
            f"runs from {time[0]:.3f} to {time[-1]:.3f} s after its bounce, but must cover 0.1 to "
            "0.3 s; check that the bounce and the time column are in seconds",
        )
        require(
            np.median(np.diff(time)) < 1 / 3000, "is sampled too coarsely; it needs 3 kHz or more"
        )
        fine = TIMES[0] + np.arange(RATE * _OVERSAMPLING) / (RATE * _OVERSAMPLING)
        even = np.array([np.interp(fine, time, h[::-1][last]) for h in polarisations])
        strain = signal.resample_poly(even, 1, _OVERSAMPLING, axis=1, padtype="edge") * _scale(
            entry["units"]
        )
        require(
            1e-26 < np.abs(strain).max() < 1e-18,
            f"peaks at a strain of {np.abs(strain).max():.1e} at 10 kpc; check its units and "
            "columns",
        )
    slope = (
        entry["slope"]
        if np.isfinite(entry["slope"])
        else fit_ridge(strain, min(RIDGE_END, span[1]))[1]
    )
    group = entry.get("group") or str(path.resolve())
    return Simulation(_name(entry), entry["label"], group, float(slope), strain, span, path)


def _columns(table: np.ndarray, columns: str) -> list[np.ndarray]:
    """Time, h+ and hx; ``columns`` gives their positions from 0, or names the file's columns."""
    words = [
        simplify(w.replace("+", "plus"))
        for w in columns.replace(",", " ").replace(";", " ").split()
    ]
    if not words:
        require(
            table.shape[1] <= 3, f"has {table.shape[1]} columns; say which to use with `columns`"
        )
        positions = list(range(table.shape[1]))
    elif all(word.isdigit() for word in words):
        positions = [int(word) for word in words]
    else:
        roles = (("time", "t"), ("hplus", "plus", "hp"), ("hcross", "cross", "hx", "hc"))
        positions = [k for role in roles for k, word in enumerate(words) if word in role]
        require({"time", "t"} & set(words), "`columns` must name time and h_plus, or number them")
    require(
        2 <= len(positions) <= 3 and max(positions) < table.shape[1],
        f"`columns` must pick time, h_plus and perhaps h_cross from its {table.shape[1]} columns",
    )
    return [*table[:, positions].T, np.zeros(len(table))][:3]


def _scale(units: str) -> float:
    """From the file's values to strain at 10 kpc."""
    plain = (
        units.lower()
        .replace("_", "")
        .replace(" ", "")
        .removeprefix("strain")
        .removeprefix("at")
        .lstrip("@")
    )
    if plain in ("cm", "m"):
        return (1 if plain == "cm" else 100) / _CM_IN_10_KPC
    try:
        return float(plain.removesuffix("kpc") if plain.endswith("kpc") else "") / 10
    except ValueError:
        raise InputError(
            f"has units {units!r}; write cm for strain times distance, or the distance of the "
            "strain, such as 10 kpc"
        ) from None
