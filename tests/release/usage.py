"""What a user of a release did. Run as a script, it leaves that work in the current folder.

Both a release's code and today's run this file, so it uses only what the first manual names, and
`Model`.
"""

import io
import json
import os
import runpy
import sys
from contextlib import chdir, redirect_stdout
from importlib import import_module
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

TABLE = "split.repeats=1 split.splitter.n_splits=2"
MAPS = "dataset=supernovae dataset.events=300 trainer.max_epochs=2"
# Each is registered under its key.
RUNS = {
    "default": f"{TABLE} model.estimator.members=4",
    "lightgbm": f"{TABLE} model=lightgbm",
    "skops": f"{TABLE} model=gbdt",
    "pipeline": f"--config-dir my_conf {TABLE} model=scaled",
    "tuned": f"{TABLE} model=lightgbm tune=optuna tune.trials=2 tune.folds=2 balance=smote",
    "reseeded": "model=ordinal split.seed=1 split.repeats=2 split.splitter.n_splits=2",
    "cnn": f"{MAPS} model=cnn",
    "slope": f"{MAPS} model=dense dataset.slopes=[650,3050]",
}
SWEEP = f"train -m model=lightgbm,gbdt_default {TABLE}"
# A skops file records the names and attributes of gwmatter's estimator too.
PIPELINE = """
estimator:
  _target_: sklearn.pipeline.Pipeline
  steps:
    - [scale, {_target_: sklearn.preprocessing.StandardScaler}]
    - [trees, {_target_: gwmatter.learn.boosting.LightGBM, n_estimators: 10}]
search: {}
"""
BINARY = "remnant --mass-1 1.46 --mass-2 1.27 --lambda-tilde 300 --eos none"
BOUNCE = "--bounce 1264316117"
COMMANDS = ("runs", "models list", "remnant", "supernova", "inject", "ui")


def gwmatter(line):
    """What the command prints. It runs in this process, to import the libraries only once."""
    # What this puts in the environment as it is imported must outlast the command.
    import_module("gwmatter.tracking")
    with (
        mock.patch.object(sys, "argv", ["gwmatter", *line.split()]),
        mock.patch.dict(os.environ),
        chdir("."),
        redirect_stdout(io.StringIO()) as output,
    ):
        try:
            runpy.run_module("gwmatter", run_name="__main__")
        except SystemExit as stop:
            assert not stop.code, f"gwmatter {line}\n{output.getvalue()}"
    return output.getvalue()


def json_lines(line):
    return [json.loads(text) for text in gwmatter(f"{line} --json").splitlines()]


def train(kind, upgrade=""):
    """The new run, as `gwmatter runs` gives it."""
    return new_runs(f"train {RUNS[kind]} register={kind} {upgrade}")[0]


def new_runs(line):
    before = json_lines("runs") if Path("mlruns").exists() else []
    gwmatter(line)
    known = {run["run_id"] for run in before}
    return [run for run in json_lines("runs") if run["run_id"] not in known]


def fixed_inputs(layout):
    """Twenty binaries or maps, for a model's column names or its shape of a row."""
    rng = np.random.default_rng(0)
    if not isinstance(layout[0], str):
        return rng.exponential(size=(20, *layout)).astype("f4")
    ranges = {
        "total_mass": (2.4, 3.4),
        "mass_ratio": (0.6, 1),
        "lambda_tilde": (100, 1200),
        "chi_eff": (-0.05, 0.05),
        "max_mass": (2, 2.5),
    }
    return pd.DataFrame({name: rng.uniform(*ranges[name], 20) for name in layout})


def answers(folder):
    from gwmatter.learn.model import Model

    layout = json.loads((folder / "model.json").read_text())["layout"]
    model = Model.load(folder)
    predictions = model.predict(fixed_inputs(layout)).tolist()
    return {"layout": layout, "classes": model.classes, "predictions": predictions}


def verdict_commands():
    strain = " ".join(map(str, sorted(Path("rehearsal").iterdir())))
    supernova = f"supernova {strain} {BOUNCE}"
    return {
        "default": f"{BINARY} --model exported/default",
        "skops": f"{BINARY} --model exported/skops",
        "shipped remnant": f"{BINARY} --model shipped/remnant",
        "cnn": f"{supernova} --model exported/cnn --slope-model exported/slope",
        "shipped supernova": f"{supernova} --model shipped/supernova-fine "
        "--slope-model shipped/supernova-fine-slope",
    }


def main():
    Path("my_conf/model").mkdir(parents=True)
    Path("my_conf/model/scaled.yaml").write_text(PIPELINE)
    record = {"sweep": new_runs(SWEEP), "single": {kind: train(kind) for kind in RUNS}}
    for kind in RUNS:
        gwmatter(f"models export models:/{kind}/1 exported/{kind}")
    gwmatter(f"inject --noise O3 --eos SFHo --snr 40 {BOUNCE} --out rehearsal")
    folders = [*Path("exported").iterdir(), *Path("shipped").iterdir()]
    record |= {
        "runs": json_lines("runs"),
        "models": json_lines("models"),
        "answers": {str(folder): answers(folder) for folder in folders},
        "verdicts": {name: json_lines(line)[0] for name, line in verdict_commands().items()},
        "help": {command: gwmatter(f"{command} --help") for command in COMMANDS},
        "modules": {
            name: module.__file__
            for name, module in sys.modules.items()
            if name.partition(".")[0] == "gwmatter"
        },
    }
    Path("record.json").write_text(json.dumps(record))


if __name__ == "__main__":
    main()
