"""Where work is kept as it is finished, so that it can be resumed or shared among processes."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from gwmatter.files.cache import kept, read_arrays

Record = TypeVar("Record")


@dataclass(frozen=True)
class Checkpoints:
    """Two folders: one for ``fits``, and one for ``studies``, which outlive a run.

    ``on_save`` is called before anything is written to either.
    """

    fits: Path
    studies: Path
    on_save: Callable[[], None] = lambda: None

    def __truediv__(self, name: str) -> "Checkpoints":
        return Checkpoints(self.fits / name, self.studies / name, self.on_save)

    def once(self, work: Callable[[], tuple[np.ndarray, Record]]) -> tuple[np.ndarray, Record]:
        """The array and the JSON-like record that ``work`` returns, here or in another process."""

        def write(path: Path) -> None:
            array, record = work()
            self.on_save()
            np.savez(path, array=array, record=json.dumps(record, default=float))

        stored = kept(self.fits / "result.npz", write, read_arrays)
        return stored["array"], json.loads(str(stored["record"]))
