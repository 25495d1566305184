"""The Hydra application behind ``train``, ``evaluate`` and ``dataset``."""

import os
import re
import sys
from importlib import resources
from pathlib import Path
from typing import cast

import click
import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from gwmatter.cli import sweep
from gwmatter.cli.options import find_users_modules, using_store
from gwmatter.cli.output import complain, note, with_flags
from gwmatter.cli.tasks import Task, Train
from gwmatter.config import PACKAGE, Config, as_typed, plain_config, upgraded, without_secrets
from gwmatter.errors import InputError, require


def launch(task: Task, arguments: list[str]) -> int:
    _check_config_folder(arguments)

    def job(config: DictConfig) -> None:
        _job(task, config)

    # Hydra would otherwise print its errors over many lines and exit with status 1.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        safe = [as_typed(text) for argument in arguments for text in without_secrets(argument)]
        sys.argv = [f"gwmatter {task.command.split()[0]}", *safe]
        with sweep.closing(task):
            hydra.main(f"pkg://{PACKAGE}", "config", version_base="1.3")(job)()
    except sweep.JobsFailed:
        return 1
    except MissingConfigException as error:
        options = f"; choose from {', '.join(error.options)}" if error.options else ""
        raise InputError(f"there is no config {error.missing_cfg_file}{options}") from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise InputError(" ".join(str(error).split("\n\n")[0].splitlines()[:4])) from None
    return 0


def _job(task: Task, config: DictConfig) -> None:
    context = HydraConfig.get()
    # The store and the data are where the command was typed, whatever hydra.job.chdir says.
    os.chdir(context.runtime.cwd)
    folders = [
        each.path for each in context.runtime.config_sources if each.provider == "command-line"
    ]
    if context.mode == RunMode.MULTIRUN:
        return sweep.submit(task, config, context, folders)
    find_users_modules(*folders)
    try:
        task(plain_config(config, context), None)
    except (InputError, OmegaConfBaseException) as error:
        # Hydra would put a line of its own before the message.
        complain(with_flags(str(error)))
        raise SystemExit(2) from None


def repeat(run_id: str) -> int:
    """Run a stored config again, and say whether its metrics came out the same."""
    with using_store() as store:
        from gwmatter.tracking.runs import Run

        stored = Run(store, run_id).read_yaml("config")
        require("command" in stored, f"config.yaml of run {run_id} is damaged")
        require(
            "models" not in stored, f"run {run_id} trained nothing; run `gwmatter evaluate` again"
        )
        config, earlier = upgraded(cast(Config, stored)), store.client.get_run(run_id).data
    config["tracking"]["uri"] = store.uri
    # Sums over threads round differently, and relative paths start from the run's folder.
    os.environ["OMP_NUM_THREADS"] = earlier.params["threads"]
    if Path(config["command"]["folder"]).is_dir():
        os.chdir(config["command"]["folder"])
    find_users_modules()
    result = Train(resume=False)(config, None)
    changed = [
        name
        for name, value in result.metrics.items()
        if abs(value - earlier.metrics.get(name, value)) > 1e-9
    ]
    if result.plan.data.fingerprint != earlier.tags["dataset_fingerprint"]:
        note(f"The data have changed since run {run_id}.")
    click.echo(
        f"Against run {run_id}: "
        + (f"{len(changed)} metrics differ." if changed else "the same metrics.")
    )
    return int(bool(changed))


def _check_config_folder(arguments: list[str]) -> None:
    """Hydra silently prefers a shipped config to a user's of the same name."""
    match = re.search(r"(?:^|\0)(?:--config-dir|-cd)[\0=]([^\0]+)", "\0".join(arguments))
    if match is None:
        return
    shipped = Path(str(resources.files(PACKAGE)))
    for path in shipped.glob("*/*.yaml"):
        own = Path(match[1]) / path.relative_to(shipped)
        require(
            not own.exists() or own.read_bytes() == path.read_bytes(),
            f"{own} has the name of a shipped config, which Hydra would use instead; rename it",
        )
