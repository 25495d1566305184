"""Rebuild the ensemble in the package: ``python -m experiments.eos_ensemble``."""

from experiments.eos_ensemble.prior import write_ensemble

from gwmatter.remnant.evidence.eos import SHIPPED


def main():
    write_ensemble(SHIPPED)


if __name__ == "__main__":
    main()
