import logging
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gwmatter.errors import InputError
from gwmatter.remnant.mergers import Mergers
from gwmatter.remnant.readers.mergers.table import EMBEDDED

HEADER = "total_mass,mass_ratio,lambda_tilde,chi_eff"


def load(text, name="table.csv", **settings):
    Path(name).write_text(text)
    return Mergers(path=name, **settings).load()


def test_the_embedded_tables_have_the_documented_classes():
    first = "embedded:mergers"
    data = Mergers(path=first).load()
    assert np.bincount(data.labels + 1).tolist() == [125, 31, 7, 14, 40]
    assert len(set(data.groups)) == 17 and len(set(Mergers().load().groups)) == 27
    assert Mergers("a", path=first).load().targets.sum(axis=0).tolist() == [31, 186]
    assert len(Mergers(evidence=["time", "class"]).load()) == 79 + 60 + 45 + 10


def test_lifetimes_and_bounds_become_label_sets():
    data = load(
        f"{HEADER},lifetime_ms\n"
        + "".join(f"2.7,1,400,0,{t}\n" for t in ("1.9", "2", "<2", "12", ">12", " >25", "inf"))
    )
    assert ["".join(map(str, row)) for row in data.targets.astype(int)] == [
        "1000",
        "0100",
        "1000",
        "0010",
        "0011",
        "0001",
        "0001",
    ]


@pytest.mark.parametrize("orient", ["csv", "records", "columns", "index", "split"])
def test_the_authors_columns_need_no_mapping(orient):
    frame = pd.DataFrame(
        {
            "Mtot": [3, 2.9, 2.8, 2.6],
            "Mratio_fixed": [1, 1.25, 2, 1],
            "LambdaTilde": [100, 300, 500, 900],
            "ChiEff": 0,
            "label": range(4),
        }
    )
    data = (
        load(frame.to_csv(), "t.csv")
        if orient == "csv"
        else load(frame.to_json(orient=orient), "t.json")
    )
    assert data.labels.tolist() == [0, 1, 2, 3]
    assert data.inputs["mass_ratio"].tolist() == [1, 0.8, 0.5, 1]


def test_own_names_and_codes_are_mapped():
    text = "M,q,L,spin,end\n3,1,100,0,BH\n2.6,1,900,0,NS\n"
    columns = {"total_mass": "M", "L": "lambda_tilde", "chi_eff": "spin", "class": "end"}
    data = load(text, classifier="a", columns=columns, classes={"BH": "prompt", "NS": "not_prompt"})
    assert data.labels.tolist() == [0, 1]


def test_spellings_and_twins_of_an_eos_are_one_family():
    data = load(
        f"{HEADER},class,EOS\n"
        + "".join(f"2.7,1,400,0,prompt,{eos}\n" for eos in ("DD2", "dd2", "BHBlp", "Mine"))
    )
    assert data.groups.tolist() == ["DD2", "DD2", "DD2", "Mine"]


def test_a_spreadsheet_export_gives_the_same_dataset():
    table = pd.read_csv(EMBEDDED).rename(columns=str.upper)
    exported = "Our mergers;;\r\n\r\n" + table.to_csv(
        sep=";", decimal=",", index=False, lineterminator="\r\n"
    )
    assert load(exported).fingerprint == Mergers(path="embedded:mergers").load().fingerprint


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("total_mass,mass_ratio,chi_eff,class\n2.7,1,0,prompt", "no lambda_tilde column"),
        ("total_mass,q,kappa2T,class\n2.7,1,80,prompt", "kappa2T is not understood"),
        (f"{HEADER},class\n2.7,1,12.1,0,prompt", "not a radius"),
        (f"{HEADER},class\n2.7,1,12100,0,prompt", "not a radius"),
        ("m1,m2,lambdat,chi1,class\n1.4,1.3,400,0.1,prompt", "no spin_2z column"),
        ("Mtot,q,lambda1,lambda2,class\n2.7,0.8,200,900,prompt", "which star is which"),
        ('[{"Mtot": 2.7,', "cannot be read as JSON"),
        ('{"Mtot": [2.7], "q": [1, 1]}', "cannot be read as a table"),
        ("[]", "needs 1 to"),
        ("%PDF-1.4", "is a PDF"),
        (f"{HEADER},class\n2.7,1,NaN,0,prompt", "line 2: lambda_tilde is 'NaN'"),
        (f"{HEADER},class\n-2.7,1,400,0,prompt", "line 2: total_mass is '-2.7'"),
        (f"{HEADER},class\n2.7,1,400,0,gone", "'gone'.*dataset.classes"),
        (f"{HEADER},class\n2.7,1,400,0,0\n2.7,1,400,0,1", r"codes \[0, 1\]"),
        (f"{HEADER},lifetime\n2.7,1,400,0,3", "no outcome"),
        (f"{HEADER},lifetime_ms\n2.7,1,400,0,", "every row needs an outcome"),
        (f"{HEADER},lifetime_min_ms,lifetime_max_ms\n2.7,1,400,0,5,2", "its maximum"),
    ],
)
def test_bad_tables_name_the_file_and_the_cause(text, cause):
    with pytest.raises(InputError, match=f"table.csv: .*{cause}"):
        load(text)


def test_codes_that_run_backwards_are_not_guessed():
    with pytest.raises(InputError, match=r"dataset\.classes"):
        load(f"{HEADER},class\n3,1,100,0,1\n2.6,1,900,0,0", classifier="a")


def test_a_table_without_spins_is_not_spinning_and_says_so(caplog):
    caplog.set_level(logging.INFO)
    table = pd.read_csv(EMBEDDED).drop(columns="chi_eff")
    table.to_csv("still.csv.gz", index=False)
    table.to_json("still.txt", orient="records")
    for name in ("still.csv.gz", "still.txt"):
        assert Mergers(path=name).load().inputs["chi_eff"].tolist() == [0] * 217
    assert "chi_eff is taken as zero" in caplog.text


def test_each_stars_spin_and_tide_are_combined():
    """By hand: 16/13 (15.9 * 5.0625 * 200 + 19.2 * 2.0736 * 900) / 143.489."""
    data = load("m1,m2,Lambda1,Lambda2,chi1,chi2,class\n1.5,1.2,200,900,0.18,-0.09,prompt")
    found = data.inputs.loc[0, ["lambda_tilde", "chi_eff"]].tolist()
    assert found == pytest.approx([445.43, 0.06], rel=1e-4)


@pytest.mark.parametrize("name", ["a1", "Spin", "chi", "S_z", "spin period [ms]", "χ"])
def test_a_column_that_may_be_a_spin_is_not_dropped_in_silence(name):
    text = f"total_mass,q,lambda_tilde,{name},chirp_mass,class\n2.7,1,400,0.3,1.175,prompt"
    with pytest.raises(InputError, match=f"{re.escape(name)} may be a spin.*dataset.columns"):
        load(text)
    assert load(text, columns={"chi_eff": name}).inputs["chi_eff"].tolist() == [0.3]
    assert load(text, columns={name: "ignore"}).inputs["chi_eff"].tolist() == [0]
