"""``gwmatter dataset``"""

from pathlib import Path

import click

from gwmatter.errors import require


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="CSV for a table, HDF5 for maps."
)
@click.argument("overrides", nargs=-1, type=click.UNPROCESSED, metavar="[OVERRIDE]...")
def dataset(out: Path, overrides: tuple[str, ...]) -> int:
    """Export what a model would be given, with labels, groups and axes."""
    from gwmatter.cli import hydra_app, tasks

    require(not {"-m", "--multirun"} & set(overrides), "dataset writes one file, and takes no -m")
    return hydra_app.launch(tasks.Export(out), [*overrides, "hydra.mode=RUN"])
