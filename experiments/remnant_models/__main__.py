"""Rank the remnant models, and check the verdict: ``python -m experiments.remnant_models``."""

from pathlib import Path

import numpy as np
from experiments.tools import data_folder, markdown, pick, sweep, write_results

from gwmatter.learn.summary import with_interval
from gwmatter.remnant import predict
from gwmatter.remnant.eos import SHIPPED, load_ensemble

STUDY = "remnant_models"
OWN = ("ordinal", "monotone", "average")
# The 5, 50 and 95% points of Dietrich et al. 2020, with and without GW170817's bound.
PUBLISHED = {
    "current": ("2.06, 2.21, 2.42", "11.06, 12.06, 13.02"),
    "pulsars": ("2.15, 2.54, 3.04", ""),
}


def comparison(*overrides):
    """The trees answer prompt collapse with a classifier A of their own, as in the paper."""
    common = (*overrides, "split.repeats=10")
    trees = sweep(STUDY, *common, "model=gbdt_default", "dataset.classifier=c,a")
    tuned = sweep(STUDY, *common, "model=gbdt", "tune=grid", "dataset.classifier=c,a")
    own = sweep(STUDY, *common, f"model={','.join(OWN)}")
    pairs = {
        label: [pick(runs, dataset__classifier=name) for name in "ac"]
        for label, runs in (
            ("the paper's default trees", trees),
            ("its trees, tuned and stopped early", tuned),
        )
    }
    return scores(pairs | {model: [pick(own, model=model)] * 2 for model in OWN})


def scores(pairs):
    rows = [
        [
            label,
            *(with_interval(a.data.metrics, m) for m in ("log_loss_prompt", "mcc_prompt")),
            with_interval(c.data.metrics, "log_loss"),
        ]
        for label, (a, c) in pairs.items()
    ]
    return markdown(["model", "prompt log loss", "prompt MCC", "four-class log loss"], rows)


def ensembles():
    table, rows = np.load(SHIPPED), []
    for name, published in PUBLISHED.items():
        weight = table[name].astype(float)
        ours = [
            ", ".join(
                f"{x:.2f}"
                for x in np.quantile(
                    table[column].astype(float),
                    [0.05, 0.5, 0.95],
                    weights=weight,
                    method="inverted_cdf",
                )
            )
            for column in ("max_mass", "radius_km_at_1_4")
        ]
        rows.append(
            [
                name,
                f"{weight.sum() ** 2 / (weight**2).sum():.0f}",
                ours[0],
                published[0],
                ours[1],
                published[1],
            ]
        )
    return markdown(
        [
            "weights",
            "effective size",
            "maximum mass",
            "published",
            "radius at 1.4 (km)",
            "published",
        ],
        rows,
    )


def events():
    published, rows = load_ensemble(data_folder() / "eos" / "chiralEFT_MTOV_NICER.tar.gz"), []
    for name in ("GW170817_GWTC-1.hdf5", "GW190425_GWTC-2.1_low_spin.npz"):
        for eos in ("none", "pulsars", "current", published):
            verdict = predict(data_folder() / "posteriors" / name, eos=eos)
            shares = [f"{p:.1%}" for p in verdict.probabilities.values()]
            interval = "{:.1%} to {:.1%}".format(*verdict.intervals["prompt"])
            rows.append(
                [
                    name[:8],
                    "published" if eos is published else eos,
                    shares[0],
                    interval,
                    *shares[1:],
                ]
            )
    return markdown(
        ["event", "EOS", "prompt", "90% interval", "short_lived", "long_lived", "surviving"], rows
    )


knowing = sweep(STUDY, "split.repeats=10", "dataset.max_mass=true", f"model={','.join(OWN)}")
write_results(
    Path(__file__).parent,
    {
        "EOS families held out, without max_mass": comparison(),
        "The same, without the model-labelled rows": comparison("dataset.evidence=[time,class]"),
        "With max_mass": scores({model: [pick(knowing, model=model)] * 2 for model in OWN}),
        "The shipped ensemble: 5, 50 and 95% points": ensembles(),
        "Verdicts of the shipped models": events(),
    },
)
