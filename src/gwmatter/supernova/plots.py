"""Maps and spectrograms, with their ridges."""

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from gwmatter.supernova.physics.axes import MAP_FREQUENCIES, MAP_TIMES, RIDGE_END, RIDGE_START
from gwmatter.supernova.readers.simulations import Simulation, fit_ridge, spectrogram
from gwmatter.supernova.verdict import Verdict

_SPAN = np.array([RIDGE_START, _MIDDLE := (RIDGE_START + RIDGE_END) / 2, RIDGE_END])
_LABELS = {"xlabel": "time after the bounce (s)", "ylabel": "frequency (Hz)"}


def verdict_figure(verdict: Verdict) -> Figure:
    figure = Figure(figsize=(7, 4.6), layout="constrained")
    found = f"Detected, SNR about {verdict.snr:.0f}" if verdict.detected else "Nothing detected"
    axes = figure.add_subplot(title=f"{found}\n{verdict.false_alarm_text}", **_LABELS)
    scale = LogNorm(1, max(verdict.map.max(), 20))
    shown = np.where(verdict.lost, np.nan, verdict.map.clip(1))
    mesh = axes.pcolormesh(MAP_TIMES, MAP_FREQUENCIES, shown, norm=scale, cmap="magma")
    axes.set_facecolor("grey")
    if verdict.lost.any():
        axes.fill([], [], color="grey", label="gated or cut out")
    figure.colorbar(mesh, label="energy (noise averages 1)")
    axes.set_ylim(axes.get_ylim())
    if verdict.slope is not None and verdict.ridge_start_hz is not None:
        middle = verdict.ridge_start_hz + verdict.slope["median"] * (_MIDDLE - RIDGE_START)
        low, median, high = (middle + slope * (_SPAN - _MIDDLE) for slope in verdict.slope.values())
        axes.plot(
            _SPAN,
            median,
            color="cyan",
            linewidth=1,
            label="slope {median:.0f} Hz/s".format(**verdict.slope),
        )
        axes.fill_between(
            _SPAN,
            low,
            high,
            color="cyan",
            alpha=0.35,
            linewidth=0,
            label="90%: {low:.0f} to {high:.0f}".format(**verdict.slope),
        )
    if verdict.slope is not None or verdict.lost.any():
        axes.legend(loc="upper left")
    return figure


def simulation_figure(simulation: Simulation) -> Figure:
    """For checking a manifest by eye: the bounce should be at zero, and the line on the ridge."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.1, 0.75), ylim=(0, 1700), **_LABELS)
    axes.set_title(f"{simulation.name} ({simulation.label})", parse_math=False)
    frequencies, times, power = spectrogram(simulation.strain)
    peak = power[frequencies > 150].max()
    axes.pcolormesh(times, frequencies, power.clip(1e-4 * peak, peak), norm=LogNorm(), cmap="magma")
    start, slope = fit_ridge(simulation.strain, min(RIDGE_END, simulation.span[1]))
    middle = start + slope * (_MIDDLE - RIDGE_START)
    axes.axvline(0, color="white", linestyle=":", label="bounce")
    axes.plot(
        _SPAN,
        middle + simulation.slope * (_SPAN - _MIDDLE),
        color="cyan",
        label=f"slope {simulation.slope:.0f} Hz/s",
    )
    axes.legend(loc="upper left", facecolor="silver")
    return figure
