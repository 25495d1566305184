"""The Hydra application behind ``gwmatter train``."""

import os
import re
import shlex
import sys
from importlib import resources
from pathlib import Path
from typing import Any

import click
import hydra
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from gwmatter.cli import sweep
from gwmatter.cli.output import complain, note, table, working
from gwmatter.config import PACKAGE, plain_config
from gwmatter.errors import InputError, require
from gwmatter.tracking.credentials import redact


def launch(arguments: list[str]) -> int:
    _check_config_folder(arguments)
    sys.argv = ["gwmatter train", *filter(None, map(_prepare, arguments))]
    # Hydra would otherwise print its errors over many lines and exit with status 1.
    os.environ["HYDRA_FULL_ERROR"] = "1"
    try:
        with sweep.closing():
            hydra.main(f"pkg://{PACKAGE}", "config", version_base="1.3")(job)()
    except sweep.JobsFailed:
        return 1
    except MissingConfigException as error:
        options = f"; choose from {', '.join(error.options)}" if error.options else ""
        raise InputError(f"there is no config {error.missing_cfg_file}{options}") from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise InputError(" ".join(str(error).split("\n\n")[0].splitlines()[:4])) from None
    return 0


def job(config: DictConfig) -> None:
    context = HydraConfig.get()
    if context.mode == RunMode.MULTIRUN:
        return sweep.run_job(plain_config(config, context))
    try:
        _run_and_print(plain_config(config, context))
    except (InputError, OmegaConfBaseException) as error:
        # Hydra would put a line of its own before the message.
        complain(error)
        raise SystemExit(2) from None


def repeat(run_id: str) -> int:
    """Run a stored config again, and say whether its metrics came out the same."""
    with working("Reading the run"):
        from gwmatter.tracking.runs import Run
        from gwmatter.tracking.store import open_store

        store = open_store()
        config, earlier = Run(store, run_id).read_config(), store.client.get_run(run_id).data
    config["tracking"]["uri"] = store.uri
    # Sums over threads round differently, and relative paths start from the run's folder.
    os.environ["OMP_NUM_THREADS"] = earlier.params["threads"]
    if Path(config["command"]["folder"]).is_dir():
        os.chdir(config["command"]["folder"])
    result = _run_and_print(config)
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


def _run_and_print(config: dict[str, Any]) -> Any:
    with working("Loading"):
        from gwmatter import pipeline
        from gwmatter.learn.summary import HEADLINE, with_interval

    result = pipeline.run(config)
    first = [
        f"{name}_{label}" for name in ("log_loss", "mcc") for label in result.plan.data.classes[:1]
    ]
    names = [
        *HEADLINE,
        *first * (len(result.plan.data.classes) > 2 and result.plan.data.is_table),
        "answered",
    ]
    click.echo(f"{result.plan.run_name}\n  {result.plan.data.description}\n  run {result.run_id}")
    rows = [(name, with_interval(result.metrics, name)) for name in names if name in result.metrics]
    click.echo(table([("held out", "score [90% interval]"), *rows], "  "))
    click.echo(result.registration)
    click.echo(f"export MLFLOW_TRACKING_URI={shlex.quote(redact(result.store.uri))}")
    return result


def _prepare(argument: str) -> str | None:
    """Keep a URI from Hydra, which saves its overrides, and quote a value that it cannot parse."""
    key, equals, value = argument.partition("=")
    if key.lstrip("+") == "tracking.uri":
        os.environ["MLFLOW_TRACKING_URI"] = value.strip("'\"")
        return "tracking.uri=null"
    if not equals or argument.startswith("-") or value.startswith(("[", "{", "'", '"')):
        return argument
    try:
        OverridesParser.create().parse_overrides([argument])
    except (OverrideParseException, HydraException):
        return f"{key}='" + value.replace("'", r"\'") + "'"
    return argument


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
