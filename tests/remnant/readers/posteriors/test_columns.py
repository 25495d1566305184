"""Columns that are not understood, and tables that are no posterior."""

import numpy as np
import pandas as pd
import pytest
from support import json_lines, posterior, refusal

from gwmatter.errors import InputError
from gwmatter.remnant import predict

SOURCE = posterior(300)
MASSES = SOURCE[["mass_1_source", "mass_2_source"]]
# What each producer writes beside the masses, for a run with neither tides nor spins.
OTHER_COLUMNS = {
    "PESummary": """log_likelihood log_prior ra dec psi iota cos_iota theta_jn cos_theta_jn beta
        phase psi_J phi_1 phi_12 phi_jl viewing_angle comoving_distance final_spin peak_luminosity
        final_spin_non_evolved final_mass_source radiated_energy H1_time L1_time H1_L1_time_delay
        L1_optimal_snr L1_matched_filter_snr_angle L1_spcal_amp_0 network_33_multipole_snr chi_p
        network_precessing_snr chi_p_2spin chi_p_infinity_only_prec_avg reference_frequency""",
    "bilby": """recalib_L1_amplitude_3 recalib_H1_frequency_0 time_jitter azimuth zenith spin_1x
        spin_2y chi_1_in_plane L1_log_likelihood waveform_approximant minimum_frequency
        catch_waveform_errors pn_spin_order pn_tidal_order pn_amplitude_order""",
    "LALInference": """logl logprior logpost deltalogl deltalogll1 logll1 nifo flow f_ref cycle
        lal_amporder lal_pnorder lal_approximant spino tideo l1_end_time l1h1_delay l1_cplx_snr_amp
        l1_spcal_phase_2 cosalpha t0 azimuth temperature chain time_maxl samplerate segmentlength
        af af_nonevol l_peak e_rad dchi0 dchi5l""",
    "PyCBC": """loglikelihood logjacobian logprior loglr H1_cplx_loglr L1_optimal_snrsq coa_phase
        tc delta_tc polarization inclination maxl_phase calib_kappa_c comoving_volume""",
    "RIFT": "a1x a1y a2x a2y indx Npts tref phiorb incl lnL p ps neff psiJ eccentricity meanPerAno",
    "cogwheel": "lnq d_hat phi_ref_hat phinet_hat lnl lnl_marginalized h_h n_effective f_ref s1x_n",
    "dingo": "log_prob delta_log_prob_target chirp_mass_proxy delta_chirp_mass L1_time_proxy",
}


@pytest.mark.parametrize(
    ("quantity", "names"),
    [
        (
            "deformability",
            "Lambda_A tidal_1 LambdaTilde_eos lam1 Λ1 kappa2T k2_1 deformability sdgamma0",
        ),
        ("spin", "chiA spin_primary spin_pz xi Seff tilt1_deg effectivespin χ1"),
        ("weight", "w importance_weight logWeightNS wt sample_weight"),
    ],
)
def test_a_column_that_might_matter_is_never_dropped_in_silence(quantity, names):
    for name in names.split():
        with pytest.raises(InputError, match=f"may hold a {quantity}.*'NAME': '{name}'"):
            predict(MASSES.assign(**{name: 0.1}))


@pytest.mark.parametrize("name", ["distance (Gpc)", "D_lum", "chirp_distance", "z_cosmo", "DL_Mpc"])
def test_a_column_that_might_be_the_missing_distance_is_named(name):
    table = MASSES.set_axis(["m1", "m2"], axis=1).assign(**{name: 40})
    for frame in (None, "detector"):
        with pytest.raises(InputError) as refused:
            predict(table, frame=frame)
        assert f"'NAME': '{name}'" in str(refused.value)


def test_a_column_cannot_matter_once_its_quantity_is_known():
    table = SOURCE.assign(weight=1, kappa=1, chi_eff_infinity=1, prior_weight=1, dist_Gpc=1)
    assert predict(table).probabilities == pytest.approx(predict(SOURCE).probabilities)
    stated = {"lambda_tilde": 400, "chi_eff": 0}
    odd = MASSES.assign(tide=1, spin=1)
    assert predict(odd, **stated).probabilities == predict(MASSES, **stated).probabilities


def test_the_producers_other_columns_are_no_cause_for_refusal():
    names = dict.fromkeys(" ".join(OTHER_COLUMNS.values()).split(), 0.5)
    pd.DataFrame(dict(MASSES) | names).to_csv("wide.csv")
    assert predict("wide.csv").probabilities == pytest.approx(predict(MASSES).probabilities)


def test_the_user_names_and_ignores_columns():
    odd = SOURCE.set_axis(["heavy", "light", "Tide A", "Tide B", "xi"], axis=1)
    odd = odd.assign(w=1, weights=np.arange(len(odd)), lambda_tilde=5)
    odd.to_csv("odd.csv")
    odd.to_json("odd.json")
    columns = dict(zip(SOURCE, odd, strict=False))
    expected = predict(SOURCE).inputs
    assert predict(odd, columns=columns | {"ignore": ["w", "weights"]}).inputs == expected
    pairs = [*columns.items(), ("ignore", "w"), ("ignore", "weights")]
    options = [f"--column={name}={theirs}" for name, theirs in pairs]
    rows = json_lines("remnant", "odd.csv", "odd.json", *options, "--tidal-prior", "flat")
    for row in rows:
        assert row["inputs"] == pytest.approx(expected) and "flat" in " ".join(row["assumptions"])
    assert len(rows) == 2
    assert "NAME=THEIRS" in refusal("remnant", "odd.csv", "--column", "xi")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"lambda_1": "absent"}}, "no column called absent"),
        ({"columns": {"colour": "chi_eff"}}, "does not know colour"),
        ({"columns": {"lambda_1": ["lambda_1", "lambda_2"]}}, "repeats"),
        ({"tidal_prior": "uniform"}, "stars, flat or eos"),
        ({"tidal_prior": "stars", "lambda_tilde": 300}, "drop it"),
    ],
)
def test_mistaken_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        predict(SOURCE, **options)


@pytest.mark.parametrize("spins", [{"a_1": 0.3, "a_2": 0.3}, {"spin_1z": 0.3}])
def test_large_spins_that_give_no_chi_eff_are_refused(spins):
    with pytest.raises(InputError, match="chi_eff"):
        predict(MASSES.assign(**spins))


def test_an_empty_column_is_not_passed_over_in_silence():
    assert "chi_eff has no values" in predict(SOURCE.assign(chi_eff=np.nan)).assumptions[0]
    with pytest.raises(InputError, match="weights are all missing"):
        predict(SOURCE.assign(weights=np.nan))


def test_a_deformability_rounded_below_zero_is_zero():
    rounded, exact = (SOURCE.assign(lambda_1=[x, *SOURCE["lambda_1"][1:]]) for x in (-2e-14, 0))
    assert predict(rounded).probabilities == predict(exact).probabilities
    with pytest.raises(InputError, match="lambda_1 is -5 in sample 1"):
        predict(SOURCE.assign(lambda_1=[-5, *SOURCE["lambda_1"][1:]]))


def test_a_stated_zero_is_a_deformability_and_a_column_of_zeros_is_none():
    assert predict(SOURCE, lambda_tilde=0).inputs["lambda_tilde"] == 0
    assert predict(SOURCE.assign(lambda_tilde=0)).inputs == predict(SOURCE).inputs


def test_a_list_of_binaries_is_no_posterior():
    rng = np.random.default_rng(0)
    galactic = pd.DataFrame(rng.normal(1.33, 0.09, (200, 2)), columns=MASSES.columns)
    for table in (
        galactic,
        galactic.assign(luminosity_distance=rng.uniform(50, 300, 200)),
        pd.DataFrame([[1.46, 1.27], [1.75, 1.56]], columns=MASSES.columns),
        MASSES.assign(geocent_time=1.3e9 + 9e4 * np.arange(len(MASSES))),
    ):
        with pytest.raises(InputError, match="list of different binaries"):
            predict(table)


def test_a_distant_binary_is_broad_only_in_the_source_frame():
    redshift = np.linspace(0.6, 1.4, len(MASSES))
    distant = MASSES.mul(2 / (1 + redshift), axis=0)
    assert predict(distant.assign(redshift=redshift)).samples == len(MASSES)
    assert predict(distant.assign(mass_1=2.9, mass_2=2.6)).samples == len(MASSES)
    with pytest.raises(InputError, match="need their distance"):
        predict(distant)
