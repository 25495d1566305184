"""The commands of ``make run``, beside those of the first release, run by that release's code."""

import json
import os
import re
import shutil
import subprocess
import tarfile
import time
from pathlib import Path

from experiments.pages import markdown
from experiments.tools import GWMATTER, ROOT

FIRST_RELEASE = "b9e955746bbe41af1324cb819bd016e490fb383a"


def first_release():
    """Its checkout, with its configs inside its package."""
    subprocess.run(["git", "-C", ROOT, "archive", "-o", Path("0.tar").resolve(), FIRST_RELEASE])
    with tarfile.open("0.tar") as archive:
        archive.extractall(folder := Path("release").resolve(), filter="data")
    shutil.copytree(folder / "conf", folder / "src/gwmatter/conf")
    return folder


def make_run(checkout, name):
    recipe = re.search(r"(?ms)^run:.*?\n\n", (checkout / "Makefile").read_text())[0]
    (folder := Path(name).resolve()).mkdir()
    own = {"PYTHONPATH": str(checkout / "src"), "GWMATTER_CACHE": str(folder / "cache")}

    def gwmatter(*arguments):
        return subprocess.check_output([*GWMATTER, *arguments], cwd=folder, env=os.environ | own)

    # Neither should pay for compiling its source.
    gwmatter("train", "--help")
    start = time.perf_counter()
    for line in re.findall(r"(?m)^\t\S+/gwmatter (.+)", recipe):
        gwmatter(*line.split())
    seconds = time.perf_counter() - start
    runs = {run["dataset"]: run for run in map(json.loads, gwmatter("runs", "--json").splitlines())}
    scores = [runs["supernovae"][name] for name in ("log_loss", "accuracy")]
    return [name, seconds, *(f"{score:.4f}" for score in scores)]


def measure():
    old, new = make_run(first_release(), "0.1.0"), make_run(ROOT, "today")
    rows = [[name, f"{t:.0f}", f"{t / old[1]:.2f}", *scores] for name, t, *scores in (old, new)]
    header = ["version", "seconds", "of 0.1.0's", "the CNN's log loss", "its accuracy"]
    return {"make run, after the install": markdown(header, rows)}
