"""The supernova paper's three studies.

``python -m experiments.supernova_paper [--full] [OVERRIDE...]``
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from experiments.pages import markdown, write_results
from experiments.tools import held_out, pick, sweep
from matplotlib.figure import Figure

from gwmatter.learn.scoring.plots import draw_confusion, draw_roc

HERE = Path(__file__).parent
DISTANCES = (1, 5, 10)
STUDIES = {
    "TW1": ["dataset.window=1"],
    "TW2": ["dataset.window=2"],
    "TW1-TW2": ["split=by_window", "split.repeats=1"],
}
CASES = [(study, distance) for distance in DISTANCES for study in STUDIES]
CASE_NAMES = [f"{study}, {distance} kpc" for study, distance in CASES]


@dataclass
class Runs:
    """Each study's classifiers and slope models, with each class's true slope."""

    paper: dict
    slopes: dict
    truth: dict
    caption: str


def at(runs, distance, **params):
    return pick(runs, dataset__distance_kpc=distance, **params)


def slope_table(found, runs):
    rows = {label: [label, f"{slope:.0f}"] for label, slope in found.truth.items()}
    for distance in DISTANCES:
        for label, events in held_out(at(runs, distance)).groupby("label"):
            error = np.sqrt(np.mean((events["median"] - events["slope"]) ** 2))
            rows[label] += [
                f"{value:.0f}" for value in (events["median"].mean(), events["median"].std(), error)
            ]
    return markdown(
        [
            "EOS",
            "slope",
            *(f"{name}, {d} kpc" for d in DISTANCES for name in ("mean", "STD", "RMSE")),
        ],
        rows.values(),
    )


def slope_figure(found):
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, (study, runs) in zip(
        figure.subplots(1, 2, sharey=True), found.slopes.items(), strict=True
    ):
        summaries = [
            held_out(at(runs, d)).groupby("label")["median"].agg(["mean", "std"]) for d in DISTANCES
        ]
        for k, (label, slope) in enumerate(found.truth.items()):
            mean, spread = np.array([summary.loc[label] for summary in summaries]).T
            axes.errorbar(
                np.add(DISTANCES, 0.15 * (k - 2)),
                mean,
                spread,
                fmt="o-",
                color=f"C{k}",
                label=label,
            )
            axes.axhline(slope, color=f"C{k}", linestyle=":")
        axes.set(
            title=study,
            xlabel="distance (kpc)",
            ylabel="estimated slope (Hz/s); dotted: true",
            xticks=DISTANCES,
        )
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    figure.suptitle(found.caption, size=9)
    figure.savefig(HERE / "slopes.png", dpi=80)


def detections(found):
    """The split is stratified, so each class's held-out count gives its total to within two."""
    columns = {}
    for study in ("TW1", "TW2"):
        for distance in DISTANCES:
            run = at(found.paper[study], distance, balance="none")
            table = held_out(run)
            columns[f"{study}, {distance} kpc"] = table[table["repeat"] == 0][
                "label"
            ].value_counts() / float(run.data.params["split.splitter.test_size"])
    rows = [
        [label, *(f"{column[label]:.0f}" for column in columns.values())] for label in found.truth
    ]
    totals = np.array([column.sum() for column in columns.values()]).reshape(2, -1)
    rows += [
        ["total", *(f"{n:.0f}" for n in totals.flat)],
        ["over 1 kpc", *(f"{n:.2f}" for n in (totals / totals[:, :1]).flat)],
    ]
    return markdown(
        ["EOS", *columns], [*rows, ["the paper's, over 1 kpc", 1, 0.89, 0.61, 1, 0.89, 0.60]]
    )


def per_class(found, prefix):
    metrics = [
        at(found.paper[study], distance, balance="none").data.metrics for study, distance in CASES
    ]
    return markdown(
        ["EOS", *CASE_NAMES],
        [[label, *(f"{m[prefix + label]:.3f}" for m in metrics)] for label in found.truth],
    )


def before_and_after(found, study):
    metrics = [
        at(found.paper[study], d, balance=balance).data.metrics
        for balance in ("none", "smote")
        for d in DISTANCES
    ]
    header = [f"{when} SMOTE, {d} kpc" for when in ("before", "after") for d in DISTANCES]
    return markdown(
        ["", *header],
        [
            [name, *(f"{m[name]:.3f}" for m in metrics)]
            for name in ("accuracy", "log_loss", "auc_micro", "auc_macro")
        ],
    )


def grid_figure(found, name, balance, draw):
    figure = Figure(figsize=(11, 10), layout="constrained")
    for axes, (study, distance), title in zip(
        figure.subplots(3, 3).T.flat, CASES, CASE_NAMES, strict=True
    ):
        table = held_out(at(found.paper[study], distance, balance=balance))
        draw(
            axes,
            table["label"].to_numpy()[:, None] == np.array(list(found.truth)),
            table[[f"p_{label}" for label in found.truth]].to_numpy(),
            list(found.truth),
        )
        axes.set_title(title)
    figure.suptitle(found.caption, size=9)
    figure.savefig(HERE / f"{name}.png", dpi=70)


def confusion(axes, truth, given, classes):
    draw_confusion(
        axes,
        truth.T @ np.eye(len(classes))[given.argmax(axis=1)] / len(truth),
        classes,
        "{:.2f}",
    )
    axes.set(xlabel="predicted", ylabel="true")


def roc(axes, truth, given, classes):
    draw_roc(axes, truth, given, classes)
    axes.set(xlabel="false positive rate", ylabel="true positive rate")


def memorising(found, preset, common):
    """One waveform a class, beside signals that are all new."""
    fresh = [*common, "dataset.window=1", "dataset.realisations=null", "split=by_block"]
    unseen = sweep(preset, *fresh, "model=cnn,lightgbm")
    counted = sweep(preset, *fresh, "dataset.undetected=keep")
    rows = {
        "CNN, one waveform a class (the paper's protocol)": [
            at(found.paper["TW1"], d, balance="none") for d in DISTANCES
        ],
        "CNN, unseen realisations": [at(unseen, d, model="cnn") for d in DISTANCES],
        "LightGBM, unseen realisations": [at(unseen, d, model="lightgbm") for d in DISTANCES],
        "CNN, unseen realisations, undetected counted as wrong": [
            at(counted, d) for d in DISTANCES
        ],
    }
    cells = [
        [label, *(f"{run.data.metrics['accuracy']:.3f}" for run in runs)]
        for label, runs in rows.items()
    ]
    return markdown(["accuracy in TW1", *(f"{d} kpc" for d in DISTANCES)], cells)


def main():
    preset = "supernova_paper" if "--full" in sys.argv else "supernova_paper_reduced"
    own = [word for word in sys.argv[1:] if word != "--full"]
    common = [f"experiment={preset}", *own, "dataset.distance_kpc=1,5,10"]
    paper = {
        study: sweep(preset, *common, *overrides, "balance=smote,none")
        for study, overrides in STUDIES.items()
    }
    slopes = {
        study: sweep(preset, *common, *STUDIES[study], "model=dense") for study in ("TW1", "TW2")
    }
    first = at(paper["TW1"], 1, balance="none")
    truth = held_out(first).groupby("label")["slope"].mean().sort_values().to_dict()
    caption = f"Preset {preset}. At 1 kpc in TW1: {first.data.tags['data']}."
    found = Runs(paper, slopes, truth, caption)
    slope_figure(found)
    grid_figure(found, "confusion", "none", confusion)
    grid_figure(found, "confusion_smote", "smote", confusion)
    grid_figure(found, "roc", "none", roc)
    figures = "\n\n".join(
        f"![{name}]({name}.png)" for name in ("slopes", "confusion", "confusion_smote", "roc")
    )
    write_results(
        HERE,
        {"Data": caption}
        | (
            {}
            if "dataset.waveforms" in first.data.params
            else {
                "One waveform a class, and unseen realisations": memorising(found, preset, common)
            }
        )
        | {
            "Table 2: slopes in TW1 (Hz/s)": slope_table(found, slopes["TW1"]),
            "Table 3: slopes in TW2 (Hz/s)": slope_table(found, slopes["TW2"]),
            "Table 4: detections": detections(found),
            "Table 6: accuracy for each class": per_class(found, "recall_"),
            "Table 7: TW1": before_and_after(found, "TW1"),
            "Table 8: TW2": before_and_after(found, "TW2"),
            "Table 9: area under each class's ROC curve": per_class(found, "auc_"),
            "Slopes, confusion matrices before and after SMOTE, and ROC curves": figures,
        },
    )


if __name__ == "__main__":
    main()
