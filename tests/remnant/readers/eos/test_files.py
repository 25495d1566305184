import gzip
import shutil
from pathlib import Path

import h5py
import lalsimulation
import numpy as np
import pandas as pd
import pytest
from support import json_lines

from gwmatter.errors import InputError
from gwmatter.remnant.evidence.eos import load_ensemble
from gwmatter.remnant.physics.stars import named_stars

# SLY's maximum mass, and its deformability at 1.4 solar masses.
SLY = pytest.approx((2.053, 313), rel=0.005)


@pytest.fixture(scope="module")
def sly():
    stars = named_stars("SLY")
    mass, radius, tide = stars.mass, stars.radius_km, stars.deformability
    compactness = 1.476625 * mass / radius
    return {
        "M": mass,
        "R": radius,
        "L": tide,
        "C": compactness,
        "k2": 1.5 * tide * compactness**5,
        "p": 30 * mass**4,
        "Mb": mass * (1 + 0.07 * mass),
    }


def write(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), header=header)
    return path


def summary(path, k=0):
    ensemble = load_ensemble(path)
    return ensemble.max_mass[k], ensemble.deformability(np.array([1.4]))[k, 0]


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("R M k2", lambda s: (s["R"], s["M"], s["k2"])),
        ("R M k2", lambda s: (s["R"] * 1e3, s["M"], s["k2"])),
        ("R [Msun] M [kg] k_2", lambda s: (s["R"] / 1.476625, s["M"] * 1.98841e30, s["k2"])),
        ("Mass  Compactness  Love number", lambda s: (s["M"], s["C"], s["k2"])),
        ("Radius[km]  Mass[Solar Mass] Lambda P[MeV fm-3]", lambda s: [s[k] for k in "RMLp"]),
        ("", lambda s: [s[k] for k in "pRML"]),
        ("", lambda s: (s["R"] * 1e3, s["M"], s["L"])),
        ("R_m M_km Lambda", lambda s: (s["R"] * 1e3, s["M"] * 1.476625, s["L"])),
        ("Mb M/Msun Lambda", lambda s: (s["Mb"], s["M"], s["L"])),
        ("R M log10(Lambda)", lambda s: (s["R"], s["M"], np.log10(s["L"]))),
        ("R M logLambda", lambda s: (s["R"], s["M"], np.log(s["L"]))),
        ("M lambda[km^5] Lambda", lambda s: (s["M"], s["k2"] * s["R"] ** 5 / 1.5, s["L"])),
    ],
)
def test_every_form_of_one_table_gives_the_same_stars(sly, header, columns):
    assert summary(write("table", header, *columns(sly))) == SLY
    assert load_ensemble("table").description == "The EOS is table."


@pytest.mark.parametrize(
    ("header", "columns", "cause"),
    [
        ("Radius Mass Compactness", lambda s: [s[k] for k in "RMC"], "no dimensionless tidal"),
        ("", lambda s: (s["R"] * 1e3, s["M"]), "no dimensionless tidal"),
        ("", lambda s: [s[k] for k in "RMp"], "no dimensionless tidal"),
        ("", lambda s: (s["R"], s["M"], s["k2"]), "no dimensionless tidal"),
        ("", lambda s: (s["R"], s["M"], np.log(s["L"])), "no dimensionless tidal"),
        ("M lambda", lambda s: (s["M"], s["k2"] * s["R"] ** 5 / 1.5), "no dimensionless tidal"),
        ("R M k2", lambda s: (s["R"] / 1.476625, s["M"], s["k2"]), "radius in km"),
        ("R M Lambda", lambda s: (s["R"], s["M"], s["L"] / 8), "Love number"),
        ("", lambda s: (s["R"], s["M"] * 1.476625, s["L"]), "Love number|no dimensionless"),
        ("Mb Lambda", lambda s: (s["Mb"], s["L"]), "which column is the mass"),
        ("M Lambda", lambda s: (s["M"][s["M"] < 1.7], s["L"][s["M"] < 1.7]), "still rising"),
        (
            "M Lambda",
            lambda s: (np.r_[s["M"], 1.1 * s["M"]], np.r_[s["L"], s["L"] * 0.99]),
            "mixes",
        ),
    ],
)
def test_what_is_not_a_deformability_is_never_read_as_one(sly, header, columns, cause):
    with pytest.raises(InputError, match=f"table.txt: .*({cause})"):
        load_ensemble(write("table.txt", header, *columns(sly)))


def test_a_table_that_stops_short_says_so(sly):
    kept = sly["M"] < 1.96
    path = write("short.txt", "M Lambda", sly["M"][kept], sly["L"][kept])
    assert "still rising" in load_ensemble(path).description


def test_notes_and_an_index_are_passed_over(sly):
    rows = (f"{r},{m},{tide},ok" for r, m, tide in zip(sly["R"], sly["M"], sly["L"], strict=True))
    text = "\n".join(["radius,mass,lambda,note", *rows])
    Path("noted.npz").write_bytes(gzip.compress(text.encode()))
    assert summary("noted.npz") == SLY
    pd.DataFrame({name: sly[name] for name in ("Mb", "M", "R", "k2")}).to_csv("indexed.csv")
    assert summary("indexed.csv") == SLY


@pytest.mark.parametrize("cell", ["n/a", "inf", "about 2.05"])
def test_a_faulty_first_row_is_not_taken_for_a_title(sly, cell):
    rows = [f"{m},{r},{tide}" for m, r, tide in zip(sly["M"], sly["R"], sly["L"], strict=True)]
    Path("eos.csv").write_text("\n".join(["M,R,Lambda", f"{cell},10.1,4", *rows[-2::-1]]))
    with pytest.raises(InputError, match=f"line 2: M is '{cell}'"):
        load_ensemble("eos.csv")


def test_sets_in_one_file_are_read_with_their_weights(sly):
    """The second EOS is the first scaled by 1.1, and the third is a solver's failure."""
    scale = np.array([[1], [1.1], [0]])
    mass, radius, tide = sly["M"] * scale, sly["R"] * scale, sly["L"] * (scale > 0)
    jester = {"masses_EOS": mass, "radii_EOS": radius, "Lambdas_EOS": tide}
    records = np.rec.fromarrays([0 * mass, mass, radius, tide], names="rhoc,M,R,Lambda")
    np.savez("jester.npz", log_prob=[-9, -1, -3], **jester)
    with h5py.File("jester.h5", "w") as file:
        file.update({f"posterior/derived_eos/{name}": v for name, v in jester.items()})
        file["posterior/sampler_specific/weights"] = [1, 3, 1]
    with h5py.File("records.h5", "w") as file:
        file.update({"EOS": records, "logweight": np.log([1, 4, 1]) - 900})
    with h5py.File("each.h5", "w") as file:
        file.update({f"ns/eos_{k}": row for k, row in zip((2, 10, 11), records, strict=True)})
    firsts = {"jester.npz": 0.5, "jester.h5": 0.25, "records.h5": 0.2, "each.h5": 0.5}
    for name, first in firsts.items():
        ensemble = load_ensemble(name)
        assert summary(name) == SLY and ensemble.max_mass[1] == pytest.approx(2.259, abs=0.002)
        assert ensemble.weight == pytest.approx([first, 1 - first])
        assert "1 of its 3 tables" in ensemble.description


def test_a_declared_size_is_refused_unread():
    with h5py.File("huge.h5", "w") as file:
        file.create_dataset("EOS", (10**5, 10**5), [("M", "f8"), ("Lambda", "f8")], chunks=True)
    with pytest.raises(InputError, match="more than 1 GiB"):
        load_ensemble("huge.h5")


def test_an_unusable_table_is_left_out_with_its_weight(sly):
    Path("eos").mkdir()
    for name, scale in (("1.out", 1), ("2.out", 0.3), ("3.out", 1.1)):
        write(f"eos/{name}", "M Lambda", sly["M"] * scale, sly["L"])
    Path("eos/LICENSE").write_text("Free to use.\n")
    Path("eos/log_weights.txt").write_text("\n".join(map(str, np.log([0.2, 0.2, 0.6]))))
    shutil.make_archive("packed", "zip", "eos")
    assert load_ensemble("packed.zip").weight == pytest.approx([0.25, 0.75])
    (verdict,) = json_lines("remnant", "--mass-1", 1.3, "--mass-2", 1.3, "--eos", "eos")
    assert "1 of its 3 tables, with 20.0% of the weight (2.out" in " ".join(verdict["assumptions"])
    Path("eos/log_weights.txt").write_text("0\n1\n0\n")
    with pytest.raises(InputError, match=r"57.6% of the weight, cannot be used.*2\.out"):
        load_ensemble("eos")


@pytest.mark.parametrize(
    "content", [b"", b"\x89HDF\r\n\x1a\n", b"PK\x03\x04", b"{}", b"M Lambda\n"]
)
def test_a_damaged_file_is_named(content):
    Path("eos.dat").write_bytes(content)
    with pytest.raises(InputError, match=r"^eos\.dat: "):
        load_ensemble("eos.dat")


@pytest.mark.parametrize("name", ["SQM1", "DDFGOS_APR"])
def test_lalsimulation_prints_nothing_among_the_results(name):
    if name not in list(lalsimulation.SimNeutronStarEOSNames):
        pytest.skip("this LALSuite lacks the name")
    (verdict,) = json_lines("remnant", "--mass-1", 1.3, "--mass-2", 1.3, "--eos", name)
    assert verdict["eos"] == name


def test_real_tables_reach_their_maximum_mass(data):
    for path in (data / "eos" / "named").iterdir():
        ensemble = load_ensemble(path)
        assert ensemble.max_mass == np.loadtxt(path, delimiter=",", skiprows=1)[:, 0].max()
        assert not ensemble.notes
