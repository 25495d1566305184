"""``gwmatter train``"""

import click

from gwmatter.errors import require


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.option("--repeat", metavar="RUN_ID")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def train(repeat: str | None, arguments: tuple[str, ...]) -> int:
    """Train, score and register a model; -m sweeps."""
    from gwmatter.cli import hydra_app, tasks

    if repeat is None:
        return hydra_app.launch(tasks.Train(), list(arguments))
    require(not arguments, "--repeat takes a run's id and no overrides")
    return hydra_app.repeat(repeat)
