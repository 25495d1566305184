import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

from gwmatter.errors import InputError
from gwmatter.supernova.cwb import CwbMaps, cluster_energy, read_map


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


def test_a_trigger_folder_of_the_stable_pycwb_gives_one_map():
    for label, layer in (("a", 40), ("b", 80)):
        trigger = Path("maps", label, "trigger", f"trigger_1_1126259462.4_{label}")
        trigger.mkdir(parents=True)
        pixel = {"time": 129 * 640, "frequency": layer, "layers": 129, "rate": 32.0, "core": 1}
        cluster = {"pixels": [pixel | {"likelihood": 50.0, "data": [{"wave": 1}]}]}
        (trigger / "cluster.json").write_text(json.dumps(cluster))
        (trigger / "skymap_statistics.json").write_text('{"nLikelihood": [0.0]}')
        for name in ("likelihood_map", "null_map", "H1_wf_REC"):
            Image.new("RGB", (80, 60), "white").save(trigger / f"{name}.png")
    data = CwbMaps("maps").load()
    # Layers are 16 Hz apart, and the 28 rows span 2,048 Hz.
    assert data.inputs[:, 0].sum(axis=2).argmax(axis=1).tolist() == [8, 17]
    assert len(set(data.groups)) == 2


@pytest.mark.parametrize(
    "content",
    [b"", b"[[1]]", b'{"pixels": [{"time": 1}]}', b'{"pixel_arrays": {', b"\x89PNG\r\n\x1a\n"],
)
def test_a_damaged_map_is_named(content):
    Path("maps/a").mkdir(parents=True)
    Path("maps/a/1.json").write_bytes(content)
    with pytest.raises(InputError, match=r"^maps/a/1\.json: "):
        CwbMaps("maps").load()


def test_real_clusters_and_images_load(data):
    # The figure that pycWB drew of this cluster gives its likelihood as 97101.
    assert cluster_energy(data / "pycwb" / "s15SFHo_1kpc_pixels.csv").sum() == pytest.approx(
        97101, rel=0.02
    )
    assert {read_map(path).shape for path in (data / "pycwb").iterdir()} == {(28, 28)}
