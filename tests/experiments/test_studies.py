import importlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from experiments.merger_paper import __main__ as merger_paper
from experiments.remnant_models import checks, collapse
from experiments.shipped import __main__ as shipped
from experiments.supernova_paper import __main__ as supernova_paper
from experiments.supernova_reach import generated, simulations
from experiments.supernova_verdict import measurements
from experiments.tools import ROOT

from gwmatter.config import compose_config

SCRIPTS = sorted((ROOT / "experiments").glob("*/__main__.py"))


def run(metrics, **params):
    params = {name.replace("__", "."): value for name, value in params.items()}
    return SimpleNamespace(data=SimpleNamespace(params=params, metrics=metrics))


def cells(table):
    """The rows of a Markdown table, each under its columns' headings."""
    header, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.parent.name)
def test_every_study_imports(script):
    assert 'if __name__ == "__main__":' in script.read_text()
    assert callable(importlib.import_module(f"experiments.{script.parent.name}.__main__").main)


def test_table_1_sets_each_split_beside_the_papers_figures():
    runs = []
    for k, name in enumerate("abc"):
        own = {"accuracy": 0.9, "mcc": 0.8, "accuracy_all_rows": 0.7, "mcc_all_rows": 0.6}
        honest = {"accuracy": 0.5, "mcc": 0.4, "mcc_low": 0.3, "mcc_high": 0.45}
        for split, metrics in (("by_eos", honest), ("paper", own)):
            metrics = {key: value + k / 100 for key, value in metrics.items()}
            runs.append(run(metrics, dataset__classifier=name, split=split))
    rows = cells(merger_paper.table_1(runs))
    assert [row["classifier"] for row in rows] == list("AABBCC")
    assert rows[3] == {
        "classifier": "B",
        "score": "mcc",
        "paper": "0.909",
        "ours, its split": "0.810",
        "ours, EOS held out": "0.410 [0.310, 0.460]",
        "paper, all rows": "0.985",
        "ours, all rows": "0.610",
    }


def test_a_table_of_metrics_takes_the_runs_with_families_held_out():
    runs = [
        run({"gini": value * (split == "by_eos")}, dataset__classifier=name, split=split)
        for name, value in (("c", 0.3), ("b", 0.2), ("a", 0.104))
        for split in ("paper", "by_eos")
    ]
    assert cells(merger_paper.metric_table(runs, {"gini": "0.6"})) == [
        {"": "gini", "paper": "0.6", "ours, A": "0.10", "ours, B": "0.20", "ours, C": "0.30"}
    ]


def test_the_threshold_is_found_at_gw170817s_masses():
    def predict(inputs):
        edge = 100 * inputs["total_mass"] + 100 / inputs["mass_ratio"]
        prompt = inputs["lambda_tilde"] < edge
        return np.column_stack([prompt, ~prompt]).astype(float)

    # The paper's medians are 2.735 and a ratio of 1.353, so the edge is at 408.8.
    assert merger_paper.threshold(SimpleNamespace(predict=predict)) == 408


def test_prompt_scores_come_from_classifier_a_and_the_log_loss_from_c(monkeypatch):
    first = run({"log_loss_prompt": 0.2, "mcc_prompt": 0.7, "log_loss": 9})
    four = {"log_loss": 0.5, "log_loss_low": 0.4, "log_loss_high": 0.6}
    last = run(four | {"log_loss_prompt": 9, "mcc_prompt": 9})
    rows = pd.DataFrame({"repeat": 0, "id": list("abc"), "family": list("xyz")})
    tables = {
        id(first): rows.assign(
            target=["prompt", "not_prompt", "prompt|not_prompt"], p_prompt=[0.25, 0.75, 0.1]
        ),
        id(last): rows.assign(
            target=["prompt", "long_lived|surviving", "prompt|short_lived"], p_prompt=0.5
        )[::-1],
    }
    monkeypatch.setattr(collapse, "held_out", lambda run: tables[id(run)])
    pairs = {"trees": (first, last), collapse.OURS: (last, last)}
    assert cells(collapse.scores(pairs, "family"))[0] == {
        "model": "trees",
        "prompt log loss": "0.200",
        "prompt MCC": "0.700",
        # The last row settles nothing. The others lose log 2 each, against log 4.
        "ours over it": "0.50",
        "ours less it, paired (95%)": "-0.693 [-0.693, -0.693]",
        "four-class log loss": "0.500 [0.400, 0.600]",
    }


def test_an_ensembles_points_and_effective_size_are_weighted(monkeypatch):
    np.savez(
        "ensemble.npz",
        max_mass=[2.0, 2.2, 2.4, 2.6, 2.8],
        radius_km_at_1_4=[14, 13, 12, 11, 10],
        current=[[6, 3, 1, 0, 0]],
        pulsars=[[1, 1, 1, 1, 1]],
    )
    monkeypatch.setattr(checks, "SHIPPED", "ensemble.npz")
    columns = ("weights", "effective size", "maximum mass", "radius at 1.4 (km)")
    assert [[row[c] for c in columns] for row in cells(checks.ensembles())] == [
        # 10 squared over 36 + 9 + 1 is 2.2.
        ["current", "2", "2.00, 2.00, 2.40", "12.00, 14.00, 14.00"],
        ["pulsars", "5", "2.00, 2.40, 2.80", "10.00, 12.00, 14.00"],
    ]


@pytest.mark.parametrize("name", shipped.MODELS)
def test_each_shipped_model_has_a_config_that_composes(name):
    problem, overrides = shipped.MODELS[name]
    assert (ROOT / "src" / "gwmatter" / problem / "data" / name / "model.json").is_file()
    assert problem in compose_config(*overrides)["dataset"]["_target_"]


def test_the_reach_is_where_accuracy_falls_through_one_half():
    distance = np.geomspace(1, 30, 20_000)
    right = np.random.default_rng(0).random(20_000) < 1 / (1 + (distance / 11) ** 2)
    table = pd.DataFrame({"distance_kpc": distance, "answered_right": right})
    assert generated.half_distance(table) == pytest.approx(11, rel=0.04)


def test_a_simulations_reach_is_the_median_over_its_orientations():
    rng = np.random.default_rng(0)
    snr, at_1_kpc = np.exp(rng.uniform(1.4, 3.7, 5000)), 80 * rng.lognormal(0, 0.5, 5000)
    found = rng.random(5000) < 1 / (1 + (10 / snr) ** 6)
    events = pd.DataFrame({"snr": snr, "distance_kpc": at_1_kpc / snr, "found": found})
    assert simulations.half_points(events) == pytest.approx([8, 10], rel=0.04)


def test_bruels_score_stops_where_the_estimate_passes_1_khz():
    # The relation gives 2.39e-3 at 1 kHz.
    estimate, truth = np.array([np.nan, 1.1e-3, 1.4e-3, 2.5e-3]), np.array([1, 1, 2, 9]) * 1e-3
    assert measurements.error_of(estimate, truth) == pytest.approx(0.2)


def test_table_7_puts_the_runs_before_smote_first():
    names = ("accuracy", "log_loss", "auc_micro", "auc_macro")
    runs = [
        run(dict.fromkeys(names, d / 100 + bonus), dataset__distance_kpc=str(d), balance=balance)
        for balance, bonus in (("smote", 0.5), ("none", 0))
        for d in (10, 5, 1)
    ]
    found = supernova_paper.Runs({"TW1": runs}, {}, {}, "")
    row = cells(supernova_paper.before_and_after(found, "TW1"))[0]
    assert (row["before SMOTE, 5 kpc"], row["after SMOTE, 10 kpc"]) == ("0.050", "0.600")
