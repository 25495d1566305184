"""Time everything, beside what users would run otherwise: ``make benchmark``.

Name parts to run only those: ``python -m experiments.benchmarks sweeps commands``.
"""

import os
import platform
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

from experiments.benchmarks import commands, comparisons, first_run, networks
from experiments.pages import run_parts

PARTS = {
    "verdicts": comparisons.verdicts,
    "sweeps": comparisons.sweeps,
    "training": networks.training,
    "tuning": networks.tuning,
    "first_run": first_run.measure,
    "commands": commands.measure,
}


def afresh(measure):
    """In an empty folder, with an empty cache."""
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["GWMATTER_CACHE"] = f"{scratch}/cache"
        return {"Machine": f"{os.cpu_count()} cores, {system}."} | measure()


def main():
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    parts = {name: partial(afresh, measure) for name, measure in PARTS.items()}
    run_parts(Path(__file__).parent.resolve(), parts)


if __name__ == "__main__":
    main()
