"""The checkpoints of one job: found again by the same command, and never after a change of code."""

import json
import logging
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from gwmatter.files.cache import cache_folder, fingerprint
from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.pipeline import reuse
from gwmatter.plan import Plan

_log = logging.getLogger(__name__)


@contextmanager
def checkpoints_of(plan: Plan, resume: bool) -> Iterator[Checkpoints]:
    """When the block ends well, the fits are removed. The studies stay, to be continued."""
    # Nothing tells whether a class that was typed into a script or a notebook has changed.
    if not resume or "__main__." in str(plan.config["model"]):
        with tempfile.TemporaryDirectory() as scratch:
            yield Checkpoints(Path(scratch, "fits"), Path(scratch, "studies"))
        return
    root, key = cache_folder() / "checkpoints", reuse.job_key(plan, but_for_trials=True)
    root.mkdir(parents=True, exist_ok=True)
    guard = FileLock(root / "lock")
    with guard:
        folder = _folder_for_this_code(root, key)
        presence = FileLock(tempfile.mkstemp(".user", dir=folder)[1])
        presence.acquire()
        record = _CodeRecord(folder)
        record()
    # The best of more trials may be another, so each number of them has its own fits.
    fits = folder / "fits" / str(plan.tuner and plan.tuner.trials)
    if fits.exists() or (folder / "studies").exists():
        _log.info("Going on from the work that is kept in %s", folder)
    try:
        yield Checkpoints(fits, folder / "studies", record)
    finally:
        presence.release()
    with guard:
        if not _is_in_use(folder):
            shutil.rmtree(folder / "fits" if (folder / "studies").exists() else folder, True)


@dataclass
class _CodeRecord:
    """Notes the user's modules, again whenever more have been imported."""

    folder: Path
    modules: int = 0

    def __call__(self) -> None:
        if self.modules != len(sys.modules):
            self.modules, code = len(sys.modules), reuse.own_code()
            (self.folder / f"{fingerprint(code)}.code").write_text(json.dumps(code))


def _folder_for_this_code(root: Path, key: str) -> Path:
    for folder in root.glob(f"{key}-*"):
        with suppress(ValueError):
            records = (json.loads(path.read_text()) for path in folder.glob("*.code"))
            if all(map(reuse.is_unchanged, records)):
                return folder
        if not _is_in_use(folder):
            shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{key}-", dir=root))


def _is_in_use(folder: Path) -> bool:
    try:
        for path in folder.glob("*.user"):
            with FileLock(path, blocking=False):
                path.unlink(missing_ok=True)
    except Timeout:
        return True
    return False
