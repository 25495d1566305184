import json
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import posterior

from gwmatter.errors import InputError
from gwmatter.remnant import predict

# The redshift of 200 Mpc under Planck15, from astropy.
REDSHIFT = 0.043743
SOURCE = posterior(400)
DETECTOR = SOURCE.assign(
    mass_1=SOURCE["mass_1_source"] * (1 + REDSHIFT),
    mass_2=SOURCE["mass_2_source"] * (1 + REDSHIFT),
    luminosity_distance=200.0,
).drop(columns=["mass_1_source", "mass_2_source"])
TOTAL = np.median(SOURCE["mass_1_source"] + SOURCE["mass_2_source"])


def total(source, **options):
    return predict(source, **options).inputs["total_mass_source"]


@pytest.mark.parametrize(
    ("name", "options", "samples", "medians"),
    [
        ("GW170817_GWTC-1.hdf5", {}, 8078, (2.7370, 0.866, 405.9, 0.003)),
        ("GW170817_GWTC-1.hdf5", {"label": "high spin"}, 4041, (2.7698, 0.721, 327.9, 0.016)),
        ("GW170817_SourceProperties_low_spin.dat", {}, 3952, (2.7392, 0.853, 356.2, 0.003)),
        ("GW170817_EOS.dat", {}, 2921, (2.7393, 0.825, 232.2, None)),
        ("GW170817_pycbc.hdf", {"distance_mpc": 40.7}, 23230, (2.7394, 0.835, 222.3, -0.001)),
        ("GW190425_GWTC-2.1_low_spin.npz", {}, 20000, (3.3098, 0.892, 400.3, None)),
        ("GW190425_GWTC-2.1_high_spin.npz", {}, 20000, (3.4094, 0.635, 994.6, None)),
        ("GW190425_bilby_rerun.npz", {}, 20000, (3.3122, 0.893, 372.3, 0.011)),
    ],
)
def test_real_posteriors_have_their_published_medians(data, name, options, samples, medians):
    verdict = predict(data / "posteriors" / name, **options)
    assert verdict.samples == samples
    found = np.array(list(verdict.inputs.values()), float)
    assert found == pytest.approx(np.array(medians, float), abs=6e-4, rel=2e-4, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("posteriors/black_holes_bilby_result.json", "black hole"),
        ("posteriors/GW170817_pycbc.hdf", "distance_mpc"),
        ("alerts/coinc.xml", "mock.*distance_mpc"),
        ("alerts/lvalert_event_creation.json", "mock.*distance_mpc"),
        ("alerts/MS181101ab-retraction.json", "retraction"),
        ("alerts/MS181101ab-preliminary.json", "mock.*no masses"),
        ("alerts/S230528ay-preliminary.json", "burst"),
    ],
)
def test_real_files_with_no_verdict_say_why(data, name, cause):
    with pytest.raises(InputError, match=cause):
        predict(data / name)


def test_a_real_search_event_gives_only_its_chirp_mass(data):
    verdict = predict(data / "alerts" / "coinc.xml", redshift=0.02)
    assert verdict.probabilities == pytest.approx(
        predict(chirp_mass=1.283248 / 1.02).probabilities, abs=1e-3
    )


def test_each_layout_gives_the_low_spin_posterior():
    records, heavy = DETECTOR.to_records(index=False), (DETECTOR * 1.01).to_records(index=False)
    with h5py.File("pesummary.h5", "w") as file:
        file["C01:HighSpin/posterior_samples"], file["C01:LowSpin/posterior_samples"] = (
            heavy,
            records,
        )
        file["C01:LowSpin/priors/samples"] = heavy
    with h5py.File("gwtc1.h5", "w") as file:
        file["highSpin_posterior"], file["lowSpin_posterior"], file["lowSpin_prior"] = (
            heavy,
            records,
            heavy,
        )
    with h5py.File("lalinference.h5", "w") as file:
        old = (
            DETECTOR.rename(columns={"mass_1": "m1", "mass_2": "m2"})
            .assign(logdistance=np.log(200))
            .drop(columns="luminosity_distance")
        )
        file["lalinference/lalinference_nest/posterior_samples"] = old.to_records(index=False)
        file["lalinference/lalinference_nest/nested_samples"] = heavy
    with h5py.File("pycbc.hdf", "w") as file:
        file["samples/mass1"], file["samples/mass2"], file.attrs["distance"] = (
            records["mass_2"],
            records["mass_1"],
            200,
        )
    bilby = {
        "injection_parameters": {"mass_1": 9},
        "posterior": {"__dataframe__": True, "content": DETECTOR.to_dict("list")},
    }
    Path("bilby.json").write_text(json.dumps(bilby))
    np.savez("arrays.npz", metadata=np.array({}), total_mass=records["mass_1"] * 2, **SOURCE)
    m1, m2 = DETECTOR["mass_1"], DETECTOR["mass_2"]
    rift = np.column_stack(
        [
            (m1 * m2) ** 0.6 / (m1 + m2) ** 0.2,
            m1 * m2 / (m1 + m2) ** 2,
            DETECTOR["luminosity_distance"],
            0 * m1,
        ]
    )
    np.savetxt("rift.dat", rift, header="mc eta distance redshift")
    for path in Path().iterdir():
        assert total(path) == pytest.approx(TOTAL, abs=2e-4), path
    assert total("pesummary.h5", label="highspin") > TOTAL + 0.02


@pytest.mark.reference
def test_files_written_by_bilby_and_pesummary():
    DETECTOR.to_csv("samples.csv", index=False)
    python = Path(__file__).parents[4] / ".venv-reference" / "bin" / "python"
    subprocess.run([python, Path(__file__).with_name("write_reference_files.py")], check=True)
    expected, written = predict(SOURCE), sorted(Path("written").iterdir())
    assert len(written) == 7
    for path in written:
        assert predict(path).inputs == pytest.approx(expected.inputs, rel=2e-4), path

    def forms(run):
        yield f"{run}/bilby_result.json", None
        yield f"{run}/bilby_result.hdf5", None
        yield "summary/samples/posterior_samples.h5", run

    for run, prior in (("stars", "to 3000"), ("flat", "flat in"), ("constrained", "to 3000")):
        for path, label in forms(run):
            verdict = predict(path, label=label)
            assert verdict.inputs == pytest.approx(expected.inputs, rel=2e-4), path
            assert prior in " ".join(verdict.assumptions), path
    for path, label in forms("marginalised"):
        with pytest.raises(InputError, match="placeholder"):
            predict(path, label=label)


def test_a_frame_is_never_guessed_and_a_distance_never_assumed():
    bare = DETECTOR.drop(columns="luminosity_distance")
    with pytest.raises(InputError, match="which frame"):
        predict(bare)
    with pytest.raises(InputError, match="distance_mpc"):
        predict(bare.assign(eff_distance=100), frame="detector")
    assert total(bare, frame="source") == pytest.approx(TOTAL * (1 + REDSHIFT))
    assert total(bare, frame="detector", distance_mpc=200) == pytest.approx(TOTAL, abs=2e-4)


def test_a_given_distance_overrides_the_files():
    for table in (DETECTOR, SOURCE.assign(luminosity_distance=200)):
        assert total(table, redshift=0) == pytest.approx(TOTAL * (1 + REDSHIFT), abs=2e-4)


def test_spin_magnitudes_are_not_aligned_spins():
    table = SOURCE.drop(columns="chi_eff").assign(a_1=0.04, a_2=0.04)
    assert predict(table).inputs["chi_eff"] is None
    assert predict(table.assign(tilt_1=np.pi, tilt_2=np.pi)).inputs["chi_eff"] == pytest.approx(
        -0.04
    )


def test_weights_count_like_repeats():
    table = posterior(3000)
    weight = 1 + 3 * (table["lambda_1"] < 200)
    for eos in ("none", "current"):
        repeated = predict(table.loc[table.index.repeat(weight)], eos=eos).probabilities
        assert predict(table.assign(weights=weight), eos=eos).probabilities == pytest.approx(
            repeated, abs=0.02
        )
        assert predict(
            table.assign(log_weight=np.log(weight)), eos=eos
        ).probabilities == pytest.approx(repeated, abs=0.02)


def test_an_alert_is_averaged_over_its_bins_and_called_a_mock():
    histogram = {"bin_edges": [1.0, 1.1, 1.2, 1.4, 1.5], "probabilities": [0.75, 0, 0, 0.25]}
    alert = {
        "alert_type": "UPDATE",
        "superevent_id": "MS250101a",
        "event": {"mchirp_source": histogram},
    }
    Path("alert.json").write_text(json.dumps(alert))
    verdict = predict("alert.json")
    assert verdict.probabilities["prompt"] == pytest.approx(0.25, abs=0.02)
    assert "mock" in verdict.assumptions[0] and verdict.inputs["mass_ratio"] is None


def test_a_search_events_template_masses_are_ignored():
    event = {
        "graceid": "G1",
        "extra_attributes": {
            "CoincInspiral": {"mchirp": 1.2},
            "SingleInspiral": [{"mass1": 2.5, "mass2": 0.8}],
        },
    }
    Path("event.json").write_text(json.dumps(event))
    columns = '<Column Name="mass"/><Column Name="mchirp"/>'
    Path("coinc.xml").write_text(
        f'<LIGO_LW><Table Name="coinc_inspiral:table">{columns}'
        "<Stream>3.3,1.2</Stream></Table></LIGO_LW>"
    )
    for name in ("event.json", "coinc.xml"):
        assert predict(name, redshift=0).probabilities == predict(chirp_mass=1.2).probabilities


@pytest.mark.parametrize(
    ("column", "value"), [("mass_1_source", -1.4), ("lambda_2", np.nan), ("chi_eff", 3)]
)
def test_one_bad_sample_is_named(column, value):
    table = SOURCE.copy()
    table.loc[4, column] = value
    table.to_csv("bad.csv", index=False)
    with pytest.raises(InputError, match=f"bad.csv: {column} is .* in sample 5"):
        predict("bad.csv")


@pytest.mark.parametrize(
    "content", [b"", b"\x89HDF\r\n", b"PK\x03\x04", b"{", b"<a", bytes(range(256))]
)
def test_damaged_files_get_a_message(content):
    Path("damaged").write_bytes(content)
    with pytest.raises(InputError, match="damaged: "):
        predict("damaged")
