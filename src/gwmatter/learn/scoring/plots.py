"""Figures of held-out predictions and of tuning."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import auc, roc_curve

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.scoring.held_out import HeldOut
from gwmatter.learn.scoring.metrics import answers

_FEW_VALUES = 8
PANEL_INCHES = (5.4, 4.4)


def confusion_matrix(held_out: HeldOut) -> Figure:
    data, size = held_out.data, len(held_out.data.classes)
    single = data.labels >= 0
    counts = np.zeros((size, size + 1))
    np.add.at(counts, (data.labels[single], answers(data, held_out.predictions)[single]), 1)
    counted, rows = data.rows["id"][single].nunique(), data.rows["id"].nunique()
    title = (
        f"The {counted} of {rows} rows with one class"
        if counted < rows
        else f"{rows} held-out rows"
    )
    figure, axes = one_panel(title, "predicted", "true", left=0.24, bottom=0.24)
    counts = counts[:, : size + (not data.answered.all())] / len(set(held_out.repeat))
    draw_confusion(axes, counts, data.classes, "{:.3g}" if counts.max() < 100 else "{:.0f}")
    return figure


def draw_confusion(axes: Axes, counts: np.ndarray, classes: Sequence[str], form: str) -> None:
    """A (true, predicted) table, shaded by row; a last extra column is for no answer."""
    fractions = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    axes.imshow(fractions, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (true, said), count in np.ndenumerate(counts):
        colour = "white" if fractions[true, said] > 0.55 else "black"
        axes.text(said, true, form.format(count), ha="center", va="center", color=colour, size=9)
    columns = [*map(as_text, classes), "no answer"][: counts.shape[1]]
    axes.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
    axes.set_yticks(range(len(classes)), columns[: len(classes)])


def roc_curves(held_out: HeldOut) -> Figure:
    figure, axes = one_panel(
        "One class against the rest", "false positive rate", "true positive rate"
    )
    rows = held_out.data.answered & (held_out.data.labels >= 0)
    draw_roc(axes, held_out.data.targets[rows], held_out.predictions[rows], held_out.data.classes)
    return figure


def draw_roc(axes: Axes, truth: np.ndarray, given: np.ndarray, classes: Sequence[str]) -> None:
    axes.plot([0, 1], [0, 1], ":", color="grey", label="chance")
    for k, name in enumerate(classes):
        if 0 < truth[:, k].sum() < len(truth):
            x, y, _ = roc_curve(truth[:, k], given[:, k])
            axes.plot(x, y, color=f"C{k}", label=f"{as_text(name)} (area {auc(x, y):.2f})")
    axes.legend(loc="lower right", fontsize=8)


def calibration_curves(held_out: HeldOut) -> Figure:
    figure, axes = one_panel("Calibration", "predicted probability", "held-out frequency")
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
    data = held_out.data
    figure, axes = one_panel("", f"true {data.quantity}", f"estimated {data.quantity}", left=0.17)
    truth, given = data.targets[data.answered], held_out.predictions[data.answered]
    values = np.unique(truth)
    if len(values) <= _FEW_VALUES:
        # Rows with one true value would hide each other.
        medians = [given[truth == value, 1] for value in values]
        low, median, high = np.transpose([np.quantile(m, [0.05, 0.5, 0.95]) for m in medians])
        axes.errorbar(values, median, [median - low, high - median], fmt="o", capsize=4)
        axes.set_title("The middle 90% of the estimates")
    else:
        rows = np.random.default_rng(0).permutation(len(truth))[:300]
        axes.vlines(truth[rows], given[rows, 0], given[rows, 2], alpha=0.15)
        axes.plot(truth[rows], given[rows, 1], ".", markersize=3)
        axes.set_title(f"Median and 90% interval of {len(rows)} rows")
    axes.axline((truth.mean(),) * 2, slope=1, linestyle=":", color="grey", label="the truth")
    axes.legend(loc="upper left")
    return figure


def example_maps(data: Dataset) -> Figure:
    """Three maps of each class, or of five ranges of the value, as the model is given them."""
    rows = np.flatnonzero(data.answered)
    columns = [rows[data.labels[rows] == k] for k in range(min(len(data.classes), _FEW_VALUES))]
    columns = columns or np.array_split(rows[np.argsort(data.targets[rows])], 5)
    figure = Figure(figsize=(2 * len(columns) + 0.8, 6.2))
    panels = figure.subplots(3, len(columns), squeeze=False, sharex=True, sharey=True)
    figure.subplots_adjust(0.9 / figure.get_figwidth(), 0.1, 0.99, 0.94, 0.08, 0.28)
    extent = [end for values in [*data.coordinates.values()][::-1] for end in values[[0, -1]]]
    for column, own in zip(panels.T, columns, strict=True):
        chosen = own[np.linspace(0, len(own) - 1, 3).astype(int)] if len(own) else ()
        for axes, row in zip(column, chosen, strict=False):
            image = np.asarray(data.inputs)[row, 0].astype(float)
            axes.imshow(image, "magma", origin="lower", aspect="auto", extent=extent or None)
            label = data.classes[data.labels[row]] if data.classes else f"{data.targets[row]:.4g}"
            known = data.rows[list(data.axes[:1])].iloc[row].dropna()
            about = [f"{axis} {value:.3g}" for axis, value in known.items()]
            axes.set_title(as_text(", ".join([label, *about])), size=9)
    for label, name in zip((figure.supylabel, figure.supxlabel), data.coordinates, strict=False):
        label(name, size=10)
    return figure


def tuning_history(trials: pd.DataFrame) -> Figure:
    figure, axes = one_panel("Tuning", "trial", "inner loss")
    for state, marker in (("COMPLETE", "o"), ("PRUNED", "x")):
        if len(rows := trials[trials["state"] == state]):
            axes.plot(rows["number"], rows["value"], marker, label=state.lower())
    best = trials["value"].where(trials["state"] == "COMPLETE").cummin().ffill()
    axes.step(trials["number"], best, where="post", color="grey", label="best so far")
    axes.legend()
    return figure


def importance(fractions: Mapping[str, float]) -> Figure:
    figure, axes = one_panel("Importance of each parameter", "fraction", "", left=0.38)
    axes.barh(list(fractions)[::-1], list(fractions.values())[::-1])
    return figure


def as_text(label: str) -> str:
    """Keep Matplotlib from reading a user's label as mathematics."""
    return label.replace("$", r"\$")


def one_panel(
    title: str, x: str, y: str, left: float = 0.15, bottom: float = 0.13
) -> tuple[Figure, Axes]:
    figure = Figure(figsize=PANEL_INCHES)
    return figure, add_panel(figure, title, x, y, left, bottom)


def add_panel(
    figure: Figure, title: str, x: str, y: str, left: float, bottom: float, place: int = 0
) -> Axes:
    """The panel at that ``place`` from the left, with margins as fractions of its size. Everything
    has a fixed position, because finding one takes as long as drawing."""
    count = round(figure.get_figwidth() / PANEL_INCHES[0])
    width, height = (0.96 - left) / count, 0.92 - bottom
    axes = figure.add_axes(((place + left) / count, bottom, width, height), xlabel=x, ylabel=y)
    axes.set_title(title, y=1)
    axes.xaxis.set_label_coords(0.5, (0.055 - bottom) / height)
    axes.yaxis.set_label_coords((0.045 - left) / (0.96 - left), 0.5)
    return axes
