"""When a finished job may stand in for a new one: only if nothing that it rests on has changed."""

import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import psutil

from gwmatter.files.cache import fingerprint, source_fingerprint
from gwmatter.plan import Plan

# Taken as the code is loaded, which for a worker of a sweep may be long before its first job.
_SOURCE = source_fingerprint(Path(__file__).parents[1])
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
# The thousands of modules that an earlier look found not to be the user's.
_covered: set[str] = set()


def job_key(plan: Plan, but_for_trials: bool = False) -> str:
    """Of the config, the data, the folds, gwmatter and every installed package."""
    data, config = plan.data, plan.config
    tune = {**config["tune"], "trials": None} if but_for_trials else config["tune"]
    return fingerprint(
        {**config, "tune": tune, "tracking": None, "register": None, "command": plan.choices},
        *named_files([config["model"], config["balance"], config["split"]]),
        data.fingerprint,
        data.settings,
        pd.util.hash_pandas_object(data.rows).to_numpy(),
        *(side for fold in plan.folds for side in (fold.train, fold.test)),
        _SOURCE,
        _environment(),
    )


def own_code() -> dict[str, str]:
    """A fingerprint of each loaded module that ``job_key`` does not cover.

    What a user's code imports is only known once it has run, so this is taken after a job. A file
    that was edited since this process began may not be what ran, and matches nothing.
    """
    began = psutil.Process().create_time()
    files = {name: _own_file(sys.modules.get(name)) for name in sys.modules.keys() - _covered}
    _covered.update(name for name, path in files.items() if path is None)
    return {
        name: fingerprint(path) if path.stat().st_mtime < began + 1 else "edited"
        for name, path in files.items()
        if path is not None
    }


def is_unchanged(code: Mapping[str, object]) -> bool:
    """Whether those modules' names would now lead to the same code."""
    # Finding a module imports its package, which may fail in any way.
    with suppress(Exception):
        return all(
            (spec := find_spec(name)) and spec.origin and fingerprint(Path(spec.origin)) == digest
            for name, digest in code.items()
        )
    return False


def _own_file(module: object) -> Path | None:
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if spec is None or not spec.has_location or spec.name.endswith("__main__"):
        return None
    installed = "site-packages" in spec.origin or "dist-packages" in spec.origin
    if installed or spec.origin.startswith(_STANDARD_LIBRARY):
        return None
    path = Path(spec.origin)
    return path if spec.name.partition(".")[0] != "gwmatter" and path.is_file() else None


@cache
def _environment() -> str:
    """A package's RECORD holds a hash of each of its files, so it tells what a version may not."""
    records = (each.read_text("RECORD") or each.version for each in metadata.distributions())
    return fingerprint(sys.version, sorted({fingerprint(record) for record in records}))


def named_files(node: object) -> Iterator[Path]:
    """The files that settings name, such as a network's starting weights."""
    if isinstance(node, Mapping | list):
        for value in node.values() if isinstance(node, Mapping) else node:
            yield from named_files(value)
    elif isinstance(node, str) and node:
        with suppress(OSError):
            if Path(node).is_file():
                yield Path(node)
