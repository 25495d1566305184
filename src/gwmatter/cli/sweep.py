"""A sweep: one parent run, jobs that fail alone, and a leaderboard at the end."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from multiprocessing import parent_process
from typing import Any

import click
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, flag_override

from gwmatter.cli.output import complain, note, show_messages
from gwmatter.errors import InputError
from gwmatter.tracking.credentials import redact

# Workers and Slurm jobs inherit the environment, which is how they learn of their parent.
_PARENT = "GWMATTER_SWEEP"


class JobsFailed(Exception):
    """Hydra raises this once every job has had its turn."""


class OpenSweep(Callback):
    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        swept = [
            f"{key}={values}" for key, values in (config.hydra.sweeper.get("params") or {}).items()
        ]
        overrides = [text for text in config.hydra.overrides.task if text != "tracking.uri=null"]
        parsed = {
            o.key_or_group: o for o in OverridesParser.create().parse_overrides(swept + overrides)
        }
        jobs = prod(len(list(o.sweep_iterator())) for o in parsed.values() if o.is_discrete_sweep())

        from gwmatter.files.cache import fingerprint
        from gwmatter.learn.cores import cores
        from gwmatter.tracking.store import open_store
        from gwmatter.tracking.sweeps import open_sweep

        with flag_override(config, "readonly", False):
            if config.hydra.launcher.get("n_jobs") == -1:
                # Fewer workers than cores leaves each more threads.
                config.hydra.launcher.n_jobs = min(jobs, cores())
            if (workers := config.hydra.launcher.get("n_jobs", 1)) > 1:
                os.environ["OMP_NUM_THREADS"] = str(max(cores() // workers, 1))
                # Several bars on one terminal would overwrite each other.
                os.environ["TQDM_DISABLE"] = "1"
            uri = config.tracking.uri
            # Hydra saves this config in the sweep's folder.
            config.tracking.uri = None
        try:
            store = open_store(uri, create=True)
            key = fingerprint(sorted(overrides), swept)
            parent = open_sweep(store, str(config.tracking.experiment), " ".join(overrides), key)
        except InputError as error:
            # Hydra turns a callback's exceptions into warnings, and carries on.
            complain(error)
            raise SystemExit(2) from None
        os.environ |= {_PARENT: parent, "MLFLOW_TRACKING_URI": store.uri}


def run_job(config: dict[str, Any]) -> None:
    from gwmatter import pipeline
    from gwmatter.learn.cores import die_with_parent

    show_messages()
    if parent_process() is not None:
        die_with_parent()
    try:
        result = pipeline.run(config, os.environ[_PARENT])
    except Exception as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        complain(f"FAILED {' '.join(config['command']['overrides'])}: {kind}{error}")
        raise JobsFailed from None
    note(
        f"{'Skipped, already finished' if result.skipped else 'Finished'}: "
        f"{result.plan.run_name}. {result.registration}"
    )


@contextmanager
def closing() -> Iterator[None]:
    """If a sweep was opened inside the block, close it and print its leaderboard."""
    os.environ.pop(_PARENT, None)
    status = "KILLED"
    try:
        yield
        status = "FINISHED"
    except Exception:
        status = "FAILED"
        raise
    finally:
        if _PARENT in os.environ:
            _report(os.environ.pop(_PARENT), status)


def _report(parent: str, status: str) -> None:
    from gwmatter.cli.runs import print_board
    from gwmatter.tracking.leaderboard import boards_of
    from gwmatter.tracking.store import open_store
    from gwmatter.tracking.sweeps import close_sweep

    store = open_store()
    jobs = close_sweep(store, parent, status)
    if not jobs or status == "KILLED":
        return
    for board in boards_of(jobs):
        print_board(store, board)
    if unfinished := [job for job in jobs if job.info.status != "FINISHED"]:
        for job in unfinished:
            complain(
                f"{job.info.status} {job.data.tags['gwmatter.overrides']}: "
                f"{job.data.tags.get('error', 'its process was stopped')}"
            )
        note(
            f"{len(unfinished)} of {len(jobs)} jobs did not finish; the same command tries "
            "them again."
        )
    click.echo(f"export MLFLOW_TRACKING_URI={shlex.quote(redact(store.uri))}")
