"""Rebuild the models in the package: ``python -m experiments.shipped [NAME...]``."""

import sys

from experiments.tools import ROOT

from gwmatter.pipeline import train
from gwmatter.tracking import load_model

MODELS = {
    "remnant": ("remnant", ["experiment=shipped_remnant"]),
    "remnant-eos": ("remnant", ["experiment=shipped_remnant", "dataset.max_mass=true"]),
    "ejecta-dynamical": ("remnant", ["experiment=shipped_ejecta"]),
    "ejecta-disc": ("remnant", ["experiment=shipped_disc"]),
    "supernova-fine": ("supernova", ["experiment=shipped_supernova"]),
    "supernova-fine-slope": ("supernova", ["experiment=shipped_slope"]),
}


def main():
    for name in sys.argv[1:] or MODELS:
        problem, overrides = MODELS[name]
        result = train(*overrides, "register=false", "tracking.experiment=shipped")
        model = load_model(f"runs:/{result.run_id}/model")
        print(f"{name}: {model.about['scores']}")
        del model.about["source"], model.about["run"]
        model.save(ROOT / "src" / "gwmatter" / problem / "data" / name)


if __name__ == "__main__":
    main()
