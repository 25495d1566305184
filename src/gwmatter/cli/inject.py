"""``gwmatter inject``"""

from pathlib import Path
from typing import Any

import click

from gwmatter.cli.output import print_json, working
from gwmatter.cli.supernova import channel_option


@click.command()
@click.argument("strain", nargs=-1, type=click.Path(path_type=Path, readable=False))
@channel_option
@click.option("--noise", help="In place of STRAIN: O3, O4, ET, CE or a noise curve's file.")
@click.option("--detectors", default="H1,L1", show_default=True, help="With --noise.")
@click.option("--waveform", metavar="MANIFEST:NAME", help="A simulated waveform.")
@click.option("--eos", help="A phenomenological signal of DD2, IUFSU, FSUGold, SFHx or SFHo.")
@click.option("--slope", type=float, help="A phenomenological signal with this slope in Hz/s.")
@click.option(
    "--family",
    default="plain",
    show_default=True,
    help="Of a phenomenological signal: plain is a thin, straight ridge; or realistic.",
)
@click.option(
    "--bounce", required=True, help="GPS or UTC time of the bounce, at the Earth's centre."
)
@click.option("--distance-kpc", type=float)
@click.option("--snr", type=float, help="Network SNR, in place of a distance.")
@click.option("--ra", type=float, help="Right ascension in degrees. [default: random]")
@click.option("--dec", type=float, help="Declination in degrees.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="The folder to write to."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def inject(strain: tuple[Path, ...], detectors: str, as_json: bool, **options: Any) -> None:
    """Add a supernova to copies of strain, to rehearse a verdict."""
    with working("Injecting"):
        from gwmatter.supernova import injection

        made = injection.inject(strain, detectors=detectors.upper().split(","), **options)
    if as_json:
        print_json(made)
        return
    click.echo(
        f"Injected {made['signal']} (slope {made['slope']:.0f} Hz/s) at "
        f"{made['distance_kpc']:.3g} kpc, network SNR {made['snr']:.1f}:\n"
        f"  --bounce {made['bounce']:.4f} --ra {made['ra']:.3f} --dec {made['dec']:.3f}"
    )
    click.echo("\n".join(made["files"]))
