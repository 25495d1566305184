"""``gwmatter evaluate``"""

import click


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("-m", "--multirun", is_flag=True, help="Sweep, as over dataset.distance_kpc=1,5,10.")
@click.option("--trust", is_flag=True, help="Let a model name classes of any package.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="MODEL... [OVERRIDE]...")
def evaluate(multirun: bool, trust: bool, arguments: tuple[str, ...]) -> int:
    """Score fitted models on any dataset, as tracked runs.

    A MODEL is a registry URI, an exported folder or shipped:NAME. The overrides are those of
    `gwmatter train` for the dataset and the store.
    """
    from gwmatter.cli import hydra_app, tasks

    return hydra_app.launch(*tasks.evaluation(list(arguments), trust, multirun))
