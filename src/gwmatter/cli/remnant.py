"""``gwmatter remnant``"""

from pathlib import Path
from typing import Any

import click

from gwmatter.cli.options import check_figure_path, open_model
from gwmatter.cli.output import complain, note, print_json, with_flags, working
from gwmatter.cli.remnant_text import in_full, in_rows, of_each
from gwmatter.errors import InputError, require

_MOST_PLOTTED = 20
_FOR_ONE_BINARY = (
    "mass_1",
    "mass_2",
    "chirp_mass",
    "lambda_tilde",
    "chi_eff",
    "tidal_prior",
    "votes",
    "plot",
)


def _parse_columns(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        name, _, theirs = pair.partition("=")
        require(name and theirs, f"--column takes NAME=THEIRS, such as lambda_1=l_a, not {pair}")
        columns.setdefault(name.strip(), []).append(theirs)
    return columns


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--mass-1", type=float, help="Solar masses; source frame unless a distance is given.")
@click.option("--mass-2", type=float)
@click.option("--chirp-mass", type=float, help="In place of both masses.")
@click.option("--lambda-tilde", type=float, help="The binary's tidal deformability.")
@click.option("--chi-eff", type=float, help="The effective spin.")
@click.option("--label", help="Which analysis in the file. [default: the low-spin one]")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="NAME=THEIRS",
    callback=_parse_columns,
    help="Read the file's column THEIRS as NAME, or leave it out with ignore=THEIRS.",
)
@click.option(
    "--tidal-prior",
    type=click.Choice(["stars", "flat", "eos"]),
    help="Uniform for each star, flat in lambda_tilde, or from an EOS. [default: the file's]",
)
@click.option(
    "--frame", type=click.Choice(["source", "detector"]), help="Of masses whose names do not tell."
)
@click.option("--distance-mpc", type=float, help="Luminosity distance; overrides the file's.")
@click.option("--redshift", type=float, help="In place of a distance.")
@click.option(
    "--eos",
    default="current",
    show_default=True,
    help="current, pulsars, none, a named EOS, or a path.",
)
@click.option("--model", help="A registry URI or an exported folder. [default: the shipped models]")
@click.option("--trust", is_flag=True, help="Let the model's folder name classes of any package.")
@click.option(
    "--votes", is_flag=True, help="Count each sample's likeliest class, as the paper does."
)
@click.option("--each", is_flag=True, help="The file is a table of binaries: answer for each row.")
@click.option("--csv", type=click.Path(path_type=Path), help="With --each, write the answers here.")
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the verdict to this file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a file, or a row.")
def remnant(
    files: tuple[Path, ...],
    eos: str,
    model: str | None,
    trust: bool,
    each: bool,
    csv: Path | None,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    """What does this neutron-star merger leave behind?

    FILES are posterior samples, GraceDB events or public alerts; with --each, a table of binaries.
    """
    if each:
        return _each(files, csv, as_json, options | {"eos": eos, "plot": plot}, model, trust)
    require(csv is None, "--csv is for --each")
    check_figure_path(plot)
    require(
        plot is None or len(files) <= _MOST_PLOTTED, f"--plot takes up to {_MOST_PLOTTED} files"
    )
    with working("Loading"):
        from gwmatter.remnant import predict
        from gwmatter.remnant.evidence.eos import load_ensemble

        options |= {
            "model": open_model(model, trust),
            "eos": eos if eos.lower() == "none" else load_ensemble(eos),
        }
    verdicts, status = {}, 0
    for path in files or (None,):
        name = str(path or "The binary")
        try:
            with working(f"Reading {name}"):
                verdict = predict(path, **options)
        except InputError as error:
            complain(with_flags(str(error)))
            status = 2
            continue
        if as_json:
            print_json({"file": path and str(path)} | verdict.to_dict())
        if plot is None:
            verdict.answers.clear()
        verdicts[name] = verdict
    if verdicts and not as_json:
        for verdict in verdicts.values():
            verdict.assumptions = list(map(with_flags, verdict.assumptions))
        click.echo(in_rows(verdicts) if len(files) > 1 else in_full(*next(iter(verdicts.items()))))
    if verdicts and plot:
        with working("Drawing"):
            from gwmatter.remnant.plots import verdict_figure

            titled = verdicts if files else {"the binary": verdict}
            verdict_figure(titled).savefig(plot, dpi=150)
    return status


def _each(
    files: tuple[Path, ...],
    csv: Path | None,
    as_json: bool,
    options: dict[str, Any],
    model: str | None,
    trust: bool,
) -> int:
    require(len(files) == 1, "--each takes one table of binaries")
    for name in _FOR_ONE_BINARY:
        given = options.pop(name)
        require(given is None or given is False, f"`{name}` is for one binary; drop it or --each")
    if csv is not None:
        require(csv.resolve().parent.is_dir(), f"--csv {csv}: its folder does not exist")
        require(csv.resolve() != files[0].resolve(), f"--csv {csv} would overwrite the table")
    from gwmatter.files.export import write_csv
    from gwmatter.remnant import predict_each

    answers = predict_each(files[0], model=open_model(model, trust), **options)
    for sentence in answers.attrs["assumptions"]:
        note(with_flags(sentence))
    if csv is not None:
        write_csv(answers, csv)
    if as_json:
        for row in answers.astype(object).where(answers.notna(), None).to_dict("records"):
            print_json(row)
    else:
        click.echo(of_each(answers, listed=csv is None))
    return 0
