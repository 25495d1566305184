"""Commands in real processes, and small files like those that users have."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import requests

COMMAND = [sys.executable, "-m", "gwmatter"]
QUICK = ("model=lightgbm", "split.repeats=1")
QUICK_MAPS = ("dataset=supernovae", "dataset.events=300", "trainer.max_epochs=2")
GPS = 1264316101


def gwmatter(*arguments, status=0, env=None):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=280,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def json_lines(*arguments, **options):
    return [
        json.loads(line) for line in gwmatter(*arguments, "--json", **options).stdout.splitlines()
    ]


def refusal(*arguments, **options):
    """The one line that bad input gets."""
    done = gwmatter(*arguments, status=2, **options)
    (line,) = done.stderr.splitlines()
    assert not done.stdout
    return line


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        # A shell starts background jobs with Ctrl-C ignored, and children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(condition, seconds=90, step=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(step)
    return result


@contextmanager
def serving(*command, env=None):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [*command, "--port", str(port)], start_new_session=True, env=os.environ | (env or {})
    )

    def is_up():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok

    try:
        wait_for(is_up, step=0.2)
        yield f"http://127.0.0.1:{port}", port
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def all_runs(store):
    return store.client.search_runs(store.experiment_ids(), order_by=["start_time ASC"])


def posterior(count=2000, seed=0):
    """Source-frame samples like GW170817's."""
    rng = np.random.default_rng(seed)
    ratio = rng.uniform(0.75, 1, count)
    mass_1 = 1.186 * (1 + ratio) ** 0.2 / ratio**0.6
    return pd.DataFrame(
        {
            "mass_1_source": mass_1,
            "mass_2_source": mass_1 * ratio,
            "lambda_1": rng.gamma(2, 150, count),
            "lambda_2": rng.gamma(2, 250, count),
            "chi_eff": rng.normal(0, 0.01, count),
        }
    ).round(6)


def write_gwosc(detector, seconds=32, rate=4096, start=GPS, flags=None, edit=None, folder="strain"):
    """White strain with an ASD of 5e-24, in GWOSC's layout."""
    rng = np.random.default_rng([start, ord(detector[0])])
    samples = rng.standard_normal(seconds * rate) * 5e-24 * np.sqrt(rate / 2)
    if edit:
        edit(samples)
    Path(folder).mkdir(exist_ok=True)
    path = Path(folder, f"{detector[0]}-{detector}_GWOSC_R1-{start}-{seconds}.hdf5")
    with h5py.File(path, "w") as file:
        file["strain/Strain"] = samples
        file["strain/Strain"].attrs.update(Xstart=start, Xspacing=1 / rate)
        file["meta/Detector"] = detector
        file["quality/simple/DQShortnames"] = np.array([b"DATA", b"BURST_CAT1", b"BURST_CAT2"])
        file["quality/simple/DQmask"] = np.array(
            [(flags or {}).get(k, 7) for k in range(seconds)], "u4"
        )
    return path


def strain_with(wave, snr, detectors=("H1", "L1"), seconds=32, struck=None, seed=0):
    """White strain with an ASD of 5e-24. The ``struck`` detectors, or all, hold the same ``wave``:
    a function of the seconds after GPS + 16."""
    from gwpy.timeseries import TimeSeries

    struck, rng = struck or detectors, np.random.default_rng(seed)
    samples = wave(np.arange(seconds * 4096) / 4096 - 16).astype(float)
    samples *= snr / np.sqrt(len(struck)) / np.linalg.norm(samples)
    return {
        name: TimeSeries(
            (rng.standard_normal(len(samples)) + samples * (name in struck)) * 5e-24 * 2048**0.5,
            t0=GPS,
            sample_rate=4096,
        )
        for name in detectors
    }


def sweep(start_hz, slope, first=0.08, last=0.7):
    """A wave for ``strain_with`` that has that frequency at 0.1 s."""
    return lambda t: (
        np.sin(2 * np.pi * (start_hz * t + slope / 2 * (t - 0.1) ** 2)) * ((t > first) & (t < last))
    )


def write_chirp(path, slope, bounce=0.2, end=1.0, scale=3e-22):
    """A clean waveform whose frequency is 300 Hz at 0.1 s after the bounce, and rises evenly."""
    after = np.arange(-0.1, end, 1 / 16384)
    phase = 2 * np.pi * (300 * after + slope / 2 * (after - 0.1) ** 2)
    np.savetxt(path, np.column_stack([after + bounce, scale * np.sin(phase) * (after > 0.08)]))
    return Path(path)
