"""Use this process's share of the cores."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import joblib

from gwmatter.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")
_WORKER_START_SECONDS = 2.5
# The variable that tells a sweep's worker its number and their count, as in 0/2.
WORKER = "GWMATTER_WORKER"


def cores() -> int:
    """All of them, unless joblib, Slurm or the user has set this process a limit."""
    limit = os.environ.get("OMP_NUM_THREADS") or os.environ.get("SLURM_CPUS_PER_TASK") or ""
    return int(limit) if limit.isdigit() else joblib.cpu_count()


def spread(function: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """Map in this process at first, and on every core once that looks worth starting them."""
    results: list[Result] = []
    with progress(None, label, len(items)) as bar:
        for item in items:
            start = time.perf_counter()
            results.append(function(item))
            bar.update()
            left = items[len(results) :]
            saving = (time.perf_counter() - start) * len(left) * (1 - 1 / cores())
            if len(left) > 1 and saving > _WORKER_START_SECONDS:
                pool = joblib.Parallel(cores(), return_as="generator", initializer=_start_worker)
                for result in pool(map(joblib.delayed(function), left)):
                    results.append(result)
                    bar.update()
                break
    return results


def _start_worker() -> None:
    # There is a worker for every core, so each has one, and the caller shows the progress.
    os.environ |= {"OMP_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    parent = os.getppid()
    die_with(lambda: os.getppid() == parent)


def die_with(is_alive: Callable[[], bool]) -> None:
    """Make a worker stop when the process that it works for is killed outright."""

    def watch() -> None:
        while is_alive():
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
