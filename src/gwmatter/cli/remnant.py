"""``gwmatter remnant``"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gwmatter.cli.options import check_figure_path, open_model
from gwmatter.cli.output import complain, paragraph, percent, print_json, table, working
from gwmatter.errors import InputError, require

if TYPE_CHECKING:
    from gwmatter.remnant import Verdict

_MOST_PLOTTED = 20
_MEANINGS = {
    "prompt": "a black hole within 2 ms",
    "short_lived": "collapses after 2 to 5 ms",
    "long_lived": "collapses after 5 to 25 ms",
    "hypermassive": "collapses after 2 to 25 ms",
    "surviving": "lasts beyond 25 ms, and may still collapse",
}


@click.command()
@click.argument("files", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--mass-1", type=float, help="Solar masses; source frame unless a distance is given.")
@click.option("--mass-2", type=float)
@click.option("--chirp-mass", type=float, help="In place of both masses.")
@click.option("--lambda-tilde", type=float, help="The binary's tidal deformability.")
@click.option("--chi-eff", type=float, help="The effective spin.")
@click.option("--label", help="Which analysis in the file. [default: the low-spin one]")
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
@click.option("--plot", type=click.Path(path_type=Path), help="Draw the samples to this file.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a file.")
def remnant(
    files: tuple[Path, ...],
    eos: str,
    model: str | None,
    trust: bool,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> int:
    """What does this neutron-star merger leave behind?

    FILES are posterior samples, GraceDB events or public alerts.
    """
    check_figure_path(plot)
    require(
        plot is None or len(files) <= _MOST_PLOTTED, f"--plot takes up to {_MOST_PLOTTED} files"
    )
    with working("Loading"):
        from gwmatter.remnant import predict
        from gwmatter.remnant.eos import load_ensemble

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
            complain(error)
            status = 2
            continue
        if as_json:
            print_json({"file": path and str(path)} | verdict.to_dict())
        if plot is None:
            verdict.answers.clear()
        verdicts[name] = verdict
    if verdicts and not as_json:
        click.echo(_rows(verdicts) if len(files) > 1 else _in_full(*next(iter(verdicts.items()))))
    if verdicts and plot:
        with working("Drawing"):
            from gwmatter.remnant.plots import verdict_figure

            verdict_figure(verdicts).savefig(plot, dpi=120)
    return status


def _in_full(name: str, verdict: Verdict) -> str:
    prompt = verdict.probabilities["prompt"]
    measured = [
        f"{key.removesuffix('_source')} {value:.{0 if key == 'lambda_tilde' else 3}f}"
        for key, value in verdict.inputs.items()
        if value is not None
    ]
    names = [f"{eos} (used)" if eos == verdict.eos else eos for eos in verdict.prompt_by_eos]
    side_by_side = [["what is known of the EOS", *names], ["prompt collapse", *_by_eos(verdict)]]
    lines = [
        f"Prompt collapse {percent(prompt)} (90% interval {_interval(verdict, 'prompt')}), "
        f"not prompt {percent(1 - prompt)}{_mock_mark(verdict)}",
        "",
        table(side_by_side, "  "),
        "",
    ]
    if len(verdict.probabilities) > 2:
        rows = [
            [label, percent(share), f"({_interval(verdict, label)})", _MEANINGS[label]]
            for label, share in verdict.probabilities.items()
        ]
        lines += [table(rows, "  "), ""]
    lines += [
        f"{name}: {verdict.samples} samples, with medians" if verdict.samples > 1 else f"{name}:",
        f"  {', '.join(measured)}",
        f"Heavier body is a black hole: {percent(verdict.black_hole_primary)}. Outside the "
        f"training data: {percent(verdict.outside_training)}.",
        f"Model: {verdict.model}",
        *(paragraph(sentence, "  - ") for sentence in verdict.assumptions),
        "",
    ]
    if not verdict.trusted:
        lines.append(paragraph(" ".join(["Do not rely on this answer.", *verdict.doubts])))
    return "\n".join([*lines, paragraph(_advice(verdict))])


def _rows(verdicts: dict[str, Verdict]) -> str:
    sets = [f"eos={name}" for name in next(iter(verdicts.values())).prompt_by_eos]
    rows = [["file", "prompt", "90% interval", *sets, "black hole", "trusted"]]
    for name, verdict in verdicts.items():
        prompt = [percent(verdict.probabilities["prompt"]), _interval(verdict, "prompt")]
        cautions = [percent(verdict.black_hole_primary), "yes" if verdict.trusted else "no"]
        rows.append([name + _mock_mark(verdict), *prompt, *_by_eos(verdict), *cautions])
    sentences: dict[str, list[str]] = {}
    for name, verdict in verdicts.items():
        for sentence in verdict.assumptions + verdict.doubts:
            sentences.setdefault(sentence, []).append(Path(name).name)
    notes = [
        paragraph(
            f"{'All' if len(names) == len(verdicts) else ', '.join(names)}: {sentence}", "  - "
        )
        for sentence, names in sentences.items()
    ]
    return "\n".join([table(rows), "", *notes])


def _by_eos(verdict: Verdict) -> list[str]:
    return ["-" if share is None else percent(share) for share in verdict.prompt_by_eos.values()]


def _mock_mark(verdict: Verdict) -> str:
    from gwmatter.remnant.alerts import MOCK

    return " (MOCK EVENT)" if MOCK in verdict.assumptions else ""


def _interval(verdict: Verdict, label: str) -> str:
    return " to ".join(map(percent, verdict.intervals[label]))


def _advice(verdict: Verdict) -> str:
    prompt = verdict.probabilities["prompt"]
    if verdict.black_hole_primary > 0.25:
        return (
            "For follow-up: the heavier body may well be a black hole, and the odds above "
            "hold only "
            "if it is not. Any kilonova then depends on the lighter star being torn apart, "
            "so search deep and red."
        )
    if prompt > 0.7:
        return (
            "For follow-up: a prompt black hole is likely, so expect a fainter, redder "
            "kilonova than "
            "GW170817's. That does not mean no light: unequal masses can still give a bright one."
        )
    if prompt < 0.3:
        return (
            "For follow-up: the remnant probably outlasts the merger, which favours a bright "
            "kilonova "
            "with early blue light. Observe early, and in blue bands too."
        )
    return (
        "For follow-up: either fate is plausible. Early colours would tell them apart, so "
        "observe early in both blue and red bands."
    )
