import os
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
from experiments.tools import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def with_dependencies(*names):
    found, waiting = set(), list(names)
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or ())
            waiting += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return found


@pytest.mark.slow
def test_the_gpu_check_runs_with_every_other_package_hidden():
    site = Path("site").resolve()
    site.mkdir()
    for kept in map(
        metadata.distribution, with_dependencies("torch", "pytorch-lightning", "scikit-learn")
    ):
        for name in {path.parts[0] for path in kept.files} - {
            "..",
            *(path.name for path in site.iterdir()),
        }:
            (site / name).symlink_to(kept.locate_file(name))
    assert not {"pandas", "lal", "mlflow", "hydra", "matplotlib"} & {
        path.name for path in site.iterdir()
    }
    command = ["-S", "-m", "experiments.benchmarks.gpu", "--events", "300", "--out", Path.cwd()]
    only_those = os.environ | {"PYTHONPATH": str(site)}
    subprocess.run([sys.executable, *command], cwd=ROOT, env=only_those, check=True)
    timed = re.findall(r"(?m)^\| ([\w ]+) \| \d+ \| [\d.]+ \|", Path("results.md").read_text())
    networks = [
        path.stem for path in (ROOT / "conf/model").iterdir() if "network:" in path.read_text()
    ]
    assert sorted(timed) == sorted(networks)
    raced = re.findall(r"(?m)^\| (\w+), \d+ epochs \| [\d.]+ \|", Path("results.md").read_text())
    assert raced == ["tuned"] * 3 + ["defaults"]
