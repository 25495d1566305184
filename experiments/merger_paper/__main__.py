"""The merger paper's tables and figures: ``python -m experiments.merger_paper [POSTERIOR...]``."""

import os
import sys
from pathlib import Path

import numpy as np
from experiments.pages import markdown, write_results
from experiments.tools import data_folder, pick, sweep
from matplotlib.figure import Figure

from gwmatter.learn.scoring.summary import with_interval
from gwmatter.remnant import predict
from gwmatter.tracking import load_model

HERE = Path(__file__).parent
# Its Table 1: accuracy and MCC on the validation rows, then on all rows.
PAPER_SCORES = {
    "a": (0.976, 0.946, 0.998, 0.994),
    "b": (0.941, 0.909, 0.991, 0.985),
    "c": (0.882, 0.831, 0.975, 0.964),
}
# Its Table 2, in percent, for classifiers A, B and C.
PAPER_VOTES = {
    ("GW170817", "none"): ("39.8 / 60.2", "39.7 / 57.5 / 2.8", "41.7 / 15.6 / 39.8 / 3.7"),
    ("GW170817", "current"): ("9.0 / 91.0", "8.8 / 90.5 / 0.7", "11.6 / 38.7 / 49.2 / 0.5"),
    ("GW190425", "none"): ("59.5 / 40.5", "66.2 / 7.4 / 26.4", "71.9 / 0.3 / 11.1 / 15.7"),
    ("GW190425", "current"): ("98.2 / 1.8", "98.6 / 0.2 / 1.1", "97.3 / 0.0 / 0.1 / 2.5"),
}
INPUTS = ("lambda_tilde", "total_mass", "mass_ratio", "chi_eff")


def table_1(runs):
    rows = []
    for name, paper in PAPER_SCORES.items():
        own, honest = (
            pick(runs, dataset__classifier=name, split=s).data.metrics for s in ("paper", "by_eos")
        )
        for k, metric in enumerate(("accuracy", "mcc")):
            cells = [paper[k], f"{own[metric]:.3f}", with_interval(honest, metric)]
            rows.append(
                [name.upper(), metric, *cells, paper[k + 2], f"{own[metric + '_all_rows']:.3f}"]
            )
    header = ["classifier", "score", "paper", "ours, its split", "ours, EOS held out"]
    return markdown([*header, "paper, all rows", "ours, all rows"], rows)


def table_2(models, posteriors):
    def outcomes(path, eos, votes):
        verdicts = (predict(path, eos=eos, model=model, votes=votes) for model in models.values())
        return [" / ".join(f"{100 * p:.1f}" for p in v.probabilities.values()) for v in verdicts]

    rows = []
    for path in posteriors:
        for eos in ("none", "current"):
            if paper := PAPER_VOTES.get((path.name[:8], eos)):
                rows.append([path.stem, eos, "paper, votes", *paper])
            rows.append([path.stem, eos, "ours, votes", *outcomes(path, eos, True)])
            rows.append([path.stem, eos, "ours, mean probability", *outcomes(path, eos, False)])
    return markdown(["posterior", "EOS", "method", "A", "B", "C"], rows)


def prompt_probability(model, *columns):
    grids = np.broadcast_arrays(*columns)
    inputs = dict(zip(INPUTS, (grid.ravel() for grid in grids), strict=True))
    return model.predict(inputs)[:, 0].reshape(grids[0].shape)


def threshold(model):
    """The highest lambda_tilde that collapses promptly, at the paper's medians for GW170817."""
    lambda_tilde = np.arange(10.0, 2000)
    return lambda_tilde[prompt_probability(model, lambda_tilde, 2.735, 1 / 1.353, 0.002) > 0.5].max(
        initial=0
    )


def decision_maps(model):
    figure = Figure(figsize=(10, 8), layout="constrained")
    panels = figure.subplots(3, 3, sharex=True, sharey=True)
    mass, lambda_tilde = np.linspace(2.4, 3.5, 120), np.geomspace(50, 2000, 160)
    for row, ratio in zip(panels, (1.0, 0.75, 0.55), strict=True):
        for axes, spin in zip(row, (0.2, 0.0, -0.2), strict=True):
            prompt = prompt_probability(model, lambda_tilde[:, None], mass, ratio, spin)
            mesh = axes.pcolormesh(mass, lambda_tilde, prompt, vmin=0, vmax=1, cmap="RdBu_r")
            axes.set(title=f"mass ratio {ratio}, chi_eff {spin}", yscale="log")
    figure.supxlabel(r"total mass ($M_\odot$)")
    figure.supylabel(r"$\tilde\Lambda$")
    figure.colorbar(mesh, ax=panels, label="probability of prompt collapse (classifier A)")
    figure.savefig(HERE / "decision_maps.png", dpi=80)


def metric_table(runs, names):
    by_classifier = {
        c: pick(runs, dataset__classifier=c, split="by_eos").data.metrics for c in "abc"
    }
    rows = [
        [name, paper, *(f"{m[name]:.2f}" for m in by_classifier.values())]
        for name, paper in names.items()
    ]
    return markdown(["", "paper", "ours, A", "ours, B", "ours, C"], rows)


def main():
    posteriors = [Path(name) for name in sys.argv[1:]]
    if not posteriors and os.environ.get("GWMATTER_TEST_DATA"):
        posteriors = [
            data_folder() / "posteriors" / name
            for name in ("GW170817_GWTC-1.hdf5", "GW190425_GWTC-2.1_low_spin.npz")
        ]
    runs = sweep("merger_paper", "experiment=merger_paper")
    models = {
        c: load_model(
            f"runs:/{pick(runs, dataset__classifier=c, split='by_eos').info.run_id}/model"
        )
        for c in "abc"
    }
    decision_maps(models["a"])
    importances = dict(
        zip(
            (f"gini_{name}" for name in INPUTS),
            ("0.60 (A)", "0.20 (A)", "0.14 (A)", "0.04 (A)"),
            strict=True,
        )
    )
    doubts = {
        "mutual_information_auroc": "0.99 (A)",
        "mutual_information_aupr": "0.79 (A)",
        "entropy_auroc": "",
        "entropy_aupr": "",
        "entropy_threshold": "0.3, 0.06, 0.09",
    }
    write_results(
        HERE,
        {
            "Table 1: scores": table_1(runs),
            "Table 2: percent in each class, in order of lifetime": table_2(models, posteriors)
            if posteriors
            else "No posterior was given.",
            "Threshold of prompt collapse": (
                f"`lambda_tilde` {threshold(models['a']):.0f}; the paper has about 310."
            ),
            "Importance of each input": metric_table(runs, importances),
            "Spotting misclassified rows, with EOS held out": metric_table(runs, doubts),
            "Decision maps": "![Probability of prompt collapse](decision_maps.png)",
        },
    )


if __name__ == "__main__":
    main()
