import json
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from gwmatter.errors import InputError
from gwmatter.remnant.core_database import measure_lifetime
from gwmatter.remnant.merger_table import EMBEDDED
from gwmatter.remnant.mergers import Mergers

HEADER = "total_mass,mass_ratio,lambda_tilde,chi_eff"


def load(text, name="table.csv", **settings):
    Path(name).write_text(text)
    return Mergers(path=name, **settings).load()


def test_the_embedded_table_has_the_documented_classes():
    data = Mergers().load()
    assert np.bincount(data.labels + 1).tolist() == [125, 31, 7, 14, 40]
    assert len(set(data.groups)) == 17
    assert Mergers("a").load().targets.sum(axis=0).tolist() == [31, 186]
    assert len(Mergers(evidence=["time", "class"]).load()) == 79 + 60


def test_lifetimes_and_bounds_become_label_sets():
    data = load(
        f"{HEADER},lifetime_ms\n"
        + "".join(f"2.7,1,400,0,{t}\n" for t in ("1.9", "2", "<2", "12", ">12", ">25", "inf"))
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
    assert load(exported).fingerprint == Mergers().load().fingerprint


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("total_mass,mass_ratio,chi_eff,class\n2.7,1,0,prompt", "no lambda_tilde column"),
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


def waveform(collapse_ms=np.inf, fade_ms=np.inf):
    """The merger is at 10 ms, and two dips to zero follow."""
    time = np.arange(0, 50, 0.02)
    after = (
        0.5
        * np.minimum(np.abs(time - 11), 1)
        * np.minimum(np.abs(time - 14), 1)
        * np.exp(-(time - 10) / fade_ms)
    )
    amplitude = np.where(time <= 10, 0.5 + time / 20, after)
    return time, amplitude * np.exp(-np.maximum(time - 10 - collapse_ms, 0) / 0.05)


def test_a_collapse_is_abrupt_and_final():
    assert measure_lifetime(*waveform(collapse_ms=7)) == pytest.approx((7.15, 7.15), abs=0.1)
    assert measure_lifetime(*waveform()) == pytest.approx((38, np.inf), abs=0.1)
    assert measure_lifetime(*waveform(fade_ms=4)) == pytest.approx((38, np.inf), abs=0.1)


def test_the_real_waveform_does_not_collapse(data):
    table = np.loadtxt(data / "mergers" / "Rh_l2_m2_r00400.txt")
    bounds = measure_lifetime(table[:, 0] * 2.728 * 4.92549e-3, table[:, 4])
    assert bounds == pytest.approx((52.77 - 2 - 11.56, np.inf), abs=0.02)


def test_a_core_folder_uses_the_finest_run_and_the_largest_radius():
    def write(name, spacing, collapses, **extra):
        folder = Path("core", name)
        folder.mkdir(parents=True)
        star = {"id_mass_star": 1.4, "id_spin_star": "0, 0, 0.1", "id_Lambdaell_star": "500, 9, 9"}
        about = {key + s: value for key, value in star.items() for s in "AB"} | {
            "id_eos": "SLy",
            "id_Lambda": 1,
            "id_eccentricity": "",
            "grid_spacing_min": spacing,
        }
        (folder / "metadata.txt").write_text(
            "".join(f"{key} = {value}\n" for key, value in (about | extra).items())
        )
        with h5py.File(folder / "data.h5", "w") as file:
            for radius, collapse in collapses.items():
                time, amplitude = waveform(collapse)
                file[f"rh_22/Rh_l2_m2_r{radius:05}.txt"] = np.column_stack(
                    [time / (2.8 * 4.92549e-3), amplitude, 0 * time]
                )

    write("BAM_0001/R01", 0.2, {400: 0.5})
    write("BAM_0001/R02", 0.1, {400: 3, 1000: 12})
    write("BAM_0002/R01", 0.1, {400: 0.5}, id_eccentricity=0.4)
    (row,) = json.loads(Mergers(path="core").load().rows.to_json(orient="records"))
    assert [
        row[key] for key in ("lambda_tilde", "chi_eff", "lifetime_max_ms", "max_mass")
    ] == pytest.approx([500, 0.1, 12.15, 2.055], abs=0.1)
