"""The pixels of pycWB's clusters, and which files of its output are maps."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gwmatter.errors import reading, require
from gwmatter.files.documents import read_json
from gwmatter.files.formats import Format, unpacked, unsupported
from gwmatter.files.tables import Table, name_lookup, read_table

_NAMED_LIKE_A_MAP = r"(?i)\.(png|jpe?g|json|csv)(\.(gz|bz2|xz|zip))?$"
_FLAGS = {"true": True, "1": True, "1.0": True, "false": False, "0": False, "0.0": False}
_log = logging.getLogger(__name__)


class Pixels(NamedTuple):
    """``time`` and ``frequency`` are indices into a wavelet map of ``layers`` frequencies, whose
    columns come at ``rate`` Hz. ``core`` is false for the halo."""

    time: np.ndarray
    frequency: np.ndarray
    layers: np.ndarray
    rate: np.ndarray
    likelihood: np.ndarray
    core: np.ndarray


def read_pixels(path: Path) -> Pixels:
    with unpacked(path) as (plain, kind):
        if kind is Format.JSON:
            table = _json_pixels(read_json(plain))
        elif kind is Format.TEXT:
            table = read_table(plain, name_lookup(dict.fromkeys(Pixels._fields, ())))
        else:
            raise unsupported(kind, "a pycWB cluster as JSON or CSV, or a PNG or JPEG image")
    require(
        all(name in table for name in Pixels._fields),
        f"is no pycWB cluster, whose pixels have {', '.join(Pixels._fields)}; move it away",
    )
    flags = [_FLAGS.get(cell.lower()) for cell in table.text("core")]
    table.check("core", np.array([flag is not None for flag in flags]), "it must be true or false")
    core = np.array(flags, bool)
    numbers = {name: table.numbers(name) for name in Pixels._fields if name != "core"}
    for name, values in numbers.items():
        table.check(name, np.isfinite(values) | ~core, "it must be a number")
    for name in ("layers", "rate"):
        table.check(name, (numbers[name] > 0) | ~core, "it must be positive")
    return Pixels(**numbers, core=core)


def _json_pixels(cluster: object) -> Table:
    """pycWB 0.31 lists ``pixels``, each an object; 1.1 has a list a field in ``pixel_arrays``."""
    cluster = cluster if isinstance(cluster, dict) else {}
    arrays, pixels = cluster.get("pixel_arrays"), cluster.get("pixels")
    if not isinstance(arrays, dict):
        rows = [p for p in pixels if isinstance(p, dict)] if isinstance(pixels, list) else []
        arrays = {name: [row.get(name) for row in rows] for name in Pixels._fields if rows}
    return Table.from_values(
        {name: arrays[name] for name in Pixels._fields if isinstance(arrays.get(name), list)}
    )


def map_files(folder: Path) -> list[Path]:
    """The clusters and images in a folder's subfolders."""
    by_folder: dict[Path, list[Path]] = {}
    for path in folder.glob("*/**/*"):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.is_file() and not hidden and _may_be_a_map(path):
            by_folder.setdefault(path.parent, []).append(path)
    maps = sorted(path for files in by_folder.values() for path in _without_by_products(files))
    if others := sum(map(len, by_folder.values())) - len(maps):
        _log.info("Passed over %d files of pycWB's that are not likelihood maps.", others)
    return maps


def _may_be_a_map(path: Path) -> bool:
    if re.search(_NAMED_LIKE_A_MAP, path.name):
        return True
    with reading(path), unpacked(path) as (_, kind):
        return kind in (Format.IMAGE, Format.JSON)


def _without_by_products(files: list[Path]) -> list[Path]:
    """A trigger's folder has one map, as cluster.json and drawn as likelihood_map.png, among its
    sky statistics and other figures."""
    stems = {path.name.partition(".")[0]: path for path in files}
    if re.match(r"trigger_\d", files[0].parent.name) or (
        stems.keys() & {"cluster", "likelihood_map"}
        and stems.keys() & {"skymap_statistics", "null_map"}
    ):
        return [stems[stem] for stem in ("cluster", "likelihood_map") if stem in stems][:1]
    return [path for path in files if not path.name.startswith("skymap_statistics.")]
