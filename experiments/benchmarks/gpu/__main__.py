"""Check and time every network on this machine's GPU: ``python -m experiments.benchmarks.gpu``.

It runs in a bare checkout, and needs only torch, Lightning, scikit-learn, NumPy and SciPy.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=20_000, help="how many maps of the paper's")
    parser.add_argument("--out", type=Path, default=HERE, help="the folder for results.md")
    options = parser.parse_args()
    sys.path.insert(0, str(HERE.parents[2] / "src"))
    sections, agree = import_module("experiments.benchmarks.gpu.networks").measure(options.events)
    import_module("experiments.pages").write_results(options.out, sections)
    sys.exit(None if agree else "The device's predictions differ from the CPU's.")


if __name__ == "__main__":
    main()
