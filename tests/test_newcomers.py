"""The manual, followed to the letter. `make test-wheel` runs this against the installed wheel."""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(\w+)(?: title=\"(.+?)\")?\n(.*?)```", re.S)
# The documented commands run on less data, to keep the tests quick.
SMALLER = {
    "dataset=supernovae": "dataset.events=400 trainer.max_epochs=1",
    "dataset=cwb": "trainer.max_epochs=1",
    "tune=optuna": "tune.trials=2",
    "train": "split.repeats=1",
}


@pytest.fixture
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_documented_commands_run(page, environment):
    """Blocks marked `sh` and `python` run in order, and one with a title is saved as that file."""
    write_users_files()
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text)
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], check=True, env=environment)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                words = shlex.split(line, comments=True)
                extra = " ".join(
                    more
                    for word, more in SMALLER.items()
                    if any(w.startswith(word) for w in words[1:])
                )
                subprocess.run(
                    f"{line.partition('  #')[0]} {extra}", shell=True, check=True, env=environment
                )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_ui_opens(environment):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    page, deadline = b"", time.monotonic() + 90
    with subprocess.Popen(["gwmatter", "ui", "--port", str(port)], env=environment) as server:
        while not page and time.monotonic() < deadline:
            time.sleep(0.3)
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}") as reply:
                page = reply.read()
        server.terminate()
    assert b"MLflow" in page
