"""Rank the remnant models, and check the verdict: ``python -m experiments.remnant_models``."""

from pathlib import Path

from experiments.pages import write_results
from experiments.remnant_models import checks, collapse, ejecta


def main():
    write_results(Path(__file__).parent, collapse.measure() | ejecta.measure() | checks.measure())


if __name__ == "__main__":
    main()
