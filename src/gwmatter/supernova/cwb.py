"""The ``cwb`` dataset: a folder of maps that coherent WaveBurst made."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from gwmatter.errors import parsing, reading, require
from gwmatter.files.cache import fingerprint
from gwmatter.files.formats import Format, identify, unpacked
from gwmatter.learn.dataset import Dataset
from gwmatter.progress import progress
from gwmatter.supernova.conditioning.maps import to_image
from gwmatter.supernova.models import SupernovaSettings, model_name
from gwmatter.supernova.physics.axes import IMAGE_SIZE
from gwmatter.supernova.readers.clusters import map_files, read_pixels

_MAX_PIXELS = 50_000_000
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
        files = map_files(folder)
        require(files, f"{folder}: has no cluster files or images in a subfolder for each class")
        if len({identify(path) is Format.IMAGE for path in files}) > 1:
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
                    _group(part) or content for part, content in zip(parts, contents, strict=True)
                ],
                "answered": True,
            }
        )
        classes = tuple(sorted(set(rows["label"])))
        targets = rows["label"].to_numpy()[:, None] == np.array(classes)
        description = f"{len(files)} coherent WaveBurst maps from {folder.name}"
        return Dataset(
            model_name("cwb"),
            maps,
            targets,
            classes,
            rows,
            description,
            SupernovaSettings(problem="supernova", maps="cwb"),
        )


def _group(parts: tuple[str, ...]) -> str | None:
    """The user's folder under the label. Those that pycWB makes for triggers are no groups."""
    return parts[1] if len(parts) > 2 and not re.match(r"trigger($|_\d)", parts[1]) else None


def read_map(path: Path) -> np.ndarray:
    """A (frequency, time) image from 0 to 1, with low frequencies first."""
    with reading(path), unpacked(path) as (plain, kind):
        return _image(plain) if kind is Format.IMAGE else to_image(cluster_energy(plain)[None])[0]


def _image(path: Path) -> np.ndarray:
    with parsing(Format.IMAGE), Image.open(path) as file:
        require(file.width * file.height <= _MAX_PIXELS, "is over 50 megapixels; shrink it")
        page = Image.alpha_composite(Image.new("RGBA", file.size, "white"), file.convert("RGBA"))
    grey = page.convert("L").resize((IMAGE_SIZE,) * 2, Image.Resampling.BOX)
    return 1 - np.asarray(grey)[::-1] / 255


def cluster_energy(path: Path) -> np.ndarray:
    """(frequency, time) likelihood of a pycWB cluster's core pixels."""
    pixels = read_pixels(path)
    index, layer, layers, rate, likelihood, _ = (values[pixels.core] for values in pixels)
    require(likelihood.sum() > 0, "has no core pixels with any likelihood")
    time = index // layers / rate
    time -= np.average(time, weights=likelihood)
    return (_overlaps(layer * rate / 2, rate / 2, _FREQUENCY_EDGES).T * likelihood) @ _overlaps(
        time, 1 / rate, _TIME_EDGES
    )


def _overlaps(centre: np.ndarray, width: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The (pixel, bin) fraction of each pixel that falls in each bin."""
    return np.diff(np.clip((edges - centre[:, None]) / width[:, None] + 0.5, 0, 1), axis=1)
