"""Figures of held-out predictions and of tuning."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import auc, roc_curve

from gwmatter.learn.metrics import answers

if TYPE_CHECKING:
    from gwmatter.learn.evaluation import HeldOut


def confusion_matrix(held_out: HeldOut) -> Figure:
    data, size = held_out.data, len(held_out.data.classes)
    single = data.labels >= 0
    counts = np.zeros((size, size + 1))
    np.add.at(counts, (data.labels[single], answers(data, held_out.predictions)[single]), 1)
    figure, axes = _figure(
        "Held-out rows, averaged over repeats", "predicted", "true", left=0.24, bottom=0.24
    )
    counts = counts[:, : size + (not data.answered.all())] / len(set(held_out.repeat))
    draw_confusion(axes, counts, data.classes, "{:.3g}" if counts.max() < 100 else "{:.0f}")
    return figure


def draw_confusion(axes: Any, counts: np.ndarray, classes: Sequence[str], form: str) -> None:
    """A (true, predicted) table, shaded by row; a last extra column is for no answer."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (true, said), count in np.ndenumerate(counts):
        colour = "white" if shares[true, said] > 0.55 else "black"
        axes.text(said, true, form.format(count), ha="center", va="center", color=colour, size=9)
    columns = [*map(as_text, classes), "no answer"][: counts.shape[1]]
    axes.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
    axes.set_yticks(range(len(classes)), columns[: len(classes)])


def roc_curves(held_out: HeldOut) -> Figure:
    figure, axes = _figure(
        "One class against the rest", "false positive rate", "true positive rate"
    )
    rows = held_out.data.answered & (held_out.data.labels >= 0)
    draw_roc(axes, held_out.data.targets[rows], held_out.predictions[rows], held_out.data.classes)
    return figure


def draw_roc(axes: Any, truth: np.ndarray, given: np.ndarray, classes: Sequence[str]) -> None:
    axes.plot([0, 1], [0, 1], ":", color="grey", label="chance")
    for k, name in enumerate(classes):
        if 0 < truth[:, k].sum() < len(truth):
            x, y, _ = roc_curve(truth[:, k], given[:, k])
            axes.plot(x, y, color=f"C{k}", label=f"{as_text(name)} (area {auc(x, y):.2f})")
    axes.legend(loc="lower right", fontsize=8)


def calibration_curves(held_out: HeldOut) -> Figure:
    figure, axes = _figure("Calibration", "predicted probability", "held-out frequency")
    axes.plot([0, 1], [0, 1], ":", color="grey", label="perfect")
    data = held_out.data
    for k, name in enumerate(data.classes):
        # Counting a bound only where it rules the class out would bias the curve downward.
        rows = data.answered & (data.knows_first_class if k == 0 else data.labels >= 0)
        if rows.any():
            given = held_out.predictions[rows, k].clip(0, 1)
            seen, said = calibration_curve(data.targets[rows, k], given, n_bins=6, pos_label=True)
            axes.plot(said, seen, "o-", color=f"C{k}", label=as_text(name))
    axes.legend(loc="upper left", fontsize=8)
    return figure


def estimates(held_out: HeldOut) -> Figure:
    figure, axes = _figure("Median and 90% interval, up to 300 rows", "true value", "estimate")
    rows = np.flatnonzero(held_out.data.answered)
    rows = np.random.default_rng(0).permutation(rows)[:300]
    truth, (low, median, high) = held_out.data.targets[rows], held_out.predictions[rows].T
    axes.vlines(truth, low, high, alpha=0.15)
    axes.plot(truth, median, ".", markersize=3)
    axes.axline((held_out.data.targets.mean(),) * 2, slope=1, linestyle=":", color="grey")
    return figure


def tuning_history(trials: pd.DataFrame) -> Figure:
    figure, axes = _figure("Tuning", "trial", "inner loss")
    for state, marker in (("COMPLETE", "o"), ("PRUNED", "x")):
        if len(rows := trials[trials["state"] == state]):
            axes.plot(rows["number"], rows["value"], marker, label=state.lower())
    best = trials["value"].where(trials["state"] == "COMPLETE").cummin().ffill()
    axes.step(trials["number"], best, where="post", color="grey", label="best so far")
    axes.legend()
    return figure


def importance(shares: Mapping[str, float]) -> Figure:
    figure, axes = _figure("Importance of each parameter", "share", "", left=0.38)
    axes.barh(list(shares)[::-1], list(shares.values())[::-1])
    return figure


def as_text(label: str) -> str:
    """Keep Matplotlib from reading a user's label as mathematics."""
    return label.replace("$", r"\$")


def _figure(
    title: str, x: str, y: str, left: float = 0.15, bottom: float = 0.13
) -> tuple[Figure, Any]:
    # Fixed margins, because automatic layout draws every figure twice.
    figure = Figure(figsize=(5.4, 4.4))
    axes = figure.add_axes(
        (left, bottom, 0.96 - left, 0.92 - bottom), title=title, xlabel=x, ylabel=y
    )
    return figure, axes
