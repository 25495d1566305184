import json
from pathlib import Path

import numpy as np
import pytest
from scipy import signal, stats
from support import write_chirp

from gwmatter.errors import InputError
from gwmatter.supernova.physics.axes import TIMES
from gwmatter.supernova.readers.simulations import read_manifest


def manifest(*entries):
    Path("manifest.json").write_text(
        json.dumps([{"label": "x", "bounce": 0.2, "units": "10 kpc"} | e for e in entries])
    )
    return read_manifest(Path("manifest.json"))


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


def test_two_spellings_of_a_label_are_refused():
    with pytest.raises(InputError, match="'SFHo' and 'sfho'"):
        manifest({"path": "a.dat", "label": "SFHo"}, {"path": "b.dat", "label": "sfho"})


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
        ({"units": "10 kg"}, "has units"),
        ({"columns": [0, -1]}, "counts from 0"),
        ({"columns": [0, 0]}, "must pick"),
        ({"columns": ["time", "h_cross"]}, "h_plus"),
        ({"label": ["a", "b"]}, "several values"),
        ({"slope": -5}, "must be positive"),
        ({"bonuce": 1}, "unknown key"),
    ],
)
def test_bad_manifests_are_refused(entry, cause):
    with pytest.raises(InputError, match=cause):
        manifest({"path": str(write_chirp("h.dat", 1500))} | entry)


def slopes_of_the_peaks(path, bounce):
    """By another method, straight from the file: the 95% interval of Theil and Sen's line through
    the loudest frequency of each 40 ms, from 0.1 to 0.5 s after the bounce."""
    time, *strains = np.loadtxt(path).T
    even = np.arange(0.08, 0.52, 1 / 16384)
    strains = np.array([np.interp(even, time - bounce, strain) for strain in strains])
    hertz, times, power = signal.spectrogram(strains, 16384, "hann", 655, 490, 4096, "linear")
    band = (hertz > 200) & (hertz < 1600)
    line = stats.theilslopes(hertz[band][power.sum(axis=0)[band].argmax(axis=0)], times)
    return line.low_slope, line.high_slope


@pytest.mark.parametrize(
    ("name", "bounce", "units"),
    [
        ("multidec/gw_s15.0--LS220--GravA.dat", 0.242, "10 kpc"),
        ("multidec/gw_s15.0--SFHo--GravA.dat", 0.243, "10 kpc"),
        ("multidec/gw_s15.0--GShen--GravA.dat", 0.254, "10 kpc"),
        ("multidec/gw_s11.2--LS220--GravA.dat", 0.134, "10 kpc"),
        ("multidec/gw_s20.0--LS220--GravA.dat", 0.185, "10 kpc"),
        ("multidec/gw_s15--3D_eqtr_cor.dat", 0.2152, "10 kpc"),
        ("multidec/gw_s15--3D_pole_cor.dat", 0.2152, "10 kpc"),
        ("fornax/11_strains_z.txt", 0, "cm"),
        ("fornax/9a_strains_z.txt", 0, "cm"),
        ("chimera_yakunin.dat", 0.263, "10 kpc"),
    ],
)
def test_real_waveforms_load_with_their_slopes(data, name, bounce, units):
    path = data / "waveforms" / name
    (simulation,) = manifest({"path": str(path), "bounce": bounce, "units": units})
    low, high = slopes_of_the_peaks(path, bounce)
    assert low < simulation.slope < high < 1.6 * low
    assert 1e-24 < np.abs(simulation.strain).max() < 1e-20


@pytest.mark.parametrize(
    ("text", "kpc"),
    [
        ("- {path: h.dat, label: a, bounce: 0.2, units: 10KPC}", 10),
        ("one:\n  path: h.dat\n  label: a\n  bounce: 0.2\n  units: strain at 5000 pc", 5),
        ('[\n\t{"path": "h.dat", "label": "a", "bounce": 2e-1, "units": "0.02 Mpc"}]', 20),
        ("path;label;bounce;units\nh.dat;a;0.2;strain@2.5_kpc", 2.5),
    ],
)
def test_a_manifest_is_told_by_its_content_and_takes_any_length(text, kpc):
    write_chirp("h.dat", 1500, scale=3e-21 / kpc)
    Path("list").write_text(text)
    (simulation,) = read_manifest(Path("list"))
    assert np.abs(simulation.strain).max() == pytest.approx(3e-22, rel=0.1, abs=0)


@pytest.mark.parametrize("text", ["", "- {path: h.dat, label: [", '{"path": 1', "a: 1\nb: 2"])
def test_a_damaged_manifest_is_named(text):
    Path("list.yaml").write_text(text)
    with pytest.raises(InputError, match=r"^list\.yaml: "):
        read_manifest(Path("list.yaml"))
