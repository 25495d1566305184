"""Results that are slow to make, kept under a fingerprint of what made them."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np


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


def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("GWMATTER_CACHE") or home / "gwmatter")


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The cache's file ``name``, made by ``write(path)`` if it is missing.

    Only one process writes, and under another name, so an interruption leaves no half file.
    """
    from filelock import FileLock

    path = cache_folder() / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not path.exists():
                partial = path.with_name(f"partial-{path.name}")
                try:
                    write(partial)
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
    return path
