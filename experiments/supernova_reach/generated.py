"""The paper's five classes of generated signal: accuracy against distance, for four detectors."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from experiments.pages import markdown
from experiments.tools import SIMULATIONS, held_out, real_manifest, sweep
from matplotlib.figure import Figure

from gwmatter.learn.scoring.summary import with_interval
from gwmatter.supernova.dataset import Supernovae

HERE = Path(__file__).parent
# Roughly how much further each detector sees, which only places its range of distances.
SCALES = {"O3": 1, "O4": 1.25, "ET": 10, "CE": 20}
SNR_EDGES = [5, 7.5, 10, 12.5, 15, 20, 30, 60, 1000]


def events(noise, *overrides):
    distances = f"dataset.distance_kpc=[{SCALES[noise]},{30 * SCALES[noise]}]"
    (run,) = sweep(
        "supernova_reach",
        "experiment=supernova_reach",
        f"dataset.noise={noise}",
        distances,
        *overrides,
    )
    table = held_out(run)
    table["right"] = table.filter(regex="^p_").idxmax(axis=1) == "p_" + table["label"]
    table.attrs = run.data.metrics
    return table.assign(answered_right=table["right"] & table["answered"])


def tuned(*method):
    """Optuna's settings for a network, found on events that no score below uses."""
    search = ("tune=optuna", "tune.trials=8", "tune.own_first=false")
    search += ("dataset.events=8000", "dataset.seed=1")
    (run,) = sweep("supernova_reach", "experiment=supernova_reach", *method, *search)
    best = {
        k.removeprefix("tuned."): v for k, v in run.data.params.items() if k.startswith("tuned.")
    }
    return [
        *method,
        *(f"model.estimator.{name}={float(value):.2g}" for name, value in best.items()),
    ]


def half_distance(table, column="answered_right"):
    """Where a cubic in log distance, fitted to the outcomes, falls through one half."""
    far = table[table["distance_kpc"] > 3 * table["distance_kpc"].min()]
    logs = np.log(far["distance_kpc"].to_numpy())
    grid = np.linspace(logs.min(), logs.max(), 500)
    curve = np.polynomial.Polynomial.fit(logs, far[column].to_numpy(float), 3)(grid)
    return float(np.exp(grid[np.argmax(curve < 0.5)]))


def gain(tables, column):
    """Ours over the paper's, with a 90% interval from a paired bootstrap over events."""
    paper, ours = tables["the paper's"], tables["ours"]
    paper, ours = (table[["distance_kpc", column]] for table in (paper, ours))
    samples = np.random.default_rng(0).integers(len(ours), size=(200, len(ours)))
    ratios = [
        half_distance(ours.iloc[rows], column) / half_distance(paper.iloc[rows], column)
        for rows in samples
    ]
    return "{:.2f} [{:.2f}, {:.2f}]".format(
        half_distance(ours, column) / half_distance(paper, column),
        *np.quantile(ratios, [0.05, 0.95]),
    )


def reach_table(results, column):
    rows = [
        [
            noise,
            *(f"{half_distance(table, column):.1f}" for table in tables.values()),
            gain(tables, column),
        ]
        for noise, tables in results.items()
    ]
    return markdown(["noise", *results["O3"], "ours over the paper's"], rows)


def by_snr(tables):
    rows = [
        [
            name,
            *(
                f"{x:.3f}"
                for x in table.groupby(pd.cut(table["snr"], SNR_EDGES))["answered_right"].mean()
            ),
            f"{table.attrs['ece']:.3f}",
            f"{half_distance(table):.1f}",
        ]
        for name, table in tables.items()
    ]
    return markdown(["SNR from", *SNR_EDGES[:-1], "calibration error", "50% at (kpc)"], rows)


def slopes_at_10_kpc():
    rows = []
    for model, maps in (("dense", "image"), ("ridge_slope", "fine")):
        settings = ("dataset.distance_kpc=10", "dataset.events=20000", "dataset.slopes=[700,3000]")
        (run,) = sweep(
            "supernova_reach",
            "experiment=supernova_reach",
            f"model={model}",
            f"dataset.maps={maps}",
            *settings,
        )
        rows.append(
            [model, *(with_interval(run.data.metrics, m) for m in ("rmse", "bias", "coverage"))]
        )
    return markdown(["model", "RMSE (Hz/s)", "bias", "coverage"], rows)


def quiet_signals():
    """Each Fornax file's median SNR over the generated signals', at one distance in each noise."""
    with tempfile.TemporaryDirectory() as folder:
        # All are cut to the shortest, so the two that end early are left out.
        names = SIMULATIONS.keys() - {"Chimera", "Kuroda SFHx"}
        manifest, ratios = str(real_manifest(folder, names)), {}
        for noise in SCALES:
            usual, real = (
                Supernovae(events=2700, noise=noise, waveforms=files).load().rows
                for files in (None, manifest)
            )
            ratios[noise] = (
                real.groupby("label")["snr"].median().filter(like="Fornax") / usual["snr"].median()
            )
    return pd.DataFrame(ratios).T


def draw(results, quiet):
    figure = Figure(figsize=(11, 7), layout="constrained")
    for axes, (noise, tables) in zip(
        figure.subplots(2, 2, sharey=True).flat, results.items(), strict=True
    ):
        curves = {
            name: t.groupby(pd.qcut(t["distance_kpc"], 12))[["distance_kpc", "answered_right"]]
            .mean()
            .to_numpy()
            .T
            for name, t in tables.items()
        }
        for (name, curve), style in zip(curves.items(), ("C1o-", "C0o-", "k--"), strict=True):
            axes.plot(*curve, style, markersize=3, label=name)
        for name, style in zip(quiet, ("C2:", "C3:"), strict=False):
            axes.plot(
                curves["ours"][0] * quiet[name][noise],
                curves["ours"][1],
                style,
                label=f"ours, as quiet as {name}",
            )
        axes.axhline(0.5, color="grey", linewidth=0.5)
        axes.set(title=noise, xscale="log", xlabel="distance (kpc)", ylabel="accuracy")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.suptitle(
        "Phenomenological signals in Gaussian noise at the H1 and L1 sites; undetected "
        "events count as wrong"
    )
    figure.savefig(HERE / "reach.png", dpi=80)


def measure():
    methods = {
        "the paper's": tuned("model=cnn", "dataset.maps=image"),
        "ours": tuned("model=ridge", "dataset.maps=fine"),
        "the limit": ["model=likelihood", "dataset.maps=fine"],
    }
    results = {
        noise: {name: events(noise, *overrides) for name, overrides in methods.items()}
        for noise in SCALES
    }
    others = {
        f"the paper's CNN, untuned, on {maps} maps": events(
            "O3", "model=cnn", f"dataset.maps={maps}"
        )
        for maps in ("image", "coarse", "fine")
    }
    quiet = quiet_signals() if os.environ.get("GWMATTER_TEST_DATA") else pd.DataFrame()
    draw(results, quiet)
    scaled = [
        [
            noise,
            *(f"{half_distance(results[noise]['ours']) * ratio:.1f}" for ratio in quiet.loc[noise]),
        ]
        for noise in quiet.index
    ]
    sections = {
        "Distance of 50% accuracy (kpc), with an undetected event counted as wrong": (
            reach_table(results, "answered_right")
        ),
        "The same, with every event classified, detected or not": reach_table(results, "right"),
        "Accuracy against SNR in O3, with an undetected event counted as wrong": by_snr(
            results["O3"] | others
        ),
        "Our distance (kpc) for a signal as quiet as the Fornax files": markdown(
            ["noise", *quiet], scaled
        ),
        "Slopes of detected events at 10 kpc in O3": slopes_at_10_kpc(),
        "Accuracy against distance": "![Accuracy against distance](reach.png)",
    }
    return {f"Generated signals. {title}": body for title, body in sections.items()}
