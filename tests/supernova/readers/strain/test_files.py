import gzip
import re
import zipfile
from pathlib import Path

import h5py
import lal
import lalframe
import numpy as np
import pytest
from gwpy.timeseries import TimeSeries, TimeSeriesDict
from support import GPS, json_lines, refusal, write_gwosc

from gwmatter.errors import InputError
from gwmatter.supernova import predict
from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.injection import inject
from gwmatter.supernova.readers.strain.files import read_source

BOUNCE = GPS + 8


def noise(seed=0, seconds=16):
    return np.random.default_rng(seed).standard_normal(seconds * 4096) * 2e-22


def write_channels(path, channels, seconds=16):
    series = TimeSeriesDict()
    for name, values in channels.items():
        rate = len(values) / seconds
        series[name] = TimeSeries(values, t0=GPS, sample_rate=rate, name=name, channel=name)
    series.write(path)
    return Path(path)


def gwosc_text(samples, detector="H1"):
    return (
        f"# Gravitational wave strain for GW200129_R1 for {detector} (see http://losc.ligo.org)\n"
        f"# This file has 4096 samples per second\n# starting GPS {GPS} duration 16\n"
        + "\n".join(map(repr, samples.tolist()))
    )


def detectors_used(verdict):
    (line,) = (line for line in verdict.assumptions if "is measured on" in line)
    return ", ".join(re.findall(r"s of (\w+)", line))


def is_flagged(verdict):
    return any("hardware injection" in line for line in verdict.assumptions)


def test_every_format_gives_the_same_verdict_whatever_its_name():
    samples = noise()
    expected = predict(TimeSeries(samples, t0=GPS, sample_rate=4096, name="H1"), BOUNCE)
    Path("text.dat").write_text(gwosc_text(samples))
    Path("text.txt.gz").write_bytes(gzip.compress(gwosc_text(samples).encode(), 1))
    write_channels("a.gwf", {"H1:GDS-CALIB_STRAIN": samples}).rename("frame [1].hdf5")
    with zipfile.ZipFile("gwpy.zip", "w") as archive:
        archive.write(write_channels("a.hdf5", {"H1:STRAIN": samples}))
    TimeSeries(samples, t0=GPS, sample_rate=4096).write("H1.csv")
    with h5py.File("H1_pycbc", "w") as file:
        file.create_dataset("data", data=samples).attrs.update(start_time=GPS, delta_t=1 / 4096)
    for name in [
        "text.dat",
        "text.txt.gz",
        "frame [1].hdf5",
        "gwpy.zip",
        "H1.csv",
        "H1_pycbc",
    ]:
        assert np.array_equal(predict(name, BOUNCE).map, expected.map), name


def test_one_file_may_hold_several_detectors():
    both = write_channels(
        "both.hdf5", {"H1:STRAIN": noise(), "L1:STRAIN": noise(1), "wind": np.ones(16)}
    )
    assert detectors_used(predict(both, BOUNCE)) == "H1, L1"
    assert detectors_used(predict(both, BOUNCE, channels="L1:STRAIN")) == "L1"
    (copy,) = inject([both], bounce=BOUNCE, eos="SFHo", snr=40, out="out")["files"]
    assert all((s.data != noise(k)).any() for k, s in enumerate(read_source(Path(copy))))
    assert predict("out", BOUNCE).detected


def test_channel_settles_which_strain_is_meant():
    for detector in ("H1", "L1"):
        names = (f"{detector}:GDS-CALIB_STRAIN_AR", f"{detector}:GDS-CALIB_STRAIN_CLEAN_AR")
        write_channels(f"{detector}.gwf", {names[0]: noise(), names[1]: noise(ord(detector[0]))})
    files = ["H1.gwf", "L1.gwf"]
    with pytest.raises(InputError, match=r"STRAIN_AR, H1:GDS-CALIB_STRAIN_CLEAN_AR.*channels"):
        predict(files, BOUNCE)
    with pytest.raises(InputError, match="has no channel H1:TYPO, but has H1:GDS"):
        predict(files, BOUNCE, channels=["H1:TYPO"])
    with pytest.raises(InputError, match="V1:Hrec is in none"):
        predict(files, BOUNCE, channels=["GDS-CALIB_STRAIN_AR", "V1:Hrec"])
    options = ["--bounce", BOUNCE]
    for detector in ("H1", "L1"):
        options += ["--channel", f"{detector}:GDS-CALIB_STRAIN_CLEAN_AR"]
    assert not json_lines("supernova", *files, *options)[0]["detected"]
    json_lines("inject", *files, *options, "--eos", "DD2", "--snr", 20, "--out", "out")
    assert np.array_equal(TimeSeries.read("out/L1.hdf5").value[:4096], noise(ord("L"))[:4096])


@pytest.mark.parametrize(
    ("strain", "mask", "rate", "good", "bad"),
    [
        ("H1:LOSC-STRAIN", "H1:LOSC-INJMASK", 1, 31, 29),
        ("H1:LOSC-STRAIN", "H1:LOSC-DQMASK", 1, 127, 31),
        ("L1:GWOSC-16KHZ_R1_STRAIN", "L1:GWOSC-16KHZ_R1_INJMASK", 1, 23, 21),
        ("V1:Hrec_hoft_16384Hz", "V1:DQ_ANALYSIS_STATE_VECTOR", 1, 4095, 4095 - 128),
        ("H1:GDS-CALIB_STRAIN", "H1:GDS-CALIB_STATE_VECTOR", 16, 511, 511 - 128),
    ],
)
def test_masks_are_read_under_each_name(strain, mask, rate, good, bad):
    values = np.full(16 * rate, good, "i4")
    values[9 * rate - 1] = bad
    for name in ("a.gwf", "a.hdf5"):
        path = write_channels(name, {strain: noise(), mask: values})
        assert is_flagged(predict(path, BOUNCE)) and not is_flagged(predict(path, BOUNCE - 3))
    inject(["a.gwf"], bounce=BOUNCE, eos="DD2", snr=5, out="out")
    assert read_source(Path("out/a.hdf5"))[0].flagged == {BOUNCE}


def test_a_file_of_many_frames_is_joined_across_its_gap():
    samples = noise(seconds=4).reshape(4, -1)
    file = lalframe.FrameUFrFileOpen("many.gwf", "w")
    for second in (0, 1, 3):
        frame = lalframe.FrameNew(GPS + second, 1, "LIGO", 0, second, 0)
        series = lal.CreateREAL8TimeSeries("H1:STRAIN", GPS + second, 0, 1 / 4096, "", 4096)
        series.data.data = samples[second]
        lalframe.FrameAddREAL8TimeSeriesProcData(frame, series)
        lalframe.FrameUFrameHWrite(file, frame)
    del file
    samples[2] = np.nan
    (strain,) = read_source(Path("many.gwf"), (GPS + 1, GPS + 9))
    assert strain.start == GPS + 1
    assert np.array_equal(strain.data, samples[1:].ravel(), equal_nan=True)


def test_a_folder_of_noise_takes_the_same_formats():
    Path("noise").mkdir()
    Path("noise/README.txt").write_text("From GWOSC.\n")
    for seed, detector in enumerate(("H1", "L1")):
        Path(f"noise/{seed}.txt").write_text(gwosc_text(noise(seed), detector))
    write_channels("both.hdf5", {"H1:STRAIN": noise(), "L1:STRAIN": noise(1)}).rename("both")
    folder, file = (Supernovae(events=50, noise=name).load() for name in ("noise", "both"))
    assert "real noise" in folder.description and np.array_equal(folder.inputs, file.inputs)


def test_what_is_not_strain_is_refused():
    whitened = TimeSeries(noise() / 2e-22, t0=GPS, sample_rate=4096, name="H1")
    with pytest.raises(InputError, match="whitened"):
        predict(whitened, BOUNCE)
    with pytest.raises(InputError, match=r"int64 values .* not strain"):
        predict(write_channels("a.gwf", {"H1:ODC": np.arange(16 * 4096) % 7}), BOUNCE)
    whitened.asd(1).write("H1_asd.hdf5")
    with pytest.raises(InputError, match="holds no strain"):
        predict("H1_asd.hdf5", BOUNCE)
    with pytest.raises(InputError, match="a file or a gwpy TimeSeries"):
        predict(noise(), BOUNCE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"<html>Busy</html>", "web page"),
        (b"1e-22\n2e-22\n", "without GWOSC's header"),
        (gwosc_text(noise()[1:]).encode(), "65535 samples where its header says 65536"),
        (gwosc_text(np.zeros(2)).replace("duration 16", "duration 9999999").encode(), "too long"),
        (b"1264316101 1e-22\n1264316101.001 1e-22\n1264316101.009 0\n", "not evenly spaced"),
    ],
    ids=range(6),
)
def test_unusable_files_are_refused_for_their_cause(content, cause):
    Path("H1.hdf5").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        predict("H1.hdf5", BOUNCE)


def test_a_declared_size_is_refused_unread():
    with h5py.File(path := write_gwosc("H1", 1), "r+") as file:
        del file["strain/Strain"]
        samples = file.create_dataset("strain/Strain", (10**9,), "f8", chunks=True)
        samples.attrs.update(Xstart=GPS, Xspacing=1 / 4096)
    with pytest.raises(InputError, match="too long"):
        predict(path, BOUNCE)


@pytest.mark.parametrize("name", ["cut.gwf", "cut.hdf5"])
def test_a_truncated_file_gets_one_line(name):
    path = write_channels(name, {"H1:STRAIN": noise()})
    path.write_bytes(path.read_bytes()[:200_000])
    assert "file is whole" in refusal("supernova", path, "--bounce", BOUNCE)


def test_real_frames_agree_with_gwpy(data):
    for path in (data / "more-strain").glob("*.gwf"):
        (strain,) = read_source(path)
        series = TimeSeries.read(path, strain.channel)
        assert strain.start == series.t0.value and np.array_equal(strain.data, series.value)
