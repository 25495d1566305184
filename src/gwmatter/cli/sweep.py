"""A sweep: one parent run, jobs that fail alone, and a leaderboard at the end."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING

import click
from hydra.conf import HydraConf
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf, flag_override
from omegaconf.errors import OmegaConfBaseException

from gwmatter.cli.options import find_users_modules, using_store
from gwmatter.cli.output import complain, note, show_messages
from gwmatter.cli.tasks import Evaluate, Task
from gwmatter.cli.value_sweeps import ValueSweeps, jobs_within, take_value_sweeps
from gwmatter.config import Config, shown_overrides, typed_overrides
from gwmatter.errors import InputError

if TYPE_CHECKING:
    from gwmatter.cli.workers import Workers

# Workers and Slurm jobs inherit the environment, which is how they learn of their parent.
_PARENT = "GWMATTER_SWEEP"


class JobsFailed(Exception):
    """Raised once every job has had its turn."""


@dataclass
class _State:
    """Hydra builds the callback itself, so this is how the command and the callback meet."""

    command: str = ""
    workers: Workers | None = None
    values: ValueSweeps = field(default_factory=dict)


_state = _State()


class OpenSweep(Callback):
    def on_multirun_start(self, config: DictConfig, **_: object) -> None:
        swept = [
            f"{key}={values}" for key, values in (config.hydra.sweeper.get("params") or {}).items()
        ]
        self._typed = typed_overrides(config.hydra)
        overrides = shown_overrides(self._typed)
        parsed = {
            o.key_or_group: o for o in OverridesParser.create().parse_overrides(swept + overrides)
        }
        jobs = prod(len(list(o.sweep_iterator())) for o in parsed.values() if o.is_discrete_sweep())

        with flag_override(config, "readonly", False):
            _take_over_launcher(config, jobs)
        from gwmatter.tracking.store import open_store, store_faults
        from gwmatter.tracking.sweeps import open_sweep

        try:
            with flag_override(config, "readonly", False), store_faults():
                store = open_store(config.tracking.uri, create=True)
                # Hydra saves this config in the sweep's folder.
                config.tracking.uri = None
                experiment = str(config.tracking.experiment)
                parent = open_sweep(store, experiment, _state.command, overrides, swept)
                os.environ |= {_PARENT: parent, "MLFLOW_TRACKING_URI": store.uri}
        except (InputError, OmegaConfBaseException) as error:
            # Hydra turns a callback's exceptions into warnings, and carries on.
            complain(error)
            raise SystemExit(2) from None
        _state.values = take_value_sweeps(config, self._typed) if _state.workers else {}

    def on_multirun_end(self, config: DictConfig, **_: object) -> None:
        if _state.values:
            # Hydra's record of the sweep has only the first of those values.
            config.hydra.overrides.task = self._typed
            OmegaConf.save(config, Path(config.hydra.sweep.dir, "multirun.yaml"))


def submit(task: Task, config: DictConfig, hydra: HydraConf, folders: list[str]) -> None:
    """``folders`` hold the user's configs, and perhaps the modules that those name."""
    for plain in jobs_within(config, hydra, _state.values):
        job = partial(_run, task, plain, folders)
        if _state.workers is not None:
            _state.workers.add((" ".join(plain["command"]["overrides"]), job))
        elif not job():
            raise JobsFailed


@contextmanager
def closing(task: Task) -> Iterator[None]:
    """If a sweep was opened inside the block, see it to its end and print its leaderboard."""
    os.environ.pop(_PARENT, None)
    _state.command, _state.workers, status = task.command, None, "KILLED"
    try:
        yield
        if _state.workers is not None:
            _state.workers.finish()
            if _state.workers.failures:
                raise JobsFailed
        status = "FINISHED"
    except Exception:
        status = "FAILED"
        raise
    finally:
        if _state.workers is not None:
            _state.workers.stop()
        if _PARENT in os.environ:
            _report(os.environ.pop(_PARENT), status, isinstance(task, Evaluate))


def _take_over_launcher(config: DictConfig, jobs: int) -> None:
    """joblib's launcher then only hands each job to workers that outlive each other."""
    from gwmatter.cli.workers import Workers
    from gwmatter.cores import cores

    launcher = config.hydra.launcher
    asked = launcher.get("n_jobs", 1)
    # Fewer workers than cores leaves each more threads.
    count = min(jobs, asked if asked > 0 else cores() + 1 + asked)
    if "n_jobs" in launcher:
        launcher.n_jobs = 1
    if count > 1:
        # Several bars on one terminal would overwrite each other.
        os.environ |= {"OMP_NUM_THREADS": str(max(cores() // count, 1)), "TQDM_DISABLE": "1"}
        # scikit-learn's own estimators are saved through skops, which is slow to import.
        _state.workers = Workers(count, ["skops.io"] * ("sklearn." in str(config.get("model"))))


def _run(task: Task, config: Config, folders: list[str]) -> bool:
    show_messages()
    os.chdir(config["command"]["folder"])
    find_users_modules(*folders)
    # The sweep has opened the store, and left its address in the environment.
    config["tracking"]["uri"] = None
    try:
        task(config, os.environ[_PARENT])
    except Exception as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        complain(f"FAILED {' '.join(config['command']['overrides'])}: {kind}{error}")
        return False
    return True


def _report(parent: str, status: str, is_evaluation: bool) -> None:
    from gwmatter.cli.scores import print_board, print_store
    from gwmatter.tracking.leaderboard import boards_of
    from gwmatter.tracking.standing import mark_standing
    from gwmatter.tracking.sweep_page import draw_curves, show_leaderboard
    from gwmatter.tracking.sweeps import close_sweep

    with using_store() as store:
        jobs = close_sweep(store, parent, status)
        if not jobs or status == "KILLED":
            return
        boards = boards_of([job.run for job in jobs])
        show_leaderboard(store, parent, boards)
        for board in boards:
            mark_standing(store, board.tags["benchmark"])
            print_board(store, board, compare_all=is_evaluation)
        if is_evaluation and (figure := draw_curves(store, parent, jobs)):
            click.echo(f"The curves are in {figure}")
    if unfinished := [job for job in jobs if job.run.info.status != "FINISHED"]:
        for overrides, run in unfinished:
            cause = run.data.tags.get("error", "its process was stopped")
            complain(f"{run.info.status} {overrides}: {cause}")
        count = f"{len(unfinished)} of {len(jobs)}"
        note(f"{count} jobs did not finish; the same command tries them again.")
    print_store(store)
