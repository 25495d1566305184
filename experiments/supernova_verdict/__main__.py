"""Checks of the supernova verdict: ``python -m experiments.supernova_verdict [PART...]``."""

from pathlib import Path

from experiments.pages import run_parts
from experiments.supernova_verdict import false_alarms, gates, measurements, misfits, sky


def main():
    parts = (measurements, misfits, sky, false_alarms, gates)
    run_parts(
        Path(__file__).parent, {part.__name__.rpartition(".")[2]: part.measure for part in parts}
    )


if __name__ == "__main__":
    main()
