"""What the studies share: run a sweep, read its tracked runs, and find the real data."""

import json
import os
import subprocess
import sys
from pathlib import Path

from gwmatter.tracking.runs import Run
from gwmatter.tracking.store import open_store
from gwmatter.tracking.sweeps import jobs_of

ROOT = Path(__file__).parents[1]
GWMATTER = [sys.executable, "-m", "gwmatter"]
# Each simulation's file, and the time of its bounce there.
SIMULATIONS = {
    "s15 LS220": ("multidec/gw_s15.0--LS220--GravA.dat", 0.242),
    "s15 SFHo": ("multidec/gw_s15.0--SFHo--GravA.dat", 0.243),
    "s15 GShen": ("multidec/gw_s15.0--GShen--GravA.dat", 0.254),
    "s11.2": ("multidec/gw_s11.2--LS220--GravA.dat", 0.134),
    "s20": ("multidec/gw_s20.0--LS220--GravA.dat", 0.185),
    "s15 3D pole": ("multidec/gw_s15--3D_pole_cor.dat", 0.2152),
    "s15 3D equator": ("multidec/gw_s15--3D_eqtr_cor.dat", 0.2152),
    "Fornax 11": ("fornax/11_strains_z.txt", 0),
    "Fornax 9a": ("fornax/9a_strains_z.txt", 0),
    # Its bounce is not stated, and is taken to be where the file starts.
    "Chimera": ("chimera_yakunin.dat", 0.263),
    "Kuroda SFHx": ("kuroda_SFHx.dat", 0),
}
# The rows of the file of real glitches that shipped models train on.
TRAINING_GLITCHES = slice(0, None, 2)


def sweep(study, *overrides):
    """The finished runs of a sweep, which is only trained the first time."""
    overrides = [*overrides, "register=false", f"tracking.experiment={study}"]
    subprocess.run([*GWMATTER, "train", "-m", *overrides], check=True, stdout=sys.stderr)
    store = open_store()
    experiments = [store.experiment(study)]
    command = f"`gwmatter train -m {' '.join(overrides)}`"
    parents = store.client.search_runs(experiments, "tags.`gwmatter.sweep` != ''")
    (parent,) = [run for run in parents if run.data.tags["mlflow.note.content"].startswith(command)]
    return [job.run for job in jobs_of(store, parent.info.run_id)]


def pick(runs, **params):
    """The one run with these parameters; a double underscore stands for a dot."""
    wanted = {key.replace("__", "."): str(value) for key, value in params.items()}
    (run,) = [run for run in runs if wanted.items() <= run.data.params.items()]
    return run


def held_out(run):
    return Run(open_store(), run.info.run_id).read_table("held_out")


def data_folder():
    """The real posteriors, strain and waveforms, laid out as the tests expect them."""
    if not os.environ.get("GWMATTER_TEST_DATA"):
        sys.exit("Set GWMATTER_TEST_DATA to the folder of real data; see docs/architecture.md.")
    return Path(os.environ["GWMATTER_TEST_DATA"]).resolve()


def real_manifest(folder, names=SIMULATIONS):
    """Write a manifest of the real simulations, and return its path."""
    waveforms = data_folder() / "waveforms"
    entries = [
        {"name": name, "label": name, "path": str(waveforms / file), "bounce": bounce}
        | {"units": "cm" if name.startswith("Fornax") else "10 kpc"}
        for name, (file, bounce) in SIMULATIONS.items()
        if name in names
    ]
    (Path(folder) / "real.json").write_text(json.dumps(entries))
    return Path(folder) / "real.json"
