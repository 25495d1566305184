"""Time everything, beside what users would run otherwise: ``make benchmark``.

Name sections to run only those: ``python -m experiments.benchmarks baselines commands``.
"""

import os
import platform
import sys
import tempfile
from pathlib import Path

from experiments.benchmarks import baselines, commands
from experiments.pages import write_results

SECTIONS = {"baselines": baselines.measure, "commands": commands.measure}
HERE = Path(__file__).parent.resolve()


def main():
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    results = {
        "Machine": (
            f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python "
            f"{platform.python_version()}."
        )
    }
    for name in sys.argv[1:] or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            os.environ["GWMATTER_CACHE"] = f"{scratch}/cache"
            results |= SECTIONS[name]()
            os.chdir(HERE)
    write_results(HERE, results)


if __name__ == "__main__":
    main()
