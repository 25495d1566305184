"""``gwmatter supernova``"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gwmatter.cli.options import check_figure_path, open_model
from gwmatter.cli.output import paragraph, percent, print_json, table, with_flags, working

if TYPE_CHECKING:
    from gwmatter.supernova.verdict import Verdict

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
@channel_option
@click.option("--model", help="The classifier: a registry URI or a folder. [default: shipped]")
@click.option("--slope-model", help="The slope estimator, likewise.")
@click.option(
    "--same-star",
    is_flag=True,
    help="Also show the EOS probabilities that hold only for a star like the training set's.",
)
@click.option("--trust", is_flag=True, help="Let a model's folder name classes of any package.")
@click.option(
    "--plot", type=click.Path(path_type=Path), help="Draw the map and the ridge to this file."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def supernova(
    strain: tuple[Path, ...],
    bounce: str,
    ra: float | None,
    dec: float | None,
    channels: tuple[str, ...],
    model: str | None,
    slope_model: str | None,
    same_star: bool,
    trust: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Find a supernova in strain, and its equation of state."""
    check_figure_path(plot)
    with working("Analysing the strain"):
        from gwmatter.supernova import predict

        verdict = predict(
            strain,
            bounce,
            ra=ra,
            dec=dec,
            channels=channels,
            model=open_model(model, trust),
            slope_model=open_model(slope_model, trust),
        )
        if plot:
            from gwmatter.supernova.plots import verdict_figure

            verdict_figure(verdict).savefig(plot, dpi=120)
    if as_json:
        print_json(verdict.to_dict())
    else:
        click.echo(_in_full(verdict, same_star))


def _in_full(verdict: Verdict, same_star: bool) -> str:
    chance = verdict.false_alarm_text
    if verdict.slope is None:
        lines = [f"No rising ridge is detected ({chance}), so there is no slope and no EOS."]
    else:
        slope = verdict.slope
        lines = [
            f"A rising ridge is detected: {chance}, SNR about {verdict.snr:.0f}.",
            f"Slope {slope['median']:.0f} Hz/s (90% interval {slope['low']:.0f} to "
            f"{slope['high']:.0f}).",
            "",
        ]
        if verdict.probabilities is None or verdict.probabilities_same_star is None:
            lines.append("That slope fits none of the equations of state that the model knows.")
        else:
            columns = {"any star or code": verdict.probabilities}
            if same_star:
                columns["only for a star like the training set's"] = verdict.probabilities_same_star
            rows = [
                [eos, *(percent(column[eos]) for column in columns.values())]
                for eos in verdict.probabilities
            ]
            lines.append(table([["EOS", *columns], *rows], "  "))
    return "\n".join(
        [
            *lines,
            "",
            f"Models: {verdict.model}",
            *(paragraph(with_flags(s), "  - ") for s in verdict.assumptions),
        ]
    )
