"""Rebuild the models in the package: ``python -m experiments.shipped [NAME...]``."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from experiments.tools import ROOT, TRAINING_GLITCHES, data_folder

from gwmatter.pipeline import train
from gwmatter.tracking import load_model

MODELS = {
    "remnant": ("remnant", ["experiment=shipped_remnant"]),
    "remnant-eos": ("remnant", ["experiment=shipped_remnant", "dataset.max_mass=true"]),
    "ejecta-dynamical": ("remnant", ["experiment=shipped_ejecta"]),
    "ejecta-disc": ("remnant", ["experiment=shipped_disc"]),
    "supernova-fine": ("supernova", ["experiment=shipped_supernova"]),
    "supernova-fine-slope": ("supernova", ["experiment=shipped_slope"]),
    "supernova-detector": ("supernova", ["experiment=shipped_detector"]),
    "supernova-ridge": ("supernova", ["experiment=shipped_ridge"]),
}
IN_REAL_NOISE = ("supernova-detector", "supernova-ridge")


def real_noise(folder):
    """Overrides that add the real strain and glitches which are set apart for training. The
    studies score on the other folder of strain, and on the other glitches."""
    more, glitches = data_folder() / "more-strain", Path(folder) / "glitches.npz"
    np.savez(glitches, whitened=np.load(more / "glitches.npz")["whitened"][TRAINING_GLITCHES])
    return [f"dataset.noise=[O3,O3,O4,ET,CE,'{more}']", f"dataset.glitches={glitches}"]


def main():
    for name in sys.argv[1:] or MODELS:
        problem, overrides = MODELS[name]
        with tempfile.TemporaryDirectory() as scratch:
            real = real_noise(scratch) if name in IN_REAL_NOISE else []
            result = train(*overrides, *real, "register=false", "tracking.experiment=shipped")
        model = load_model(f"runs:/{result.run_id}/model")
        print(f"{name}: {model.about['scores']}")
        del model.about["source"], model.about["run"]
        model.save(ROOT / "src" / "gwmatter" / problem / "data" / name)


if __name__ == "__main__":
    main()
