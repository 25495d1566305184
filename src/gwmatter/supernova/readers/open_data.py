"""Strain from the Gravitational Wave Open Science Center (GWOSC), downloaded once."""

import json
import logging
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import h5py
import numpy as np
import requests
from gwosc.api import DEFAULT_URL
from gwosc.locate import get_run_urls
from gwosc.timeline import get_segments
from gwosc.utils import url_segment
from tenacity import RetryError

from gwmatter.errors import InputError, require
from gwmatter.files.cache import cached, fingerprint
from gwmatter.progress import progress
from gwmatter.supernova.readers.strain.files import read_source

# The paper's two weeks, with the swapped cells of its Table 1 put right.
WEEKS = {"TW1": (1256774419, 1257465617), "TW2": (1257984019, 1258675217)}
# A week is 40 GB, and a few files spread across it sample its noise.
MOST_FILES = 4

# Without a handler, the client's own report of a failure would be printed beside ours.
logging.getLogger("gwosc").addHandler(logging.NullHandler())


def download(span: tuple[int, int], detectors: Sequence[str]) -> list[Path]:
    """Files that sample the time in a GPS span when all the detectors were observing."""
    host = os.environ.get("GWMATTER_GWOSC_URL", DEFAULT_URL)

    def write_listing(path: Path) -> None:
        path.write_text(json.dumps(_choose_urls(span, detectors, host)))

    try:
        name = f"gwosc/{fingerprint(span, detectors, host)}.json"
        return [_fetch(url) for url in cached(name, write_listing, _read_listing)]
    except (requests.RequestException, RetryError) as error:
        # The client gives up with RetryError after ten refusals or timeouts.
        answered = isinstance(error, RetryError | requests.HTTPError)
        cause = "is busy or failing" if answered else "cannot be reached"
        raise InputError(
            f"GPS {span[0]}-{span[1]} is not in the cache, and {host} {cause} "
            f"({type(error).__name__}); try again later, or use dataset.noise=O3"
        ) from None


def _read_listing(path: Path) -> list[str]:
    urls = json.loads(path.read_text())
    require(urls and all("://" in url for url in urls), "GWOSC lists no strain files for that time")
    return urls


def _choose_urls(span: tuple[int, int], detectors: Sequence[str], host: str) -> list[str]:
    seconds = np.arange(span[0], span[1], 16)
    observing = np.ones(len(seconds), bool)
    for detector in detectors:
        segments = get_segments(f"{detector}_DATA", *span, host=host)
        observing &= np.searchsorted(np.sort(np.ravel(segments)), seconds, "right") % 2 == 1
    require(
        observing.any(), f"{' and '.join(detectors)} have no open data in GPS {span[0]}-{span[1]}"
    )
    chosen = np.quantile(
        seconds[observing], (np.arange(MOST_FILES) + 0.5) / MOST_FILES, method="lower"
    )
    urls = []
    for detector in detectors:
        for url in get_run_urls(None, detector, *span, host=host):
            start, end = url_segment(url)
            if ((start <= chosen) & (chosen < end)).any():
                urls.append(url)
    return urls


def _fetch(url: str) -> Path:
    name = Path(urlsplit(url).path).name

    def write(path: Path) -> None:
        with requests.get(url, stream=True, timeout=60) as response, path.open("wb") as file:
            response.raise_for_status()
            file.writelines(progress(response.iter_content(2**20), f"megabytes of {name}"))
        require(h5py.is_hdf5(path), f"{url} did not return strain; try again later")

    return cached(f"gwosc/{name}", write, lambda path: _checked(path, path.stat().st_mtime_ns))


@cache
def _checked(path: Path, _modified: int) -> Path:
    """Damage within the compressed strain shows only when all of it is read."""
    read_source(path)
    return path
