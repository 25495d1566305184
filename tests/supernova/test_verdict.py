import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from gwpy.timeseries import TimeSeries
from support import GPS, gwmatter, write_gwosc

from gwmatter.errors import InputError
from gwmatter.supernova import predict
from gwmatter.supernova.injection import inject
from gwmatter.supernova.plots import verdict_figure
from gwmatter.supernova.search.strain import to_gps

BOUNCE = GPS + 16.3


def pair(data, start):
    return sorted((data / "strain").glob(f"*-{start}-32.hdf5"))


def added(original, injected):
    with h5py.File(original) as before, h5py.File(injected) as after:
        return after["strain/Strain"][:] - before["strain/Strain"][:]


def test_utc_is_converted_to_gps():
    # GW170817's time, in both forms, from its discovery paper.
    assert (
        to_gps("2017-08-17T12:41:04.43Z")
        == to_gps("2017-08-17 14:41:04.43+02:00")
        == pytest.approx(1187008882.43, abs=1e-6)
    )


@pytest.mark.parametrize("rate", [4096, 16384])
def test_an_injection_has_the_snr_that_was_asked_for(rate):
    files = [write_gwosc(detector, 64, rate) for detector in ("H1", "L1")]
    made = inject(files, bounce=BOUNCE, eos="SFHo", snr=40, out="out")
    # In white noise, the squared SNR is twice the integral of the squared strain over the PSD.
    energy = sum(
        (added(*both) ** 2).sum() / rate for both in zip(files, made["files"], strict=True)
    )
    assert np.sqrt(2 * energy) / 5e-24 == pytest.approx(40, rel=0.02)


def test_an_injections_snr_in_real_strain_matches_gwpys_spectrum(data):
    files, squared = pair(data, GPS), 0
    made = inject(files, bounce=GPS + 7, slope=1500, snr=30, out="out")
    for original, injected in zip(files, made["files"], strict=True):
        psd = (
            TimeSeries.read(original, format="hdf5.gwosc")
            .psd(1, 0.5, method="welch")
            .crop(20, 1620)
        )
        spectrum = np.fft.rfft(added(original, injected)[27 * 1024 : 31 * 1024]) / 4096
        squared += np.sum(np.abs(spectrum[20 : 20 + len(psd)]) ** 2 / psd.value)
    assert np.sqrt(4 * squared) == pytest.approx(30, rel=0.02)


def test_inject_never_overwrites():
    path = write_gwosc("H1")
    before = path.read_bytes()
    with pytest.raises(InputError, match="never overwritten"):
        inject([path], bounce=BOUNCE, eos="DD2", snr=20, out="strain/../strain")
    assert path.read_bytes() == before


@pytest.mark.parametrize("detectors", [["H1"], ["H1", "L1"], ["H1", "L1", "V1"]])
def test_a_signal_is_recovered_with_any_network_and_a_late_or_early_bounce(detectors):
    made = inject(
        noise="O3", detectors=detectors, bounce=BOUNCE, eos="FSUGold", snr=50, seed=1, out="out"
    )
    for error, sky in ((0.02, {}), (-0.02, {"ra": made["ra"], "dec": made["dec"]})):
        verdict = predict(made["files"], BOUNCE + error, **sky)
        assert verdict.detected and verdict.snr == pytest.approx(50, rel=0.1)
        assert verdict.slope["low"] < verdict.slope["median"] == pytest.approx(1665, rel=0.04)
        assert (
            verdict.probabilities_same_star["FSUGold"] > 0.7 > max(verdict.probabilities.values())
        )


def test_the_interval_widens_as_the_signal_fades():
    def width(snr):
        slope = predict(
            inject(noise="O3", bounce=BOUNCE, slope=1800, snr=snr, out=f"out{snr}")["files"], BOUNCE
        ).slope
        return slope["high"] - slope["low"]

    assert width(14) > 1.5 * width(100)


def test_files_series_and_pieces_of_files_agree():
    files = inject(noise="O4", bounce=BOUNCE, eos="DD2", snr=30, out="out")["files"]
    series, expected = [TimeSeries.read(path) for path in files], predict(files, BOUNCE)
    pieces = [series[0].crop(end=BOUNCE), series[0].crop(start=BOUNCE), series[1]]
    for strain in (series, pieces, {"H1": series[0], "L1": series[1]}):
        assert predict(strain, BOUNCE).slope == expected.slope


def test_noise_and_a_loud_glitch_get_no_slope():
    def glitch(samples):
        samples[20 * 4096 : 20 * 4096 + 12] += 3e-20

    path = write_gwosc("H1", edit=glitch)
    verdicts = [predict(path, GPS + time) for time in (5, 9, 19.6, 19.7, 19.8)]
    assert not any(verdict.detected for verdict in verdicts)
    assert {
        verdicts[0].to_dict()[key]
        for key in ("slope", "probabilities", "probabilities_same_star", "fits_no_eos")
    } == {None}


@pytest.mark.parametrize(("time", "struck"), [(0.3, 1), (0.3, 2), (0, 1)])
def test_a_loud_glitch_is_cut_out_and_the_ridge_is_found(time, struck):
    files = inject(noise="O3", bounce=BOUNCE, eos="DD2", snr=40, out="out")["files"]
    strain = [TimeSeries.read(path) for path in files]
    for series in strain[:struck]:
        series.value[round((BOUNCE + time - series.t0.value) * 4096)] += 1e-18
    verdict = predict(strain, BOUNCE)
    assert verdict.slope["median"] == pytest.approx(1398, rel=0.1) and verdict.snr < 44
    assert f"H1 has a short transient at {time:+.2f} s" in " ".join(verdict.assumptions)


@pytest.mark.parametrize("snr", [15, 40, 1000])
def test_the_true_position_keeps_a_signal_in_the_polarisation_that_is_barely_felt(snr):
    sky, bounce = {"ra": 266.4, "dec": -29}, 1264316117
    made = inject(noise="O3", eos="SFHo", snr=snr, seed=3, bounce=bounce, out="out", **sky)
    for verdict in (predict(made["files"], bounce), predict(made["files"], bounce, **sky)):
        assert verdict.detected and verdict.snr == pytest.approx(snr, rel=0.2)
        assert verdict.slope["median"] == pytest.approx(2131, rel=0.1)


def test_the_text_hides_the_same_star_column_and_gives_the_floor_as_a_limit():
    files = inject(noise="O3", bounce=BOUNCE, eos="SFHo", snr=40, out="out")["files"]
    command = ["supernova", *files, "--bounce", BOUNCE]
    text = gwmatter(*command).stdout
    assert "probability at most 0.0001" in text and "star like" not in text and ">99%" not in text
    assert "star like" in gwmatter(*command, "--same-star").stdout
    assert "at most 0.0001" in verdict_figure(predict(files, BOUNCE)).axes[0].get_title()
    assert "at most" not in verdict_figure(predict(files, BOUNCE - 8)).axes[0].get_title()


@pytest.mark.parametrize(
    ("start", "time"),
    [
        (1126259446, 1126259462.42),
        (1135136334, 1135136350.65),
        (1180922479, 1180922494.49),
        (1186741846, 1186741861.53),
        (1186741846, 1186741855.77),
        (GPS, 1264316116.42),
    ],
)
def test_black_holes_and_the_real_glitch_are_no_supernovae(data, start, time):
    assert not any(predict(pair(data, start), time - lead).detected for lead in (0, 0.15, 0.3))


def test_a_real_simulation_in_real_strain(data):
    entry = {
        "path": str(data / "waveforms/multidec/gw_s15.0--SFHo--GravA.dat"),
        "label": "SFHo",
        "bounce": 0.243,
        "units": "10 kpc",
    }
    Path("m.json").write_text(json.dumps([entry]))
    verdict = predict(
        inject(pair(data, GPS), bounce=GPS + 7, waveform="m.json:SFHo", snr=100, out="out")[
            "files"
        ],
        GPS + 7,
    )
    assert 0.9 * 1520 < verdict.slope["median"] < 1.1 * 1540
    assert max(verdict.probabilities.values()) < 0.5 and verdict.probabilities["SFHo"] >= 0.12
    # The file is padded with zeros from 0.79 s.
    assert verdict.ridge["time"][-1] == pytest.approx(0.79, abs=0.06)
    time, radius, mass = np.loadtxt(
        data / "waveforms/truth/s15.0--SFHo--GravA_mass_r.csv", delimiter=",", skiprows=1
    ).T
    times, low, median, high = map(np.array, verdict.mass_over_radius_squared.values())
    truth = np.interp(times, time - 0.243, mass / radius**2)
    assert np.mean(np.abs(median / truth - 1)) < 0.12 and ((low < truth) & (truth < high)).all()


@pytest.mark.parametrize(
    ("settings", "bounce", "cause"),
    [
        ({"edit": lambda samples: samples[16 * 4096 : 17 * 4096].fill(np.nan)}, BOUNCE, "NaNs"),
        ({"edit": lambda samples: samples.fill(0)}, BOUNCE, "constant"),
        ({"seconds": 8}, GPS + 4, "too short"),
        ({"rate": 1024}, BOUNCE, "1024 Hz"),
        ({}, GPS + 500, "does not cover"),
        ({}, "last night", "neither a GPS time nor UTC"),
    ],
)
def test_unusable_input_is_refused(settings, bounce, cause):
    with pytest.raises(InputError, match=cause):
        predict(write_gwosc("H1", **settings), bounce)
