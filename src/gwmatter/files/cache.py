"""Results that are slow to make, kept under a fingerprint of what made them."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

Entry = TypeVar("Entry")


def fingerprint(*parts: object) -> str:
    """A short, stable hash of arrays, files' contents and JSON-like settings."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "biufc":
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).data)
        elif isinstance(part, Path):
            with part.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        else:
            plain = part.tolist() if isinstance(part, np.ndarray) else part
            digest.update(json.dumps(plain, sort_keys=True, default=str).encode())
    return digest.hexdigest()[:12]


@cache
def source_fingerprint(folder: Path) -> str:
    """Of the Python files in a package, as this process first saw them."""
    return fingerprint(*sorted(folder.rglob("*.py")))


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("GWMATTER_CACHE") or home / "gwmatter")


def cached(name: str, write: Callable[[Path], object], read: Callable[[Path], Entry]) -> Entry:
    """As ``kept``, for a file in the cache."""
    return kept(cache_folder() / name, write, read)


def kept(path: Path, write: Callable[[Path], object], read: Callable[[Path], Entry]) -> Entry:
    """``read(path)`` of a file that ``write(path)`` makes if it is missing or cannot be read.

    Only one process writes, and under another name, so an interruption leaves no half file.
    """
    from filelock import FileLock

    with suppress(Exception):
        return read(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        # Another process may have made it while this one waited.
        with suppress(Exception):
            return read(path)
        partial = path.with_name(f"partial-{path.name}")
        try:
            write(partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return read(path)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """All of an npz file, whose checksums reveal any damage."""
    with np.load(path) as stored:
        return dict(stored)
