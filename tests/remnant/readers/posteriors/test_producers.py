"""Each producer's conventions, on files in its own layout."""

import json
import pickle
from io import StringIO
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from support import posterior

from gwmatter.errors import InputError
from gwmatter.remnant import predict
from gwmatter.remnant.physics import conversions

# The redshift of 200 Mpc under Planck15, from astropy.
REDSHIFT = 0.043743
SOURCE = posterior(300).drop(columns="chi_eff")
M1, M2 = (SOURCE[f"mass_{star}_source"] * (1 + REDSHIFT) for star in "12")
L1, L2 = SOURCE["lambda_1"], SOURCE["lambda_2"]
TOTAL = np.median(M1 + M2) / (1 + REDSHIFT)
TIDES = 16 / 13 * ((M1 + 12 * M2) * M1**4 * L1 + (M2 + 12 * M1) * M2**4 * L2) / (M1 + M2) ** 5
TILDE = SOURCE.iloc[:, :2].assign(lambda_tilde=TIDES)
PYCBC = {"mass1": M1, "mass2": M2, "lambda1": L1, "lambda2": L2}


def assert_read(path, **options):
    verdict = predict(path, **options)
    assert verdict.inputs["total_mass_source"] == pytest.approx(TOTAL, abs=2e-4)
    assert verdict.inputs["lambda_tilde"] == pytest.approx(np.median(TIDES), rel=0.005)
    return verdict


def assert_asks_for_a_distance(path):
    with pytest.raises(InputError, match=r"placeholder.*distance_mpc"):
        predict(path)
    assert_read(path, distance_mpc=200)


def prior_of(source, **options):
    (sentence,) = (s for s in predict(source, **options).assumptions if "prior" in s)
    return sentence


def write_text(name, **columns):
    pd.DataFrame(columns).to_csv(name, sep=" ", index=False)
    return name


def write_hdf5(name, content, **attributes):
    with h5py.File(name, "w") as file:
        file.attrs.update(attributes)
        for path, value in content.items():
            if isinstance(value, dict):
                file.create_group(path).update({k: np.asarray(v) for k, v in value.items()})
            else:
                file[path] = value.to_records(index=False) if hasattr(value, "iloc") else value
    return name


def write_bilby(table, priors=None, **rest):
    stated = {
        name: {"__prior__": True, "__name__": kind, "kwargs": {"minimum": 0, "maximum": maximum}}
        for name, (kind, maximum) in (priors or {}).items()
    }
    searched = [name for name in stated if stated[name]["__name__"] != "Constraint"]
    content = {"posterior": {"content": table.to_dict("list")}, "search_parameter_keys": searched}
    Path("bilby.json").write_text(json.dumps(content | {"priors": stated} | rest))
    return "bilby.json"


@pytest.mark.parametrize("distance", [1, 1000])
def test_rifts_distance_is_a_placeholder_and_so_is_what_it_derives(distance):
    rift = {"m1": M1, "m2": M2, "distance": distance, "lnL": 0, "p": 1, "ps": 1, "lam_tilde": TIDES}
    assert_asks_for_a_distance(write_text("rift.dat", **rift))
    derived = {"m1_source": M1 / 1.0002, "m2_source": M2 / 1.0002, "redshift": 0.0002}
    assert_asks_for_a_distance(write_text("rift.dat", **rift, **derived))


def test_rifts_placeholder_outlives_conversion():
    table = pd.DataFrame(PYCBC).assign(luminosity_distance=1.0)
    assert_asks_for_a_distance(write_hdf5("converted.h5", {"RIFT/posterior_samples": table}))


def test_a_marginalised_distance_is_a_placeholder():
    table = pd.DataFrame(PYCBC).assign(luminosity_distance=500.0)
    marginalised = {"likelihood": {"distance_marginalization": True}}
    assert_asks_for_a_distance(write_bilby(table, meta_data=marginalised))
    drawn = table.assign(luminosity_distance=np.linspace(199.9, 200.1, len(table)))
    assert_read(write_bilby(drawn, meta_data=marginalised))
    pesummary = {"run/posterior_samples": table, "run/config_file/engine/margdist": [b""]}
    assert_asks_for_a_distance(write_hdf5("pesummary.h5", pesummary))

    def pycbc(flag):
        config = pickle.dumps(StringIO(f"[model]\nmarginalize_distance = {flag}\n"))
        content = {"samples": PYCBC, "config_file/0": np.frombuffer(config, "S1")}
        return write_hdf5("pycbc.hdf", content, model="relative", distance=200.0)

    assert_asks_for_a_distance(pycbc(True))
    assert_read(pycbc(False))


@pytest.mark.parametrize("save", ["to_csv", "to_feather", "to_parquet"])
def test_cogwheel(save):
    table = pd.DataFrame(
        {"m1": M1, "m2": M2, "s1z": 0.02, "s2z": 0.02, "l1": L1, "l2": L2, "d_luminosity": 200.0}
    )
    getattr(table.assign(d_hat=1.0, cumchidiff=0.5, s1x_n=0.0, weights=0.1), save)("samples")
    assert assert_read("samples").inputs["chi_eff"] == pytest.approx(0.02)


@pytest.mark.parametrize(
    "names",
    ["mchirp q s1z s2z lambda1 lambda2 distance", "M_c q s1_z s2_z lambda_1 lambda_2 d_L"],
    ids=["bajes", "jim"],
)
def test_a_mass_ratio_above_one_keeps_the_heavier_star_first(names):
    values = (M1 * M2) ** 0.6 / (M1 + M2) ** 0.2, M1 / M2, 0, 0, L1, L2, 200
    assert_read(write_text("posterior.dat", **dict(zip(names.split(), values, strict=True))))


@pytest.mark.parametrize(
    ("spins", "chi_eff"),
    [({"tilt_spin1": np.pi / 3, "tilt_spin2": np.pi / 3}, 0.15), ({}, 0.3)],
    ids=["precessing", "aligned"],
)
def test_lalinferences_spins_and_fixed_parameters(spins, chi_eff):
    table = pd.DataFrame(PYCBC).assign(a_spin1=0.3, a_spin2=0.3, **spins)
    path = "lalinference/lalinference_mcmc/posterior_samples"
    write_hdf5("run.hdf5", {path: table, "lalinference/lalinference_mcmc/chain_01": table * 1.1})
    with h5py.File("run.hdf5", "a") as file:
        file[path].attrs.update(logdistance=np.log(200), LAL_PNORDER=-1, tideO=-1)
    verdict = assert_read("run.hdf5")
    assert verdict.inputs["chi_eff"] == pytest.approx(chi_eff) and not verdict.trusted


def test_early_lalinference_calls_eta_massratio():
    eta = M1 * M2 / (M1 + M2) ** 2
    chirp_mass = (M1 + M2) * eta**0.6
    assert_read(write_text("old.dat", mc=chirp_mass, massratio=eta, dist=200, lam_tilde=TIDES))


def test_pycbcs_priors_and_injections_are_not_its_posterior():
    samples = PYCBC | {"distance": np.full(len(M1), 200.0)}
    other = {name: 1.1 * column for name, column in samples.items()}
    content = {"samples": samples, "prior_samples": other, "injections": other}
    write_hdf5("run.hdf", content, spin1z=0.01, spin2z=0.01)
    assert assert_read("run.hdf").inputs["chi_eff"] == pytest.approx(0.01)


def test_pycbcs_logwt_is_applied_once():
    raw = pd.DataFrame(PYCBC).assign(logwt=-TIDES / 100, loglikelihood=np.arange(len(M1)))
    drawn = raw.sample(3000, weights=np.exp(raw["logwt"]), replace=True, random_state=0)
    expected = np.median(TIDES[drawn.index])
    assert expected < 0.7 * np.median(TIDES)
    drawn.assign(distance=200).to_csv("drawn.csv")
    files = [
        write_hdf5(f"{k}.hdf", {"samples": dict(table)}, filetype=kind, distance=200)
        for k, (table, kind) in enumerate(
            [(raw, "dynesty_file"), (raw, "posterior_file"), (drawn, "posterior_file")]
        )
    ]
    for path in ("drawn.csv", *files):
        assert predict(path).inputs["lambda_tilde"] == pytest.approx(expected, rel=0.03), path


def test_a_prior_flat_in_lambda_tilde_is_recognised():
    flat = predict(write_bilby(TILDE, {"lambda_tilde": ("Uniform", 5000)})).probabilities
    assert flat["prompt"] < 0.9 * predict(TILDE).probabilities["prompt"]
    lalinference = TILDE.rename(columns={"lambda_tilde": "lambdaT"})
    analytic = {"run/priors/analytic/lambda_tilde": [b"Uniform(minimum=0, maximum=5000)"]}
    for path in (
        write_text("posterior_samples.dat", **lalinference, dlambdat=0),
        write_hdf5("run.hdf5", {"lalinference/lalinference_nest/posterior_samples": lalinference}),
        write_hdf5("pesummary.h5", {"run/posterior_samples": TILDE} | analytic),
        write_hdf5("old.h5", {"run/posterior_samples": TILDE, "run/config_file/engine/tidalT": 1}),
        write_text("negative.dat", **TILDE, delta_lambda_tilde=np.linspace(-500, 500, len(TILDE))),
    ):
        assert predict(path).probabilities == pytest.approx(flat, abs=1e-3), path
    assert predict(TILDE, tidal_prior="flat").probabilities == flat


def test_constraints_on_each_star_make_the_prior_uniform_for_each():
    sampled = {"lambda_tilde": ("Uniform", 1000), "delta_lambda_tilde": ("Uniform", 5000)}
    bounds = {"lambda_1": ("Constraint", 5000), "lambda_2": ("Constraint", 5000)}
    verdict = predict(write_bilby(TILDE, sampled | bounds))
    assert verdict.probabilities == pytest.approx(predict(SOURCE).probabilities)


def test_the_priors_end_and_shape_are_the_files():
    priors = {"lambda_1": ("Uniform", 3000), "lambda_2": ("Uniform", 3000)}
    assert "uniform to 3000" in prior_of(write_bilby(SOURCE, priors))
    assert "flat" in prior_of(SOURCE.assign(lambda_1=0))
    for column in ("EOS", "eos_v1", "spectral_decomposition_gamma_0", "eos_logp1", "lambdaS"):
        assert "EOS prior" in prior_of(SOURCE.assign(**{column: 1}))
    path = write_bilby(SOURCE, priors | {"lambda_2": ("LogUniform", 3000)})
    with pytest.raises(InputError, match=r"not uniform.*tidal_prior"):
        predict(path)
    assert predict(path, eos="none").prompt_by_eos["current"] is None
    assert predict(path, tidal_prior="stars").probabilities == predict(SOURCE).probabilities


def test_the_stars_deformabilities_match_lalinferences():
    import lalinference

    rng = np.random.default_rng(0)
    for tilde, delta, ratio in rng.uniform((0, -500, 0.4), (3000, 500, 1), (20, 3)):
        expected = lalinference.LambdaTsEta2Lambdas(tilde, delta, ratio / (1 + ratio) ** 2)
        assert conversions.lambda_tildes_to_lambdas(tilde, delta, ratio) == pytest.approx(expected)
