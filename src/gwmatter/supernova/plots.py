"""Maps and spectrograms, with their ridges."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from gwmatter.supernova.physics.axes import LONG, RIDGE_END, RIDGE_START
from gwmatter.supernova.readers.simulations import Simulation, fit_ridge, spectrogram
from gwmatter.supernova.verdict import Verdict

_SPAN = np.array([RIDGE_START, _MIDDLE := (RIDGE_START + RIDGE_END) / 2, RIDGE_END])
_LABELS = {"xlabel": "time after the bounce (s)", "ylabel": "frequency (Hz)"}


def verdict_figure(verdict: Verdict) -> Figure:
    """The ``verdict``'s map with the ridge's band and, if there is one, the star's track."""
    figure = Figure(figsize=(8.4, 7.2 if verdict.ridge else 4.8), layout="constrained")
    heights = (1.7, 1) if verdict.ridge else (1,)
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    found = f"Detected, SNR about {verdict.snr:.0f}" if verdict.detected else "Nothing detected"
    about = (
        ["no rising ridge"] * verdict.detected
        if verdict.slope is None
        else [f"slope {verdict.slope_text}"]
    )
    if verdict.bounce_offset:
        about.append("The bounce time does not fit")
    panels[0].set_title("\n".join([f"{found}: {verdict.false_alarm_text}", *about]), size=11)
    _draw_map(panels[0], verdict)
    if verdict.mass_over_radius_squared:
        time, low, median, high = map(np.array, verdict.mass_over_radius_squared.values())
        panels[1].fill_between(time, 1e3 * low, 1e3 * high, alpha=0.3, lw=0, label="90% interval")
        panels[1].plot(time, 1e3 * median, label="proto-neutron star")
        panels[1].set(ylabel="mass / radius²\n(0.001 solar masses / km²)", ylim=(0, None))
        panels[1].legend(loc="upper left", frameon=False)
    panels[-1].set_xlabel(_LABELS["xlabel"])
    return figure


def _draw_map(axes: Axes, verdict: Verdict) -> None:
    scale = LogNorm(1, max(verdict.map.max(), 20))
    shown = np.where(verdict.lost, np.nan, verdict.map.clip(1))
    mesh = axes.pcolormesh(LONG.map_times, LONG.map_frequencies, shown, norm=scale, cmap="magma")
    axes.set(facecolor="grey", ylabel=_LABELS["ylabel"], xlim=axes.get_xlim(), ylim=axes.get_ylim())
    axes.figure.colorbar(mesh, ax=axes, label="energy (noise averages 1)")
    if verdict.lost.any():
        axes.fill([], [], color="grey", label="gated, cut out or not given")
    if verdict.ridge:
        time, low, median, high = verdict.ridge.values()
        axes.fill_between(time, low, high, color="cyan", alpha=0.3, lw=0, label="90% interval")
        axes.plot(time, median, color="cyan", linewidth=1, label="ridge")
    if verdict.ridge or verdict.lost.any():
        axes.legend(loc="lower right", facecolor="0.25", labelcolor="white")


def simulation_figure(simulation: Simulation) -> Figure:
    """For checking a manifest by eye: the bounce should be at zero, and the line on the ridge."""
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.1, max(0.75, simulation.span[1])), ylim=(0, 1700), **_LABELS)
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
