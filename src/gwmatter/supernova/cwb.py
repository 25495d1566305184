"""The ``cwb`` dataset: a folder of maps that coherent WaveBurst made."""

import gzip
import json
import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from gwmatter.errors import reading, require
from gwmatter.files.cache import fingerprint
from gwmatter.files.tables import name_lookup, read_table
from gwmatter.learn.cores import progress
from gwmatter.learn.dataset import Dataset
from gwmatter.supernova.axes import IMAGE_SIZE
from gwmatter.supernova.maps import to_image

_IMAGES = (".png", ".jpg", ".jpeg")
_CLUSTERS = (".json", ".json.gz", ".csv")
_FIELDS = ("time", "frequency", "layers", "rate", "core", "likelihood")
# A cluster does not know the bounce, so the axes keep their scale and centre on its energy.
_TIME_EDGES = np.linspace(-0.4, 0.6, 2 * IMAGE_SIZE + 1)
_FREQUENCY_EDGES = np.linspace(0, 2048, 2 * IMAGE_SIZE + 1)
_log = logging.getLogger(__name__)


@dataclass
class CwbMaps:
    """``path`` holds ``<label>/<file>`` or ``<label>/<group>/<file>``."""

    path: str

    def load(self, regression: bool = False) -> Dataset:
        require(
            not regression, "coherent WaveBurst's maps have no slopes, so they need a classifier"
        )
        folder = Path(self.path)
        files = sorted(
            p
            for p in folder.glob("*/**/*")
            if p.name.lower().endswith(_IMAGES + _CLUSTERS) and not p.name.startswith(".")
        )
        require(files, f"{folder}: has no cluster files or images in a subfolder for each class")
        if len({path.name.lower().endswith(_IMAGES) for path in files}) > 1:
            _log.info("%s mixes images with cluster files, which a network can tell apart.", folder)
        maps = np.array([read_map(path) for path in progress(files, "maps")], "f2")[:, None]
        parts = [path.relative_to(folder).parts for path in files]
        contents = [fingerprint(each) for each in maps]
        rows = pd.DataFrame(
            {
                "id": ["/".join(part) for part in parts],
                "label": [part[0] for part in parts],
                # Copies of one map stay on one side of a split.
                "group": [
                    part[1] if len(part) > 2 else content
                    for part, content in zip(parts, contents, strict=True)
                ],
                "answered": True,
            }
        )
        classes = tuple(sorted(set(rows["label"])))
        targets = rows["label"].to_numpy()[:, None] == np.array(classes)
        description = f"{len(files)} coherent WaveBurst maps from {folder.name}"
        return Dataset(
            "supernova-cwb",
            maps,
            targets,
            classes,
            rows,
            description,
            {"problem": "supernova", "maps": "cwb"},
        )


def read_map(path: Path) -> np.ndarray:
    """A (frequency, time) image from 0 to 1, with low frequencies first."""
    with reading(path):
        if path.name.lower().endswith(_IMAGES):
            with Image.open(path) as file:
                page = Image.alpha_composite(
                    Image.new("RGBA", file.size, "white"), file.convert("RGBA")
                )
            return (
                1
                - np.asarray(page.convert("L").resize((IMAGE_SIZE,) * 2, Image.Resampling.BOX))[
                    ::-1
                ]
                / 255
            )
        return to_image(cluster_energy(path)[None])[0]


def cluster_energy(path: Path) -> np.ndarray:
    """(frequency, time) likelihood of a pycWB cluster's core pixels."""
    if path.suffix.lower() == ".csv":
        table = read_table(path, name_lookup(dict.fromkeys(_FIELDS, ())))
        pixels = {
            name: table.text(name) if name == "core" else table.numbers(name)
            for name in table.cells
        }
    else:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            pixels = json.load(file).get("pixel_arrays", {})
    require(
        all(name in pixels for name in _FIELDS),
        f"is no pycWB cluster; it needs {', '.join(_FIELDS)}",
    )
    core = np.array([str(flag).lower() in ("true", "1", "1.0") for flag in pixels["core"]], bool)
    index, layer, layers, rate, likelihood = (
        np.array(pixels[name], float)[core] for name in _FIELDS if name != "core"
    )
    require(likelihood.sum() > 0, "has no core pixels with any likelihood")
    time = index // layers / rate
    time -= np.average(time, weights=likelihood)
    return (_shares(layer * rate / 2, rate / 2, _FREQUENCY_EDGES).T * likelihood) @ _shares(
        time, 1 / rate, _TIME_EDGES
    )


def _shares(centre: np.ndarray, width: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The (pixel, bin) share of each pixel that falls in each bin."""
    return np.diff(np.clip((edges - centre[:, None]) / width[:, None] + 0.5, 0, 1), axis=1)
