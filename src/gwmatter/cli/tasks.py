"""What ``train``, ``evaluate`` and ``dataset`` do with a config, alone or as a job of a sweep."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import click

from gwmatter.cli.options import find_users_modules
from gwmatter.cli.output import note, working
from gwmatter.config import Config, as_typed, without_secrets

if TYPE_CHECKING:
    from gwmatter.pipeline import Result


class Task(Protocol):
    @property
    def command(self) -> str:
        """The words that tell this task from another."""

    def __call__(self, config: Config, parent: str | None, /) -> object:
        """In the sweep ``parent`` it only notes its progress: the sweep ends with a ranking."""


@dataclass
class Train:
    resume: bool = True
    command = "train"

    def __call__(self, config: Config, parent: str | None) -> Result:
        with working("Loading"):
            from gwmatter import pipeline
            from gwmatter.cli import scores

        result = pipeline.run(config, parent, self.resume)
        if parent:
            state = "Skipped, already finished" if result.skipped else "Finished"
            note(f"{state}: {result.plan.run_name}. {result.registration}")
        else:
            scores.print_run(result.plan.run_name, result.plan.data, result)
            click.echo(result.registration)
            scores.print_store(result.store)
        return result


@dataclass
class Evaluate:
    models: list[str]
    trust: bool

    @property
    def command(self) -> str:
        return " ".join(["evaluate", *self.models])

    def __call__(self, config: Config, parent: str | None) -> None:
        from gwmatter.cli import scores
        from gwmatter.pipeline.evaluating import evaluations
        from gwmatter.tracking.leaderboard import boards_of

        runs = []
        for result in evaluations(config, self.models, self.trust, parent):
            runs.append(result.store.client.get_run(result.run_id))
            if parent:
                note(f"Finished: {result.name}.")
            else:
                scores.print_run(result.name, result.data, result)
                click.echo(f"  Mind that {result.overlap}.\n" * bool(result.overlap))
        if not parent:
            for board in boards_of(runs) if len(runs) > 1 else ():
                scores.print_board(result.store, board, compare_all=True)
            scores.print_store(result.store)


@dataclass
class Export:
    out: Path
    command = "dataset"

    def __call__(self, config: Config, parent: str | None) -> None:
        with working("Loading"):
            from gwmatter.pipeline.exporting import export

        click.echo(f"Wrote {export(config, self.out).description} to {self.out}")


def evaluation(arguments: list[str], trust: bool, multirun: bool) -> tuple[Evaluate, list[str]]:
    """The task and Hydra's arguments, from models, overrides and Hydra's options in any order."""
    with working("Loading"):
        from gwmatter.pipeline.evaluating import with_own_dataset

    overrides: list[str] = []
    models, options = [], ["--multirun"] * multirun
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if argument.startswith("-") or before in ("--config-dir", "-cd", "--cfg", "-c"):
            options.append(argument)
        elif re.match(r"[+~]*[\w.@/]+=", argument) and not Path(argument).is_dir():
            overrides += map(as_typed, without_secrets(argument))
        else:
            models.append(argument)
    if trust:
        find_users_modules()
    return Evaluate(models, trust), [*options, *with_own_dataset(models, overrides, trust)]
