"""The samples in mass and tides, coloured by outcome."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from gwmatter.remnant.verdict import Verdict

COLOURS = {
    "prompt": "#222222",
    "short_lived": "#cc79a7",
    "long_lived": "#e69f00",
    "hypermassive": "#e69f00",
    "surviving": "#56b4e9",
    "not_prompt": "#56b4e9",
}


def verdict_figure(verdicts: Mapping[str, Verdict]) -> Figure:
    """A row for each named event: as measured, and under the EOS that was asked for."""
    shown = {
        title: [n for n in dict.fromkeys(["none", v.eos]) if n in v.answers]
        for title, v in verdicts.items()
    }
    width = max(map(len, shown.values()))
    figure = Figure(figsize=(5.2 * width, 4.2 * len(verdicts)), layout="constrained")
    for row, (title, verdict) in zip(
        figure.subfigures(len(verdicts), squeeze=False)[:, 0], verdicts.items(), strict=True
    ):
        row.suptitle(title, parse_math=False)
        panels = row.subplots(1, len(shown[title]), squeeze=False, sharex=True, sharey=True)[0]
        panels[0].set_ylabel(r"$\tilde\Lambda$")
        for axes, name in zip(panels, shown[title], strict=True):
            inputs, probabilities = (
                verdict.answers[name].scenarios.inputs,
                verdict.answers[name].rows,
            )
            size = 60 if np.ptp(inputs["lambda_tilde"]) == 0 else 4
            for k, outcome in enumerate(verdict.probabilities):
                rows = probabilities.argmax(axis=1) == k
                label = f"{outcome} (mean probability {probabilities[:, k].mean():.0%})"
                points = inputs["total_mass"][rows], inputs["lambda_tilde"][rows]
                axes.scatter(*points, size, COLOURS[outcome], linewidths=0, label=label)
            axes.set_xlabel(r"total mass in the source frame ($M_\odot$)")
            axes.set_title(
                "as measured" if name == "none" else f"with --eos {name}", size=10, parse_math=False
            )
            axes.legend(
                title="likeliest outcome",
                fontsize=8,
                title_fontsize=8,
                markerscale=(40 / size) ** 0.5,
                loc="upper right",
            )
    return figure
