"""Simulated waveforms from files, listed in a manifest."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy import signal

from gwmatter.errors import reading, require
from gwmatter.files.tables import read_numbers, simplify
from gwmatter.supernova.physics.axes import (
    HOP,
    LONG,
    RATE,
    RIDGE_END,
    RIDGE_START,
    SHORT,
    WINDOW,
    Grid,
    grid_of,
    ramp,
)
from gwmatter.supernova.physics.lines import LOWEST_HZ, NEAR_HZ
from gwmatter.supernova.readers.manifests import Entry, read_entries

_SPANS = {SHORT: (-0.05, 0.7), LONG: (-0.05, 1.66)}
_ABOVE_MEMORY_HZ = 15
_OVERSAMPLING = 8


@dataclass
class Simulation:
    """(polarisation, time) ``strain`` at 10 kpc on a grid, and the span that its file covers."""

    name: str
    label: str
    group: str
    slope: float
    strain: np.ndarray
    span: tuple[float, float]
    path: Path | None


def read_manifest(path: Path, name: str | None = None, grid: Grid = SHORT) -> list[Simulation]:
    """Every waveform, or just the one with that name, file name or label.

    On the short grid they are cut to the span that all share, so that no length gives a label away.
    """
    with reading(path):
        entries = read_entries(path)
        if name is not None:
            entries = [_pick(entries, name)]
    simulations = [_load(entry, grid) for entry in entries]
    if grid is LONG:
        return [replace(s, strain=_whole(s)) for s in simulations]
    start, end = max(s.span[0] for s in simulations), min(s.span[1] for s in simulations)
    taper = ramp(grid.times, start, max(start + 0.01, 0)) * ramp(grid.times, end, end - 0.08)
    return [replace(s, strain=(s.strain * taper).astype("f4")) for s in simulations]


def spectrogram(strain: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Frequencies, times and (frequency, time) power of (polarisation, time) strain."""
    scaled = strain.astype(float) * 1e22
    frequencies, times, power = signal.spectrogram(
        scaled, RATE, "hann", WINDOW, WINDOW - HOP // 2, 2 * WINDOW, detrend="linear"
    )
    return frequencies, times + grid_of(strain).times[0], power.sum(axis=0)


def fit_ridge(strain: np.ndarray, end: float = RIDGE_END) -> tuple[float, float]:
    """The frequency at 0.1 s and the slope of the line that passes through the most power.

    Every moment counts alike, so that one loud spell cannot turn the line.
    """
    frequencies, times, power = spectrogram(strain)
    band, span = (
        (frequencies > LOWEST_HZ) & (frequencies < 1700),
        (times >= RIDGE_START) & (times <= end),
    )
    frequencies, times, power = frequencies[band], times[span], power[band][:, span]
    fractions = power / np.maximum(power.sum(axis=0), 1e-300)
    nearby = np.exp(-0.5 * ((frequencies[:, None] - frequencies) / NEAR_HZ) ** 2) @ fractions
    start, slope = (
        grid.ravel() for grid in np.meshgrid(np.arange(100, 600, 5), np.arange(300, 3500, 10))
    )
    total = sum(
        np.interp(start + slope * (time - RIDGE_START), frequencies, column, 0, 0)
        for time, column in zip(times, nearby.T, strict=True)
    )
    best = np.argmax(total)
    return float(start[best]), float(slope[best])


def _pick(entries: list[Entry], name: str) -> Entry:
    matches = [entry for entry in entries if name in (entry.name, entry.path.name)]
    matches = matches or [entry for entry in entries if simplify(entry.label) == simplify(name)]
    names = ", ".join(entry.name for entry in entries)
    require(len(matches) == 1, f"{name} does not name one of: {names}")
    return matches[0]


def _whole(simulation: Simulation) -> np.ndarray:
    """Without its slow memory, a signal can end quickly and make no click."""
    (start, end), high_pass = (
        simulation.span,
        signal.butter(4, _ABOVE_MEMORY_HZ, "high", fs=RATE, output="sos"),
    )
    taper = ramp(LONG.times, start, max(start + 0.01, 0)) * ramp(LONG.times, end, end - 0.02)
    return (signal.sosfiltfilt(high_pass, simulation.strain) * taper).astype("f4")


def _load(entry: Entry, grid: Grid) -> Simulation:
    with reading(entry.path):
        time, *polarisations = _columns(read_numbers(entry.path), entry.columns)
        # A restart repeats some time stamps, and the later run is the one that went on.
        time, last = np.unique(time[::-1] - entry.bounce, return_index=True)
        span = (max(time[0], _SPANS[grid][0]), min(time[-1], _SPANS[grid][1]))
        require(
            span[0] <= RIDGE_START and span[1] >= 0.3 and time[-1] < 100,
            f"runs from {time[0]:.3f} to {time[-1]:.3f} s after its bounce, but must cover 0.1 to "
            "0.3 s; check that the bounce and the time column are in seconds",
        )
        require(
            np.median(np.diff(time)) < 1 / 3000, "is sampled too coarsely; it needs 3 kHz or more"
        )
        fine = grid.times[0] + np.arange(grid.samples * _OVERSAMPLING) / (RATE * _OVERSAMPLING)
        even = np.array([np.interp(fine, time, h[::-1][last]) for h in polarisations])
        strain = signal.resample_poly(even, 1, _OVERSAMPLING, axis=1, padtype="edge") * entry.scale
        require(
            1e-26 < np.abs(strain).max() < 1e-18,
            f"peaks at a strain of {np.abs(strain).max():.1e} at 10 kpc; check its units and "
            "columns",
        )
    slope = fit_ridge(strain, min(RIDGE_END, span[1]))[1] if np.isnan(entry.slope) else entry.slope
    return Simulation(entry.name, entry.label, entry.group, float(slope), strain, span, entry.path)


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
    elif all(word.isdecimal() for word in words):
        require("-" not in columns, "`columns` counts from 0, at the first column")
        positions = [int(word) for word in words]
    else:
        roles = (("time", "t"), ("hplus", "plus", "hp"), ("hcross", "cross", "hx", "hc"))
        positions = [k for role in roles for k, word in enumerate(words) if word in role]
        require(
            all(set(role) & set(words) for role in roles[:2]),
            "`columns` must name time and h_plus, or number them",
        )
    require(
        2 <= len(set(positions)) == len(positions) <= 3 and max(positions) < table.shape[1],
        f"`columns` must pick time, h_plus and perhaps h_cross from its {table.shape[1]} columns",
    )
    return [*table[:, positions].T, np.zeros(len(table))][:3]
