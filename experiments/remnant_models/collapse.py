"""The models of the remnant's fate, beside their baselines on the same rows and folds."""

from functools import partial

import numpy as np
from experiments.pages import markdown
from experiments.tools import held_out, pick, sweep

from gwmatter.learn.scoring.bootstrap import paired_difference
from gwmatter.learn.scoring.summary import with_interval

STUDY = "remnant_models"
# Each one's overrides, and the column whose values are held out together.
PROTOCOLS = {
    "EOS families held out": ((), "eos_family"),
    "Sources held out": (("split=by_source",), "reference"),
    "Families held out, no model-labelled or inferred rows": (
        ("dataset.evidence=[time,class]",),
        "eos_family",
    ),
}
OURS = "`corrected`, its form chosen in each fold"


def compared(*overrides):
    """For each model, the runs that answer prompt collapse and the four classes: with max_mass,
    and then without. The trees answer the first with a classifier A of their own, as in the paper.
    """
    run = partial(sweep, STUDY, *overrides, "split.repeats=5")
    ours = run("model=corrected", "tune=grid", "dataset.max_mass=true,false")
    knowing = run("dataset.max_mass=true", "model=ordinal,formula")
    blind = run("model=constant,average,formula")
    # Over four classes the trees take minutes, so they do that once.
    trees = run("model=gbdt", "tune=grid", f"dataset.classifier={'a' if overrides else 'a,c'}")
    four_classes = None if overrides else pick(trees, dataset__classifier="c")
    constant = {"a constant": [pick(blind, model="constant")] * 2}
    return (
        constant
        | {
            "version 0.1.0's `ordinal`, retrained": [pick(knowing, model="ordinal")] * 2,
            "the published `formula`": [pick(knowing, model="formula")] * 2,
            OURS: [pick(ours, dataset__max_mass=True)] * 2,
        },
        constant
        | {
            "the paper's trees, tuned": [pick(trees, dataset__classifier="a"), four_classes],
            "version 0.1.0's `average`, retrained": [pick(blind, model="average")] * 2,
            "the published `formula`": [pick(blind, model="formula")] * 2,
            OURS: [pick(ours, dataset__max_mass=False)] * 2,
        },
    )


def prompt_losses(table):
    """Of each held-out row, in order; NaN where its lifetime does not settle the question."""
    table = table.sort_values(["repeat", "id"])
    possible = table["target"].str.split("|")
    is_prompt, is_not = table["target"] == "prompt", possible.map(lambda p: "prompt" not in p)
    given = np.select([is_prompt, is_not], [table["p_prompt"], 1 - table["p_prompt"]], np.nan)
    return table.assign(loss=-np.log(given.clip(1e-15)))


def scores(pairs, unit):
    own, rows = prompt_losses(held_out(pairs[OURS][0])), []
    for label, (first, four) in pairs.items():
        theirs, against = prompt_losses(held_out(first))["loss"].to_numpy(), ["", ""]
        if label != OURS:
            gap = paired_difference(own["loss"].to_numpy() - theirs, own[unit].to_numpy())
            ratio = own["loss"].mean() / np.nanmean(theirs)
            against = [f"{ratio:.2f}", f"{gap.mean:+.3f} [{gap.low:+.3f}, {gap.high:+.3f}]"]
        prompt = [with_interval(first.data.metrics, m) for m in ("log_loss_prompt", "mcc_prompt")]
        overall = with_interval(four.data.metrics, "log_loss") if four else "not run"
        rows.append([label, *prompt, *against, overall])
    header = [
        "model",
        "prompt log loss",
        "prompt MCC",
        "ours over it",
        "ours less it, paired (95%)",
    ]
    return markdown([*header, "four-class log loss"], rows)


def measure():
    sections = {}
    for title, (overrides, unit) in PROTOCOLS.items():
        for side, pairs in zip(("with", "without"), compared(*overrides), strict=True):
            sections[f"{title}, {side} max_mass"] = scores(pairs, unit)
    return sections
