"""``gwmatter supernova``"""

from pathlib import Path

import click

from gwmatter.cli.options import check_figure_path, open_model
from gwmatter.cli.output import print_json, working
from gwmatter.cli.supernova_text import in_full

channel_option = click.option(
    "--channel",
    "channels",
    multiple=True,
    metavar="NAME",
    help="The strain channel, in a file that has several. Repeat it for each detector.",
)


@click.command()
@click.argument("strain", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--bounce", required=True, help="GPS or UTC time of the bounce, at the Earth's centre."
)
@click.option("--ra", type=float, help="Right ascension in degrees.")
@click.option("--dec", type=float, help="Declination in degrees.")
@click.option(
    "--distance-kpc", type=float, help="Also give the energy that was emitted, or a limit on it."
)
@channel_option
@click.option("--model", help="The EOS classifier: a registry URI or a folder. [default: shipped]")
@click.option("--slope-model", help="The estimator of the ridge or its slope, likewise.")
@click.option("--search-model", help="The detector of signals, likewise.")
@click.option(
    "--same-star",
    is_flag=True,
    help="Also show the EOS probabilities that hold only for a star like the training set's.",
)
@click.option("--trust", is_flag=True, help="Let a model's folder name classes of any package.")
@click.option(
    "--plot",
    type=click.Path(path_type=Path),
    help="Draw the map, the ridge and the star to this file.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def supernova(
    strain: tuple[Path, ...],
    bounce: str,
    ra: float | None,
    dec: float | None,
    distance_kpc: float | None,
    channels: tuple[str, ...],
    model: str | None,
    slope_model: str | None,
    search_model: str | None,
    same_star: bool,
    trust: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Find a supernova in strain, and measure its ridge and its star."""
    check_figure_path(plot)
    with working("Analysing the strain"):
        from gwmatter.supernova import predict

        verdict = predict(
            strain,
            bounce,
            ra=ra,
            dec=dec,
            distance_kpc=distance_kpc,
            channels=channels,
            model=open_model(model, trust),
            slope_model=open_model(slope_model, trust),
            search_model=open_model(search_model, trust),
        )
        if plot:
            from gwmatter.supernova.plots import verdict_figure

            verdict_figure(verdict).savefig(plot, dpi=120)
    if as_json:
        print_json(verdict.to_dict())
    else:
        click.echo(in_full(verdict, same_star))
