import json
from pathlib import Path

import numpy as np
import pytest
from support import write_chirp

from gwmatter.errors import InputError
from gwmatter.supernova import waveforms
from gwmatter.supernova.axes import TIMES
from gwmatter.supernova.curves import noise_curve
from gwmatter.supernova.detectors import respond
from gwmatter.supernova.simulations import fit_ridge, read_manifest


def manifest(*entries):
    Path("manifest.json").write_text(
        json.dumps([{"label": "x", "bounce": 0.2, "units": "10 kpc"} | e for e in entries])
    )
    return read_manifest(Path("manifest.json"))


def test_realisations_are_seeded_differ_and_have_their_slope():
    signals = waveforms.plain(np.full(8, 2000.0), np.random.default_rng(0))
    assert np.array_equal(signals, waveforms.plain(np.full(8, 2000.0), np.random.default_rng(0)))
    assert np.abs(np.corrcoef(signals * 1e22) - np.eye(8)).max() < 0.6
    assert [fit_ridge(signal[None])[1] for signal in signals] == pytest.approx([2000] * 8, rel=0.06)


def test_loudness_does_not_give_the_class_away():
    powers = [
        np.mean((waveforms.plain(np.full(400, slope), np.random.default_rng(seed)) * 1e22) ** 2)
        for seed, slope in enumerate((1398, 2131))
    ]
    assert powers[0] == pytest.approx(powers[1], rel=0.08)


def test_antenna_patterns_at_a_detectors_zenith():
    import lal

    gps = 1.3e9
    ra = lal.GreenwichMeanSiderealTime(gps) + np.radians(-119.408)
    response = respond(["H1"], np.array([[ra, np.radians(46.455), 0.3]]), np.array([gps]))
    assert np.linalg.norm(response.patterns) == pytest.approx(1, abs=1e-3)
    assert response.delays[0, 0] == pytest.approx(-6367e3 / 2.998e8, abs=1e-5)


def test_units_columns_and_restarts_are_honoured():
    time, strain = np.loadtxt(write_chirp("plain.dat", 1500)).T
    np.savetxt(
        "cm.dat",
        np.column_stack([strain * 3.0857e22, 0 * time, time]),
        header="h zero t",
        delimiter=",",
    )
    np.savetxt(
        "near.dat",
        np.vstack([np.column_stack([time, 0 * time])[:9000], np.column_stack([time, 10 * strain])]),
    )
    plain, *others = manifest(
        {"path": "plain.dat"},
        {"path": "cm.dat", "units": "cm", "columns": [2, 0]},
        {"path": "near.dat", "units": "strain_1kpc"},
    )
    assert plain.slope == pytest.approx(1500, abs=20)
    assert np.abs(plain.strain).max() == pytest.approx(3e-22, rel=0.1, abs=0)
    for other in others:
        assert other.strain * 1e22 == pytest.approx(plain.strain * 1e22, abs=1e-3)


def test_waveforms_are_cut_to_one_span_and_a_given_slope_is_kept():
    long, short = manifest(
        {"path": str(write_chirp("long.dat", 1500))},
        {"path": str(write_chirp("short.dat", 1500, end=0.45)), "slope": 1234},
    )
    assert not long.strain[:, TIMES > 0.45].any()
    assert short.slope == 1234


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"units": "strain"}, "has units"),
        ({"units": "cm"}, "check its units"),
        ({"bounce": 200}, "in seconds"),
        ({"path": "gone.dat"}, "gone.dat"),
        ({"bonuce": 1}, "unknown key"),
    ],
)
def test_bad_manifests_are_refused(entry, cause):
    with pytest.raises(InputError, match=cause):
        manifest({"path": str(write_chirp("h.dat", 1500))} | entry)


@pytest.mark.parametrize(
    ("name", "bounce", "units", "slopes"),
    [
        ("multidec/gw_s15.0--LS220--GravA.dat", 0.242, "10 kpc", (1250, 1440)),
        ("multidec/gw_s15.0--SFHo--GravA.dat", 0.243, "10 kpc", (1520, 1540)),
        ("multidec/gw_s15.0--GShen--GravA.dat", 0.254, "10 kpc", (1060, 1100)),
        ("multidec/gw_s11.2--LS220--GravA.dat", 0.134, "10 kpc", (1150, 1400)),
        ("multidec/gw_s20.0--LS220--GravA.dat", 0.185, "10 kpc", (1110, 1340)),
        ("multidec/gw_s15--3D_eqtr_cor.dat", 0.2152, "10 kpc", (1520, 1640)),
        ("multidec/gw_s15--3D_pole_cor.dat", 0.2152, "10 kpc", (1520, 1640)),
        ("fornax/11_strains_z.txt", 0, "cm", (700, 3000)),
        ("fornax/9a_strains_z.txt", 0, "cm", (700, 3000)),
        ("chimera_yakunin.dat", 0.263, "10 kpc", (700, 3000)),
    ],
)
def test_real_waveforms_load_with_their_slopes(data, name, bounce, units, slopes):
    (simulation,) = manifest(
        {"path": str(data / "waveforms" / name), "bounce": bounce, "units": units}
    )
    assert 0.93 * slopes[0] <= simulation.slope <= 1.07 * slopes[1]
    assert 1e-24 < np.abs(simulation.strain).max() < 1e-20


def test_a_curve_may_be_an_asd_or_a_psd():
    for power in (1, 2):
        np.savetxt("curve.txt", [[10, 1e-22**power], [4000, 1e-22**power]])
        assert noise_curve("curve.txt", np.array([500.0])) * 1e22 == pytest.approx(1)


def test_the_o3_curve_is_near_the_measured_one(data):
    band = np.arange(200.0, 1600)
    ratio = noise_curve(str(data / "noise-curves" / "O3b_L1.txt"), band) / noise_curve("O3", band)
    assert np.median(ratio) == pytest.approx(1.2, abs=0.2)
