"""Every command and its Python counterpart, at the usual size and at ten times that or more."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from functools import partial

import psutil
import requests
from experiments.benchmarks import inputs
from experiments.benchmarks.timing import call, command
from experiments.pages import markdown
from experiments.tools import GWMATTER

from gwmatter import pipeline, remnant, supernova
from gwmatter.supernova.injection import inject
from gwmatter.tracking import leaderboard, registry
from gwmatter.tracking.store import open_store


def row(name, size, measured, python=None):
    return [
        name,
        size,
        f"{measured[0]:.2f}",
        f"{measured[1]:.0f}",
        "" if python is None else f"{python:.2f}",
    ]


def remnants():
    for samples, suffix in (
        (8000, "hdf5"),
        (80_000, "hdf5"),
        (10**6, "hdf5"),
        (8000, "csv"),
        (80_000, "csv"),
        (10**6, "csv"),
        (10**6, "dat"),
    ):
        path = inputs.posterior(samples, suffix)
        yield row(
            "remnant",
            f"{samples:,} samples, {suffix}",
            command("remnant", path, repeats=2),
            call(partial(remnant.predict, path), 2),
        )
    for count in (1000, 10_000):
        inputs.binaries(count).to_csv(path := f"binaries-{count}.csv", index=False)
        measured = command("remnant", path, "--each", "--csv", "answers.csv")
        python = call(partial(remnant.predict_each, path))
        yield row("remnant --each", f"{count:,} binaries", measured, python)
    yield row(
        "threshold", "5 mass ratios", command("threshold", repeats=2), call(remnant.threshold)
    )


def verdicts():
    yield row("--help", "", command("--help", repeats=5))
    yield from remnants()
    for seconds, rate in ((32, 4096), (320, 16384), (4096, 4096)):
        files, bounce, size = (
            inputs.strain(seconds, rate),
            inputs.START + seconds // 2,
            f"{seconds:,} s at {rate // 1024} kHz",
        )
        measured = command(
            "inject",
            *files,
            "--eos",
            "SFHo",
            "--snr",
            40,
            "--bounce",
            bounce,
            "--out",
            f"command-{seconds}",
        )
        yield row(
            "inject",
            size,
            measured,
            call(
                partial(inject, files, bounce=bounce, eos="SFHo", snr=40, out=f"python-{seconds}")
            ),
        )
        files = [f"command-{seconds}/{path}" for path in files]
        yield row(
            "supernova",
            size,
            command("supernova", *files, "--bounce", bounce, repeats=2),
            call(partial(supernova.predict, files, bounce), 2),
        )


def training():
    cases = {
        "217 mergers": [f"dataset.path={inputs.mergers(1)}"],
        "2,170 mergers": [f"dataset.path={inputs.mergers(10)}"],
        "5,000 supernovae": ["dataset=supernovae", "dataset.events=5000"],
        "50,000 supernovae": ["dataset=supernovae", "dataset.events=50000"],
    }
    for size, overrides in cases.items():
        measured = command("train", *overrides)
        yield row("train", size, measured, uncached(call, partial(pipeline.train, *overrides)))


def evaluating():
    events = ("dataset=supernovae", "dataset.seed=1")
    cases = {
        "217 mergers": ("remnant", "csv", f"dataset.path={inputs.mergers(1)}"),
        "2,170 mergers": ("remnant", "csv", f"dataset.path={inputs.mergers(10)}"),
        "1,000 supernovae": ("supernova-fine", "hdf5", *events, "dataset.events=1000"),
        "10,000 supernovae": ("supernova-fine", "hdf5", *events, "dataset.events=10000"),
    }
    for size, (name, suffix, *overrides) in cases.items():
        arguments, out = (f"shipped:{name}", *overrides), f"exported.{suffix}"
        measured = uncached(command, "evaluate", *arguments)
        python = uncached(call, partial(pipeline.evaluate, *arguments))
        yield row("evaluate", size, measured, python)
        measured = uncached(command, "dataset", *overrides, "--out", out)
        python = uncached(call, partial(pipeline.dataset, *overrides, out=out))
        yield row("dataset", size, measured, python)


def uncached(measure, *arguments):
    shutil.rmtree(os.environ["GWMATTER_CACHE"], ignore_errors=True)
    return measure(*arguments)


def store_commands():
    for total in (500, 5000):
        inputs.multiply_runs("mlruns/mlflow.db", total)
        store = open_store()
        ranking = call(
            lambda store=store: [
                board.lead(store) for board in leaderboard.boards(store, {}, None, 20)
            ]
        )
        yield row("runs", f"{total:,} runs", command("runs", repeats=2), ranking)
        yield row(
            "models",
            f"{total:,} runs",
            command("models", repeats=2),
            call(partial(registry.versions, store)),
        )
        yield row("ui", f"{total:,} runs", ui())


def ui(port=5917):
    start = time.perf_counter()
    server = psutil.Popen(
        [*GWMATTER, "ui", "--port", str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        while time.perf_counter() - start < 60:
            with suppress(requests.ConnectionError):
                requests.get(f"http://127.0.0.1:{port}/health", timeout=30).raise_for_status()
                return time.perf_counter() - start, sum(
                    p.memory_info().rss for p in [server, *server.children(True)]
                ) / 1e6
            time.sleep(0.1)
        raise TimeoutError("the UI did not start")
    finally:
        server.terminate()
        server.wait()


def measure():
    header = ["command", "size", "seconds", "peak MB", "seconds in Python, once imported"]
    return {
        "Every command": markdown(
            header, [*verdicts(), *training(), *evaluating(), *store_commands()]
        )
    }
