"""One answer for each binary of a table."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import gwmatter, json_lines, refusal

from gwmatter.errors import InputError
from gwmatter.learn.boosting import LightGBM
from gwmatter.learn.fitting import Recipe
from gwmatter.remnant import predict, predict_each
from gwmatter.remnant.mergers import Mergers

CLASSES = ["prompt", "short_lived", "long_lived", "surviving"]


def binaries(count, tides=False):
    rng = np.random.default_rng(count)
    table = pd.DataFrame(
        {"mass_1": rng.uniform(1.3, 1.9, count), "mass_2": rng.uniform(1.1, 1.5, count)},
        index=[f"binary {k}" for k in range(count)],
    )
    usual = 400 * (table.sum(axis=1) / 2.7) ** -6
    return table.assign(lambda_tilde=usual * rng.lognormal(0, 0.3, count)) if tides else table


@pytest.mark.parametrize(
    ("eos", "tides"), [("current", False), ("pulsars", True), ("SFHo", False), ("none", True)]
)
def test_each_answer_is_that_of_a_single_verdict(eos, tides):
    table = binaries(7, tides)
    answers = predict_each(table, eos=eos)
    assert answers.index.equals(table.index)
    for name, binary in table.iterrows():
        verdict, row = predict(**binary, eos=eos), answers.loc[name]
        expected = [*verdict.probabilities.values(), *verdict.intervals["prompt"]]
        found = row[[*CLASSES, "prompt_low", "prompt_high"]].tolist()
        assert found == pytest.approx(expected, abs=0.02)
        assert row["black_hole_primary"] == pytest.approx(verdict.black_hole_primary)
        assert row["trusted"] == verdict.trusted


def test_a_model_without_members_agrees_too():
    model = Recipe(LightGBM(n_estimators=20)).fit(Mergers(classifier="a").load())
    frequencies = np.tile(np.linspace([0, 0.2], [0.8, 1], 7), (2, 1, 1)).tolist()
    model.uncertainty = {"first_class_entropy_threshold": 0.6, "frequencies": frequencies}
    table = binaries(2)
    for name, row in predict_each(table, model=model, eos="DD2").iterrows():
        verdict = predict(**table.loc[name], model=model, eos="DD2")
        expected = verdict.probabilities["prompt"], *verdict.intervals["prompt"]
        assert row[["prompt", "prompt_low", "prompt_high"]].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("eos", ["current", "SLY", "none"])
def test_a_black_hole_gets_no_answer_and_stops_no_other(eos):
    table = pd.DataFrame({"mass_1": [1.4, 8.0], "mass_2": 1.3, "lambda_tilde": [400, 5]})
    answers = predict_each(table, eos=eos)
    assert answers[CLASSES].sum(axis=1, skipna=False).tolist() == pytest.approx(
        [1, np.nan], nan_ok=True
    )
    assert answers["black_hole_primary"].tolist() == [0, 1] and not answers["trusted"][1]


def test_the_model_is_least_sure_near_the_threshold_and_far_from_simulations():
    total, ratio = np.array([2.3, 2.85, 3.3, 2.55]), np.array([1, 1, 1, 0.5])
    table = pd.DataFrame({"total_mass": total, "mass_ratio": ratio})
    light, near, heavy, unequal = predict_each(table, eos="SFHo")["mutual_information"]
    assert unequal > near > 10 * max(light, heavy)


def test_the_command_keeps_a_tables_names_and_makes_them_safe():
    Path("list.csv").write_text(
        "Name;m1;m2;prompt;@note\n=1+1;1,6;1,6;?;\nlight;1,2;1,2;no;\nBH;9;1,3;;\n"
    )
    done = gwmatter("remnant", "list.csv", "--each", "--eos", "SFHo", "--csv", "out.csv")
    assert done.stdout.startswith("3 binaries") and "source frame" in done.stderr
    out = pd.read_csv("out.csv")
    assert "'@note" in out
    assert out["Name"].tolist() == ["'=1+1", "light", "BH"] and out["input_prompt"][1] == "no"
    assert out["prompt"].tolist() == pytest.approx([1, 0, np.nan], abs=0.01, nan_ok=True)
    rows = json_lines("remnant", "list.csv", "--each", "--eos", "SFHo")
    assert [(row["Name"], row["prompt"] is None) for row in rows[::2]] == [
        ("=1+1", False),
        ("BH", True),
    ]
    assert "--each" in refusal("remnant", "list.csv", "--frame", "source")
    assert "--plot is for one" in refusal("remnant", "list.csv", "--each", "--plot", "a.png")
    assert "overwrite" in refusal("remnant", "list.csv", "--each", "--csv", "list.csv")


def test_what_cannot_be_answered_is_refused():
    Path("long.csv").write_text("m1,m2\n" + "1.4,1.3\n" * 300_000)
    for table, options, cause in (
        ("long.csv", {}, "more than 200,000 rows"),
        (binaries(3), {"eos": "none"}, "has no tidal"),
        (binaries(3).assign(tide_a=300), {}, "may hold a deformability"),
        (binaries(3)[:0], {}, "no samples"),
        (binaries(3).assign(mass_2=[1.3, np.nan, 1.3]), {}, "mass_2 is missing in sample 2"),
    ):
        with pytest.raises(InputError, match=cause):
            predict_each(table, **options)
