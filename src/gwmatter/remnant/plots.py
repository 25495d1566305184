"""Figures of a verdict and of a threshold, plain enough for a circular."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.ndimage import gaussian_filter

from gwmatter.learn.scoring.summary import percent
from gwmatter.remnant.evidence.answer import Answer
from gwmatter.remnant.thresholds import Threshold
from gwmatter.remnant.verdict import Verdict

_PROMPT, _LATER = "#d55e00", "#56b4e9"
_OUTCOMES = {
    "prompt": "Prompt collapse\n(within 2 ms)",
    "short_lived": "Collapse after\n2 to 5 ms",
    "long_lived": "Collapse after\n5 to 25 ms",
    "hypermassive": "Collapse after\n2 to 25 ms",
    "surviving": "Lasts beyond\n25 ms",
    "not_prompt": "No prompt\ncollapse",
}
_KNOWLEDGE = {
    "none": "the gravitational waves alone",
    "pulsars": "nuclear physics and pulsars",
    "current": "nuclear physics, pulsars and GW170817's fate",
}
_SHADES = LinearSegmentedColormap.from_list("prompt", [_LATER, "#eee8d5", _PROMPT])
_CELLS, _BLUR = 160, 8


def verdict_figure(verdicts: Mapping[str, Verdict]) -> Figure:
    """The outcomes and the binary, in a row for each of the ``verdicts``.

    Each is keyed by its file's name, or by a title.
    """
    figure = Figure(figsize=(11, 4.4 * len(verdicts)), layout="constrained")
    rows = figure.subfigures(len(verdicts), squeeze=False)[:, 0]
    for row, (source, verdict) in zip(rows, verdicts.items(), strict=True):
        cautions = " (MOCK EVENT)" * verdict.mock + " (do not rely on this)" * (not verdict.trusted)
        title = f"What {_event_name(source, verdict)} leaves behind{cautions}"
        row.suptitle(title, size=14, weight="bold", parse_math=False)
        left, right = row.subplots(1, 2, width_ratios=(1.1, 1))
        _outcomes(left, verdict)
        _binaries(right, verdict.answers[verdict.eos])
        dynamical, disc = (
            "{median:.2g} ({low:.1g} to {high:.1g})".format(**mass)
            for mass in verdict.ejecta.values()
        )
        caption = (
            f"Dynamical ejecta {dynamical} and disc {disc} solar masses. {_knowledge(verdict.eos)}."
        )
        if verdict.black_hole_primary >= 0.01:
            caption += (
                "\nAll this is for two neutron stars. The chance that the heavier body is a black "
                f"hole is {verdict.black_hole_primary:.0%}."
            )
        row.supxlabel(caption, size=9.5, parse_math=False)
    return figure


def threshold_figure(eos: str, curve: Sequence[Threshold]) -> Figure:
    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes, ratios = figure.subplots(), [each.mass_ratio for each in curve]
    low, median, high = np.array([list(each.threshold_mass.values()) for each in curve]).T
    axes.fill_between(ratios, low, high, color=_LATER, alpha=0.35, lw=0, label="90% interval")
    axes.plot(ratios, median, color="black", label="Threshold")
    axes.set(xlabel="Mass ratio", ylabel="Total mass (solar masses)", xlim=(min(ratios), 1))
    title = f"Prompt collapse lies above the line\n{_knowledge(eos)}"
    axes.set_title(title, size=11, parse_math=False)
    axes.margins(y=0.25)
    axes.legend(loc="lower right", frameon=False)
    return figure


def _event_name(source: str, verdict: Verdict) -> str:
    if verdict.event and verdict.event["name"]:
        return verdict.event["name"]
    named = re.search(r"(?<![A-Za-z])(GW\d{6}(_\d{6})?|[MT]?S\d{6}[a-z]+)", Path(source).name)
    return named[0] if named else Path(source).name[:50]


def _knowledge(eos: str) -> str:
    return "Equation of state" + (
        f" from {_KNOWLEDGE[eos]}" if eos in _KNOWLEDGE else f": {eos[:50]}"
    )


def _outcomes(axes: Axes, verdict: Verdict) -> None:
    for place, (name, chance) in enumerate(verdict.probabilities.items()):
        low, high = verdict.intervals[name]
        axes.barh(place, chance, 0.6, color=_LATER if place else _PROMPT)
        axes.errorbar(
            chance, place, xerr=[[chance - low], [high - chance]], color="black", capsize=4
        )
        label = f"{percent(chance)} ({percent(low)} to {percent(high)})"
        axes.text(1.03, place, label, va="center", weight="normal" if place else "bold")
    names = [_OUTCOMES[name] for name in verdict.probabilities]
    axes.set_yticks(range(len(names)), names)
    axes.set(
        xlim=(0, 1.01), ylim=(len(names) - 0.5, -0.5), xlabel="Probability, with its 90% interval"
    )
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    if len(names) > 2:
        axes.set_title("The split among the blue outcomes is weakly known", size=9.5)


def _binaries(axes: Axes, answer: Answer) -> None:
    """The binary's possible mass and deformability, shaded by the chance of prompt collapse."""
    mass, lambda_tilde = (answer.scenarios.inputs[name] for name in ("total_mass", "lambda_tilde"))
    prompt, scale = answer.rows[:, 0], Normalize(0, 1)
    if min(np.ptp(mass), np.ptp(lambda_tilde)) < 1e-6:
        points, which = np.unique([mass, lambda_tilde], axis=1, return_inverse=True)
        means = np.bincount(which, prompt) / np.bincount(which)
        axes.scatter(points[0], points[1], 120, means, linewidths=0, cmap=_SHADES, norm=scale)
        axes.set_xlim(mass.min() - 0.05, mass.max() + 0.05)
        axes.set_ylim(0, 1.3 * lambda_tilde.max() + 1)
    else:
        edges = [_edges(mass), _edges(lambda_tilde)]
        # The binaries lie on a few masses, which smoothing joins up.
        density, weighted = (
            gaussian_filter(np.histogram2d(mass, lambda_tilde, edges, weights=w)[0].T, _BLUR)
            for w in (None, prompt)
        )
        ranked = np.sort(density, axis=None)
        levels = ranked[np.searchsorted(np.cumsum(ranked) / ranked.sum(), [0.1, 0.5])]
        extent = edges[0][0], edges[0][-1], edges[1][0], edges[1][-1]
        chances = np.ma.masked_where(density < levels[0], weighted / np.maximum(density, 1e-12))
        axes.imshow(chances, _SHADES, scale, origin="lower", extent=extent, aspect="auto")
        axes.contour(density, np.unique(levels), extent=extent, colors="black", linewidths=0.9)
        axes.set_ylim(bottom=max(edges[1][0], 0))
        axes.set_title("The lines hold 50% and 90% of the possible binaries", size=9.5)
    axes.set(xlabel="Total mass (solar masses)", ylabel=r"Tidal deformability $\tilde\Lambda$")
    axes.figure.colorbar(
        ScalarMappable(scale, _SHADES),
        ax=axes,
        label="Probability of prompt collapse",
        format=PercentFormatter(1),
    )


def _edges(values: np.ndarray) -> np.ndarray:
    low, high = np.quantile(values, [0.005, 0.995])
    margin = 0.15 * (high - low or np.ptp(values))
    return np.linspace(low - margin, high + margin, _CELLS + 1)
