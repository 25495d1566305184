"""``gwmatter threshold``"""

from pathlib import Path

import click

from gwmatter.cli.options import check_figure_path, open_model
from gwmatter.cli.output import paragraph, print_json, table, working


@click.command()
@click.option(
    "--eos", default="current", show_default=True, help="current, pulsars, a named EOS, or a path."
)
@click.option(
    "--mass-ratio",
    type=float,
    multiple=True,
    help="From 0.5 to 1; repeat it for several. [default: 1 down to 0.6]",
)
@click.option("--model", help="A registry URI or an exported folder. [default: the shipped model]")
@click.option("--trust", is_flag=True, help="Let the model's folder name classes of any package.")
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the curve to this file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a mass ratio.")
def threshold(
    eos: str,
    mass_ratio: tuple[float, ...],
    model: str | None,
    trust: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Above what total mass does a binary collapse promptly?"""
    check_figure_path(plot)
    with working("Finding the threshold"):
        from gwmatter.remnant import thresholds

        ensemble, judge = thresholds.eos_for_threshold(eos), open_model(model, trust)
        found = thresholds.threshold(ensemble, mass_ratio or thresholds.MASS_RATIOS, model=judge)
    if as_json:
        for each in found:
            print_json(each.to_dict())
    else:
        rows = [["mass ratio", "threshold mass", "90% interval"]]
        for each in found:
            texts = "{median:.2f}", "{low:.2f} to {high:.2f}"
            rows.append(
                [f"{each.mass_ratio:.3g}", *(t.format(**each.threshold_mass) for t in texts)]
            )
        meaning = "Above this total mass, in solar masses, prompt collapse is likelier than not."
        click.echo("\n".join([table(rows), "", paragraph(f"{meaning} {ensemble.description}")]))
    if plot:
        with working("Drawing"):
            from gwmatter.remnant.plots import threshold_figure

            lowest = min(0.6, *(each.mass_ratio for each in found))
            ratios = [lowest + (1 - lowest) * step / 16 for step in range(17)]
            curve = thresholds.threshold(ensemble, ratios, model=judge)
            threshold_figure(ensemble.name, curve).savefig(plot, dpi=150)
