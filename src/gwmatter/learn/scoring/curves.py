"""Figures of scores against something: an axis of the data, a swept setting, or the epoch."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from gwmatter.learn.interface.contracts import Curve
from gwmatter.learn.scoring.plots import PANEL_INCHES, add_panel, as_text, one_panel

_MOST_NAMES = 25
_FEWEST_ROWS = 5
_LABELS = {"snr": "network SNR", "distance_kpc": "distance (kpc)", "eos_family": "EOS family"}
_CURVES = {
    "train_loss": "training rows",
    "validation_loss": "validation rows",
    "final_train_loss": "final fit, on all rows",
}


def axes_figure(scores: pd.DataFrame, loss_name: str) -> Figure:
    """A panel for each axis of ``scores_along``, but for those with one value if others vary."""
    parts = list(scores.groupby("axis", sort=False))
    parts = [(axis, part) for axis, part in parts if len(part) > 1] or parts
    figure = Figure(figsize=(PANEL_INCHES[0] * len(parts), PANEL_INCHES[1]))
    for k, (axis, part) in enumerate(parts):
        is_number = "loss_low" in part and part["loss_low"].notna().any()
        if is_number:
            draw_along(add_panel(figure, "", "", "", 0.15, 0.13, k), part, axis)
            continue
        title = f"By {_LABELS.get(axis, axis)} (rows)"
        axes = add_panel(figure, title, f"held-out {loss_name}", "", 0.42, 0.13, k)
        part = part.dropna(subset="loss").nlargest(_MOST_NAMES, "loss")[::-1]
        names = [
            f"{as_text(str(n))[:22]} ({r})"
            for n, r in zip(part["value"], part["rows"], strict=True)
        ]
        _draw_bars(axes, names, part["loss"].to_numpy())
    return figure


def draw_along(axes: Axes, part: pd.DataFrame, axis: str, colour: str = "C0") -> None:
    """One run's accuracy or efficiency, or a regressor's loss, along a numerical axis."""
    part = part[part["rows"] >= _FEWEST_ROWS]
    name = next(name for name in ("accuracy", "efficiency", "loss") if name in part)
    values = part["value"].astype(float)
    axes.errorbar(values, part[name], _margins(part, name), fmt="o-", markersize=3, color=colour)
    axes.set(xlabel=_LABELS.get(axis, axis), ylabel=f"{name}, with its 90% interval")
    if len(values) > 1 and values.min() > 0:
        _logarithmic(axes)


def sweep_figure(points: pd.DataFrame, setting: str, names: Sequence[str]) -> Figure:
    """``points`` has each run's ``line``, its ``value`` of the setting, and its metrics."""
    figure = Figure(figsize=(5 * len(names), 4.4), layout="constrained")
    numbers = pd.to_numeric(points["value"], errors="coerce")
    is_number = numbers.notna().all()
    points = points.assign(value=numbers).sort_values("value") if is_number else points
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        for line, part in points.groupby("line"):
            values = part["value"] if is_number else part["value"].map(as_text)
            style = "o-" if is_number else "o"
            axes.errorbar(values, part[name], _margins(part, name), fmt=style, label=as_text(line))
        axes.set(xlabel=as_text(setting), ylabel=f"{name}, with its 90% interval")
        if is_number and numbers.max() > 20 * numbers.min() > 0:
            _logarithmic(axes)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", fontsize=8)
    return figure


def draw_ranking(axes: Axes, runs: pd.DataFrame, name: str) -> None:
    """Each run's metric with its interval; ``runs`` is indexed by their names, best first."""
    margins = _margins(runs, name)
    for k, value in enumerate(runs[name]):
        axes.errorbar(value, k, xerr=margins[:, [k]], fmt="o", color=f"C{k}")
    axes.set_yticks(range(len(runs)), [as_text(label)[:60] for label in runs.index], size=8)
    axes.set(xlabel=f"{name}, with its 90% interval", ylim=(len(runs) - 0.5, -0.5))


def loss_figure(curve: Curve) -> Figure:
    figure, axes = one_panel("Loss during training", "epoch", "loss")
    by_name: dict[str, dict[int, float]] = {}
    for step, metrics in curve:
        for name, value in metrics.items():
            by_name.setdefault(name, {})[step + 1] = value
    for name, values in by_name.items():
        axes.plot(list(values), list(values.values()), ".-", label=_CURVES.get(name, as_text(name)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return figure


def _draw_bars(axes: Axes, names: list[str], lengths: np.ndarray) -> None:
    """As one shape and plain text, since ``barh`` and a tick for each name take twice as long."""
    edges = [-0.5, *(row + side for row in range(len(names)) for side in (-0.4, 0.4))]
    with_gaps = [0, *(step for length in lengths for step in (length, 0))]
    edges.append(len(names) - 0.5)
    axes.stairs(with_gaps, edges, orientation="horizontal", fill=True)
    axes.set_yticks([])
    place = axes.get_yaxis_transform()
    for row, name in enumerate(names):
        axes.text(-0.02, row, name, size=8, ha="right", va="center", transform=place)


def _margins(runs: pd.DataFrame, name: str) -> np.ndarray:
    """(below/above, run), with nothing for a score that has no interval."""
    ends = [runs.get(f"{name}_{end}", runs[name]) for end in ("low", "high")]
    return np.nan_to_num(np.array([runs[name] - ends[0], ends[1] - runs[name]], float)).clip(0)


def _logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(LogLocator(subs=(2, 5)))
    axes.xaxis.set_minor_formatter("{x:g}")
