"""Follow a manual to the letter, whether today's or a release's."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"```(\w+)(?: title=\"(.+?)\")?\n(.*?)```", re.S)
# The documented commands run on less data, to keep the tests quick.
SMALLER = {
    "dataset=supernovae": "dataset.events=400 trainer.max_epochs=1",
    "dataset=cwb": "trainer.max_epochs=1",
    "tune=optuna": "tune.trials=2",
    "train": "split.repeats=1",
}


def pages(checkout):
    return [checkout / "README.md", *sorted((checkout / "docs").glob("*.md"))]


def steps(page):
    """(language, title, text) of each block that is run or saved."""
    blocks = BLOCK.findall(page.read_text())
    return [block for block in blocks if block[0] in ("sh", "python") or block[1]]


def environment():
    return os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def write_users_files():
    """Stand-ins for the files that the manual expects its reader to have."""
    import h5py
    from PIL import Image
    from support import posterior, write_chirp

    with h5py.File("GW170817_GWTC-1.hdf5", "w") as file:
        file["lowSpin_posterior"] = posterior().to_records(index=False)
    rng = np.random.default_rng(0)
    rows = [
        f"{2.5 + k / 60:.2f};1.1;{900 - 20 * k};0;{'BH' if k > 25 else 'NS'};E{k % 8}"
        for k in range(40)
    ]
    Path("my_mergers.csv").write_text("\n".join(["Mtot;q;LambdaTilde;ChiEff;Result;EOS", *rows]))
    Path("waveforms").mkdir()
    for name, slope in (
        ("s15_soft", 2000),
        ("s20_soft", 1900),
        ("s15_stiff", 1400),
        ("s20_stiff", 1300),
    ):
        write_chirp(f"waveforms/{name}.dat", slope, bounce=0.24)
    for k in range(20):
        Path(f"my_maps/{'ab'[k % 2]}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(255, size=(40, 40), dtype="u1")).save(
            f"my_maps/{'ab'[k % 2]}/{k}.png"
        )


def follow(blocks):
    """Blocks marked `sh` and `python` run in order, and one with a title is saved as that file."""
    write_users_files()
    for language, title, text in blocks:
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text)
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], check=True, env=environment())
        else:
            for line in text.replace("\\\n", " ").splitlines():
                subprocess.run(_smaller(line), shell=True, check=True, env=environment())


def _smaller(line):
    arguments = shlex.split(line, comments=True)[1:]
    extra = [more for word, more in SMALLER.items() if any(a.startswith(word) for a in arguments)]
    return " ".join([line.partition("  #")[0], *extra])
