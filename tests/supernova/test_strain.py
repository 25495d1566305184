import json
import os
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from gwpy.timeseries import TimeSeries, TimeSeriesDict
from support import GPS, write_gwosc

from gwmatter.errors import InputError
from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.noise import load_noise
from gwmatter.supernova.open_data import WEEKS
from gwmatter.supernova.strain import read_strain
from gwmatter.supernova.whitening import whiten


def assert_whitens_like_gwpy(series):
    """Compared in the band that gwmatter keeps."""
    ours = TimeSeries(
        whiten(series.value)[0].astype(float), t0=series.t0.value + 1, sample_rate=4096
    )
    theirs = series.whiten(1, 0.5, method="median").crop(*ours.span)
    ours, theirs = (np.fft.rfft(each.value)[30 * 80 : 30 * 1500] for each in (ours, theirs))
    assert np.std(ours - theirs) < 0.02 * np.std(theirs)


def test_whitening_agrees_with_gwpy():
    white = np.random.default_rng(0).standard_normal(32 * 4096)
    assert_whitens_like_gwpy(
        TimeSeries(1e-22 * (white + np.convolve(white, np.hanning(40), "same")), sample_rate=4096)
    )


def test_whitening_agrees_with_gwpy_on_real_strain(data):
    assert_whitens_like_gwpy(
        TimeSeries.read(
            data / "strain" / "H-H1_GWOSC_4KHZ_R1-1264316101-32.hdf5", format="hdf5.gwosc"
        )
    )


def test_the_detector_comes_from_the_metadata_or_else_the_name():
    samples = np.random.default_rng(0).standard_normal(8192)
    TimeSeries(samples, t0=GPS, sample_rate=4096, name="L1:STRAIN", channel="L1:STRAIN").write(
        "H1.gwf"
    )
    TimeSeries(samples, t0=GPS, sample_rate=4096, name="Strain").write("night_V1.hdf5")
    TimeSeries(samples, t0=GPS, sample_rate=4096, name="Strain").write("night.hdf5")
    for name, detector in (("H1.gwf", "L1"), ("night_V1.hdf5", "V1")):
        strain = read_strain(Path(name))
        assert (strain.detector, strain.start) == (detector, GPS) and np.array_equal(
            strain.data, samples
        )
    with pytest.raises(InputError, match="which detector"):
        read_strain(Path("night.hdf5"))


def test_a_frames_flags_are_read():
    channels = {
        "H1:GWOSC-4KHZ_R1_STRAIN": (np.ones(3 * 4096), 4096),
        "H1:GWOSC-4KHZ_R1_DQMASK": (np.array([127, 19, 0], "u4"), 1),
    }
    frame = {
        name: TimeSeries(values, t0=GPS, sample_rate=rate, name=name, channel=name)
        for name, (values, rate) in channels.items()
    }
    TimeSeriesDict(frame).write("frame.gwf")
    strain = read_strain(Path("frame.gwf"))
    assert (strain.missing, strain.flagged) == ({GPS + 2}, {GPS + 1, GPS + 2})


def test_gaps_and_flagged_seconds_are_left_out_and_blocks_share_no_noise():
    write_gwosc(
        "H1",
        64,
        flags={20: 0, 40: 3},
        edit=lambda samples: samples[20 * 4096 : 21 * 4096].fill(np.nan),
    )
    write_gwosc("L1", 64)
    noise = load_noise("strain", ["H1", "L1"])
    shares = [
        [piece.start - GPS for pieces in noise.share(k, 3).stretches for piece in pieces]
        for k in range(3)
    ]
    seconds = [start + k for share in shares for start in share for k in (0, 1)]
    assert len(seconds) == len(set(seconds)) > 50
    assert not {0, 19, 20, 21, 40, 63} & set(seconds)
    assert noise.draw(20, np.random.default_rng(0))[0].std() == pytest.approx(
        (1600 / 2048) ** 0.5, rel=0.04
    )


def test_real_flags_are_read(data):
    strain = read_strain(data / "strain" / "L-L1_GWOSC_4KHZ_R1-1264316101-32.hdf5")
    assert {second - GPS for second in strain.flagged} == {*range(15, 23), 25}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"edit": lambda samples: samples[9000:9001].fill(np.nan)}, "NaNs"),
        ({"seconds": 4}, "too short"),
        ({"rate": 2048}, "2048 Hz"),
        ({"detector": "V1"}, "no L1 strain"),
    ],
)
def test_unusable_strain_is_refused(settings, cause):
    write_gwosc("H1")
    write_gwosc(**{"detector": "L1"} | settings)
    with pytest.raises(InputError, match=cause):
        Supernovae(events=50, noise="strain").load()


def test_a_week_downloads_once_and_says_when_it_cannot(monkeypatch):
    start, asked = WEEKS["TW1"][0] + 1000, []
    files = {detector: write_gwosc(detector, 64, start=start) for detector in ("H1", "L1")}

    class OpenData(SimpleHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if "/api/" not in self.path:
                return super().do_GET()
            (detector,) = parse_qs(urlsplit(self.path).query).get("detector", ["H1"])
            result = {
                "start": start,
                "stop": start + 64,
                "hdf5_url": f"{os.environ['GWMATTER_GWOSC_URL']}/{files[detector]}",
            }
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(
                json.dumps({"num_pages": 1, "next": None, "results": [result]}).encode()
            )

    with HTTPServer(("127.0.0.1", 0), OpenData) as server:
        monkeypatch.setenv("GWMATTER_GWOSC_URL", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert "real noise (TW1)" in Supernovae(events=50, noise="TW1").load().description
        server.shutdown()
    assert sum(path.endswith(".hdf5") for path in asked) == 2
    assert len(Supernovae(events=60, noise="TW1").load()) == 60
    with pytest.raises(InputError, match="cannot be reached"):
        Supernovae(events=50, noise="TW2").load()
