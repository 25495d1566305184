import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import write_chirp

from gwmatter.errors import InputError
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.neural import NetworkClassifier
from gwmatter.learn.splits import GroupHoldout, Split
from gwmatter.supernova import dataset as module
from gwmatter.supernova.axes import MAP_FREQUENCIES, MAP_TIMES, TIMES
from gwmatter.supernova.cwb import CwbMaps, cluster_energy, read_map
from gwmatter.supernova.dataset import Supernovae
from gwmatter.supernova.detectors import respond, sky_positions
from gwmatter.supernova.likelihood import KnownFamily
from gwmatter.supernova.maps import map_of

BY_BLOCK = Split(GroupHoldout(), "group")


@pytest.mark.parametrize("detectors", [["H1"], ["H1", "L1", "V1"]])
@pytest.mark.parametrize("sky_known", [0, 1])
def test_noise_maps_have_unit_mean_and_variance_and_one_false_alarm_in_a_hundred(
    detectors, sky_known
):
    data = Supernovae(
        events=1500, distance_kpc=1e8, maps="fine", detectors=detectors, sky_known=sky_known
    ).load()
    energy = np.sinh(data.inputs[:, 0, :-1].astype(float))
    assert (energy.mean(), energy.var()) == pytest.approx((1, 1), abs=0.02)
    assert data.answered.mean() == pytest.approx(0.01, abs=0.009)


def test_detectors_add_coherently_at_the_right_time_and_frequency():
    rng = np.random.default_rng(0)
    response = respond(["H1", "L1"], sky_positions(None, None, 20, rng), np.full(20, 1.3e9))
    burst = 100 * np.sin(2 * np.pi * 640 * TIMES) * np.exp(-(((TIMES - 0.25) / 0.01) ** 2))
    series = np.fft.irfft(response.project(np.tile(burst, (20, 1, 1)))).astype("f4")
    gains = np.ones((2, 2049))
    coherent, alone = (
        map_of(series, gains, response),
        map_of(np.tile(burst, (1, 1, 1)).astype("f4"), gains[:1], None),
    )
    row, column = np.unravel_index(coherent.sum(axis=0).argmax(), coherent.shape[1:])
    assert (MAP_FREQUENCIES[row], MAP_TIMES[column]) == (640, 0.25)
    overlaps = response.patterns.transpose(0, 2, 1) @ response.patterns
    expected = (
        alone.max() * (overlaps[:, 0] ** 2).sum(axis=1) / np.sqrt((overlaps**2).sum(axis=(1, 2)))
    )
    assert coherent[:, row, column] == pytest.approx(expected, rel=0.01, abs=1)


def test_detections_fall_off_roughly_as_in_table_4():
    near, middle, far = (
        Supernovae(events=1500, distance_kpc=d).load().answered.mean() for d in (1, 5, 10)
    )
    assert (middle / near, far / near) == pytest.approx((0.89, 0.61), abs=0.1)


def test_snr_follows_distance_and_inclination():
    def snr(**settings):
        return Supernovae(events=40, **settings).load().rows["snr"].to_numpy()

    assert snr(distance_kpc=2, inclination_deg=30) == pytest.approx(snr() / 8, rel=1e-4)
    assert snr(snr=25) == pytest.approx(25)


def test_a_network_finds_no_label_in_noise():
    data = Supernovae(events=3000, distance_kpc=1e8, maps="coarse").load()
    network = NetworkClassifier(max_epochs=3, width=8).fit(data.inputs[:2000], data.labels[:2000])
    assert network.score(data.inputs[2000:], data.labels[2000:]) == pytest.approx(0.2, abs=0.04)


def test_the_known_family_classifies_loud_signals():
    data = Supernovae(events=200, snr=80, maps="fine").load()
    assert (
        np.mean(Recipe(KnownFamily()).fit(data).predict(data.inputs).argmax(axis=1) == data.labels)
        > 0.96
    )


def test_events_are_cached_and_do_not_depend_on_the_threads(monkeypatch, tmp_path):
    first = Supernovae(events=200, seed=7).load()
    monkeypatch.setenv("GWMATTER_CACHE", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert Supernovae(events=200, seed=7).load().fingerprint == first.fingerprint
    monkeypatch.delattr(module, "generate")
    assert Supernovae(events=200, seed=7, maps="fine").load().rows.equals(first.rows)


def test_shares_windows_and_dropping():
    shares = {"DD2": 1, "IUFSU": 1, "FSUGold": 1, "SFHx": 3, "SFHo": 4}
    settings = {"events": 400, "distance_kpc": 10, "shares": shares, "noise": ["O3", "O4"]}
    rows = Supernovae(**settings).load().rows
    assert rows["label"].value_counts().to_dict() == {
        name: 40 * share for name, share in shares.items()
    }
    kept = Supernovae(**settings, undetected="drop", window=2).load().rows
    assert kept["id"].tolist() == rows.query("detected and window == 2")["id"].tolist()


def test_a_realisation_stays_in_one_block():
    rows = Supernovae(events=400, realisations=6, blocks=3).load().rows
    assert rows.groupby("waveform")["group"].nunique().tolist() == [1] * 30
    assert rows.groupby("label")["group"].nunique().tolist() == [3] * 5


def test_a_class_with_one_simulation_cannot_be_held_out():
    entries = [
        {
            "path": str(write_chirp(f"{k}.dat", 1000 + 300 * k)),
            "label": label,
            "bounce": 0.2,
            "units": "10 kpc",
        }
        for k, label in enumerate(["soft", "soft", "stiff"])
    ]
    Path("manifest.json").write_text(json.dumps(entries))
    data = Supernovae(events=100, waveforms="manifest.json").load()
    assert (data.name, data.classes, len(list(data.figures()))) == (
        "supernova-own",
        ("soft", "stiff"),
        3,
    )
    with pytest.raises(InputError, match="class stiff lies in one group"):
        BY_BLOCK.draw(data)


def test_a_cluster_keeps_its_energy_and_its_frequency():
    pixels = {
        "time": [129 * 640, 129 * 641, 5],
        "frequency": [40, 40, 9],
        "layers": [129] * 3,
        "rate": [32] * 3,
        "core": [True, True, False],
        "likelihood": [30, 20, 99],
    }
    Path("maps/a").mkdir(parents=True)
    Path("maps/b").mkdir()
    Path("maps/a/1.json").write_text(json.dumps({"pixel_arrays": pixels}))
    shutil.copy("maps/a/1.json", "maps/a/copy.json")
    Image.new("RGB", (80, 60), "white").save("maps/b/1.png")
    assert cluster_energy(Path("maps/a/1.json")).sum() == pytest.approx(50)
    data = CwbMaps("maps").load()
    assert data.inputs[0, 0].sum(axis=1).argmax() == int(640 / 2048 * 28)
    assert not data.inputs[2].any()
    assert data.labels.tolist() == [0, 0, 1] and len(set(data.groups)) == 2


def test_real_clusters_and_images_load(data):
    # The figure that pycWB drew of this cluster gives its likelihood as 97101.
    assert cluster_energy(data / "pycwb" / "s15SFHo_1kpc_pixels.csv").sum() == pytest.approx(
        97101, rel=0.02
    )
    assert {read_map(path).shape for path in (data / "pycwb").iterdir()} == {(28, 28)}
