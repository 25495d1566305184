"""Gates and filled gaps, in noise with LIGO's seismic wall and lines, and in real strain."""

import re
from dataclasses import replace

import h5py
import numpy as np
import pytest
from gwpy.segments import Segment, SegmentList
from gwpy.timeseries import TimeSeries
from support import GPS, write_gwosc

from gwmatter.errors import InputError
from gwmatter.supernova import predict
from gwmatter.supernova.generation.noise import load_noise
from gwmatter.supernova.injection import inject

BOUNCE = GPS + 16


def coloured(detector="H1", rate=4096, seconds=24, seed=0):
    """Shot noise of 5e-24, seismic noise 10,000 times as loud at 10 Hz, and narrow lines."""
    rng = np.random.default_rng([seed, ord(detector[0])])
    frequencies = np.fft.rfftfreq(seconds * rate, 1 / rate)
    asd = 1 + 1e4 * (10 / np.maximum(frequencies, 10)) ** 7
    for line, height in ((36, 300), (60, 100), (502, 3000), (507, 2000), (1009, 1000)):
        asd += height * np.exp(-(((frequencies - line) / 0.05) ** 2))
    white = np.fft.rfft(rng.standard_normal(seconds * rate))
    samples = np.fft.irfft(white * asd) * 5e-24 * np.sqrt(rate / 2)
    return TimeSeries(samples, t0=GPS, sample_rate=rate, name=f"{detector}:STRAIN")


def gated(series, middle, length, taper=0.0, shape=lambda z: np.sin(np.pi * z / 2) ** 2, fill=0):
    """By default PyCBC's gate: zeros, and a Tukey taper outside them."""
    beyond = np.abs(series.times.value - middle) - length / 2
    window = shape(np.clip(beyond / max(taper, 1e-9), 0, 1))
    return series * window + fill * (1 - window)


def planck(z):
    return 0.5 + 0.5 * np.tanh((1 / (1 - z + 1e-9) - 1 / (z + 1e-9)) / 2)


def filtered(series):
    passed = series.highpass(15)
    return passed.resample(4096) if series.sample_rate.value > 4096 else passed


def by_gwpy(series, middle, length):
    dead = SegmentList([Segment(middle - length / 2, middle + length / 2)])
    return series.mask(deadtime=dead, const=0, tpad=0.25)


def with_signal(*series, snr=30):
    for each in series:
        each.write(f"{each.name[:2]}.hdf5")
    paths = [f"{each.name[:2]}.hdf5" for each in series]
    files = inject(paths, bounce=BOUNCE, slope=1800, snr=snr, out="out")["files"]
    return [TimeSeries.read(path) for path in files]


def said(verdict):
    return " ".join(verdict.assumptions)


GATES = {
    "abrupt": lambda s, t: gated(s, t, 0.125),
    "short": lambda s, t: gated(s, t, 0.03),
    "Tukey": lambda s, t: gated(s, t, 0.06, 0.03),
    "long": lambda s, t: gated(s, t + 0.9, 0.5, 0.5),
    "Planck": lambda s, t: gated(s, t, 0.03, 0.05, planck),
    "linear": lambda s, t: gated(s, t, 0.03, 0.03, lambda z: z),
    "touching": lambda s, t: gated(s, t, 0, 0.015),
    "constant": lambda s, t: gated(s, t, 0.125, fill=3e-19),
    "filtered": lambda s, t: filtered(gated(s, t, 0.06)),
    "gwpy": lambda s, t: by_gwpy(s, t - 0.6, 0.25),
    "several": lambda s, t: gated(gated(gated(s, t, 0.06), t + 0.35, 0.06), t - 0.5, 0.25, 0.1),
}


@pytest.mark.parametrize("kind", GATES)
def test_a_gate_in_noise_is_no_ridge(kind):
    noise = coloured(rate=16384 if kind in ("filtered", "short") else 4096)
    verdict = predict(GATES[kind](noise, BOUNCE + 0.3), BOUNCE)
    assert not verdict.detected and re.search("inpainted|cut out", said(verdict))
    # The loudest of 8,288 exponential pixels passes 17 once in 3,000 maps.
    assert verdict.map.max() < 17


def test_gates_in_real_strain_are_no_ridges(data):
    files = sorted((data / "strain").glob("H-*"))
    found = 0
    for k, gate in enumerate(GATES.values()):
        h1 = files[k % len(files)]
        paths = (h1, h1.with_name(h1.name.replace("H-H1", "L-L1")))
        pair = {path.name[2:4]: TimeSeries.read(path, format="hdf5.gwosc") for path in paths}
        bounce = pair["H1"].t0.value + 20 + 0.7 * k
        for name in ("H1", "L1")[k % 2 :]:
            pair[name] = gate(pair[name], bounce + 0.3)
        found += predict(pair, bounce).detected
    # At 2%, two or more of eleven happen once in fifty times.
    assert found <= 1


def test_ungated_strain_has_no_gates(data):
    from gwmatter.supernova.conditioning.gates import find_gates
    from gwmatter.supernova.readers.strain.files import read_strains

    strains = list(read_strains([data / "strain", *(data / "more-strain").glob("*.gwf")]))
    assert len(strains) == 21 and not any(map(find_gates, strains))
    # Nor does it when the noise halves, as it can from one minute to the next.
    halved = strains[0].data * np.interp(np.arange(len(strains[0].data)), [9e4, 2e5], [1, 0.5])
    assert not find_gates(replace(strains[0], data=halved))


def test_a_signal_is_found_beside_gates_and_through_one_detectors():
    h1, l1 = with_signal(coloured("H1"), coloured("L1"))
    plain = predict([h1, l1], BOUNCE)
    assert "inpainted" not in said(plain)
    both = predict([gated(series, BOUNCE + 0.3, 0.06) for series in (h1, l1)], BOUNCE)
    one = predict([gated(h1, BOUNCE + 0.3, 0.5, 0.5), l1], BOUNCE, ra=0, dec=0)
    for verdict in (both, one):
        assert verdict.detected and verdict.slope["median"] == pytest.approx(1800, rel=0.1)
        assert verdict.snr < plain.snr
    start, end = map(float, re.search(r"L1 is gated from (\S+) to (\S+) s", said(both)).groups())
    assert 0.2 < start < 0.27 and 0.33 < end < 0.4 and "every detector" in said(both)
    assert "covers 100% of the ridge" in said(one) and "every detector" not in said(one)


def test_gates_spoil_neither_the_spectrum_nor_the_background():
    (series,) = with_signal(coloured(seconds=32), snr=15)
    plain = predict(series, BOUNCE)
    for time in (0, 2.2, 5, 7.5, 10, 12, 21, 23.5, 26, 31):
        series = gated(series, GPS + time, 0.25, 0.1 * (time > 8))
    verdict = predict(series, BOUNCE)
    assert verdict.false_alarm_probability == plain.false_alarm_probability < 0.001
    assert verdict.snr == pytest.approx(plain.snr, rel=0.1)


def test_a_gate_over_the_ridge_is_refused_and_so_are_gates_everywhere():
    series = coloured()
    with pytest.raises(InputError, match="hide 100% of the ridge"):
        predict(gated(series, BOUNCE + 0.3, 0.5), BOUNCE)
    for time in range(24):
        series = gated(series, GPS + time, 0.1)
    with pytest.raises(InputError, match="to measure the noise"):
        predict(series, BOUNCE)


def test_inject_measures_the_noise_between_gates_and_leaves_them_empty():
    series, distances = coloured(), []
    holed = gated(series, BOUNCE + 0.3, 0.1)
    for time in (2, 4, 6, 8, 21):
        holed = gated(holed, GPS + time, 0.5)
    for name, each in (("plain", series), ("holed", holed)):
        each.write(f"{name}.hdf5")
        made = inject([f"{name}.hdf5"], bounce=BOUNCE, slope=1800, snr=100, out=name)
        distances.append(made["distance_kpc"])
    assert distances[1] == pytest.approx(distances[0], rel=0.05)
    assert "H1 is gated" in said(predict(made["files"], BOUNCE))
    inside = TimeSeries.read(made["files"][0]).crop(BOUNCE + 0.26, BOUNCE + 0.34)
    assert np.abs(inside.value).max() < 1e-24


@pytest.mark.parametrize("fill", [0, 2e-21])
def test_a_filled_gap_is_a_gap(fill):
    def filled(value, start, end):
        path = write_gwosc("H1", edit=lambda s: s[start * 4096 : end * 4096].fill(value))
        made = inject([path], bounce=BOUNCE, slope=1800, snr=16, out=f"out{value}")
        return made["distance_kpc"], predict(made["files"], BOUNCE)

    distance, verdict = filled(fill, 19, 32)
    assert (distance, verdict) == filled(np.nan, 19, 32) and verdict.detected
    with pytest.raises(InputError, match=r"gap .* at the bounce"):
        predict(write_gwosc("H1", edit=lambda s: s[17 * 4096 : 18 * 4096].fill(fill)), BOUNCE)


def test_training_noise_holds_no_gate_and_no_filled_gap():
    series = gated(gated(coloured(seconds=80), GPS + 20.5, 0.125), GPS + 40.5, 0.25, 0.5)
    series.value[60 * 4096 : 64 * 4096] = 0
    with h5py.File(write_gwosc("H1", 80), "r+") as file:
        file["strain/Strain"][:] = series.value
    pieces = [piece for own in load_noise("strain", ["H1"]).stretches for piece in own]
    seconds = {round(piece.start) - GPS + k for piece in pieces for k in (0, 1)}
    assert len(seconds) > 50 and not seconds & {20, 39, 40, 41, 60, 61, 62, 63}
    # Whitened noise has unit variance over the band that is kept.
    spreads = [piece.whitened.std() for piece in pieces]
    assert spreads == pytest.approx([(1600 / 2048) ** 0.5] * len(pieces), rel=0.1)
