"""How far a supernova is seen: ``python -m experiments.supernova_reach [PART...]``."""

from pathlib import Path

from experiments.pages import run_parts
from experiments.supernova_reach import generated, simulations


def main():
    run_parts(
        Path(__file__).parent, {"simulations": simulations.measure, "generated": generated.measure}
    )


if __name__ == "__main__":
    main()
