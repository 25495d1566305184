"""Wall time and peak memory."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
from experiments.tools import GWMATTER


def process(*command, repeats=1):
    """The least seconds of ``repeats`` runs, and the peak megabytes of the whole process tree."""
    times, peak = [], 0
    for _ in range(repeats):
        start = time.perf_counter()
        child = psutil.Popen(
            [str(word) for word in command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while child.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(
                    peak, sum(p.memory_info().rss for p in [child, *child.children(recursive=True)])
                )
            time.sleep(0.01 if time.perf_counter() - start < 3 else 0.05)
        if child.returncode:
            raise RuntimeError(f"exit status {child.returncode} from {command}")
        times.append(time.perf_counter() - start)
    print(
        f"{min(times):7.2f} s {peak / 1e6:6.0f} MB  {' '.join(map(str, command[1:]))[:110]}",
        file=sys.stderr,
    )
    return min(times), peak / 1e6


def command(*arguments, repeats=1):
    return process(*GWMATTER, *arguments, repeats=repeats)


def call(function, repeats=1):
    """The least seconds that a call takes in this process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)
