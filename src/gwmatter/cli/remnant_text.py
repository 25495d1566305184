"""The verdicts of ``gwmatter remnant``, as text."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from gwmatter.cli.output import paragraph, table
from gwmatter.learn.scoring.summary import percent

if TYPE_CHECKING:
    import pandas as pd

    from gwmatter.remnant import Verdict

_MEANINGS = {
    "prompt": "a black hole within 2 ms",
    "short_lived": "collapses after 2 to 5 ms",
    "long_lived": "collapses after 5 to 25 ms",
    "hypermassive": "collapses after 2 to 25 ms",
    "surviving": "lasts beyond 25 ms, and may still collapse",
}
_EJECTA = {"dynamical": "dynamical ejecta", "disc": "disc"}
# Simulations of discs unbind from a fifth to two fifths of them.
_WIND = 0.3
# In solar masses. The models are good to a factor of three, so the first may match GW170817.
_BRIGHT, _FAINT = 0.015, 0.007


def in_full(name: str, verdict: Verdict) -> str:
    from gwmatter.remnant.evidence.assumptions import OTHER_MODEL, WEAK_SPLIT

    def beneath(sentence: str) -> list[str]:
        return [paragraph(sentence, "  ")] * (sentence in verdict.assumptions) + [""]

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
        *_alert(verdict),
        "",
        table(side_by_side, "  "),
        *beneath(OTHER_MODEL),
    ]
    if len(verdict.probabilities) > 2:
        rows = [
            [label, percent(chance), f"({_interval(verdict, label)})", _MEANINGS[label]]
            for label, chance in verdict.probabilities.items()
        ]
        lines += [table(rows, "  "), *beneath(WEAK_SPLIT)]
    masses = [
        [_EJECTA[kind], _mass(mass["median"]), f"({_mass(mass['low'])} to {_mass(mass['high'])})"]
        for kind, mass in verdict.ejecta.items()
    ]
    lines += [
        table([[*row, "solar masses"] for row in masses], "  "),
        "",
        f"{name}: {verdict.samples} samples, with medians" if verdict.samples > 1 else f"{name}:",
        f"  {', '.join(measured)}",
        f"Heavier body is a black hole: {percent(verdict.black_hole_primary)}. Outside the "
        f"training data: {percent(verdict.outside_training)}.",
        f"Model: {verdict.model}",
        *(
            paragraph(sentence, "  - ")
            for sentence in verdict.assumptions
            if sentence not in (OTHER_MODEL, WEAK_SPLIT)
        ),
        "",
    ]
    warning = " ".join(["Do not rely on this answer.", *verdict.doubts])
    return "\n".join([*lines, paragraph(_advice(verdict) if verdict.trusted else warning)])


def in_rows(verdicts: dict[str, Verdict]) -> str:
    sets = [f"eos={name}" for name in next(iter(verdicts.values())).prompt_by_eos]
    rows = [["file", "prompt", "90% interval", *sets, "ejecta", "disc", "black hole", "trusted"]]
    for name, verdict in verdicts.items():
        prompt = [percent(verdict.probabilities["prompt"]), _interval(verdict, "prompt")]
        cautions = [percent(verdict.black_hole_primary), "yes" if verdict.trusted else "no"]
        masses = [_mass(mass["median"]) for mass in verdict.ejecta.values()]
        rows.append([name + _mock_mark(verdict), *prompt, *_by_eos(verdict), *masses, *cautions])
    sentences: dict[str, list[str]] = {}
    for name, verdict in verdicts.items():
        for sentence in _alert(verdict) + verdict.assumptions + verdict.doubts:
            sentences.setdefault(sentence, []).append(Path(name).name)
    notes = [
        paragraph(
            f"{'All' if len(names) == len(verdicts) else ', '.join(names)}: {sentence}", "  - "
        )
        for sentence, names in sentences.items()
    ]
    return "\n".join([table(rows), "", *notes])


def of_each(answers: pd.DataFrame, listed: bool) -> str:
    """A line for each binary if they are to be ``listed``, and a summary."""
    stars = answers["prompt"].notna()
    summary = f"{len(answers)} binaries, of which {answers['trusted'].sum()} have a trusted answer."
    if stars.any():
        summary += f" Prompt collapse averages {percent(answers['prompt'].mean())}."
    if not stars.all():
        summary += f" {(~stars).sum()} hold a black hole, and get no answer."
    if not listed:
        return summary
    names = list(answers)
    first = names[:1] if names[0] != "mass_1_source" else []
    later = names[names.index("prompt") + 1 : names.index("prompt_low")]
    rows = [[*(first or ["row"]), "masses", "prompt", "90% interval", *later, "trusted"]]
    for number, row in enumerate(answers.to_dict("records"), 1):
        chances = ["-"] * (2 + len(later))
        if stars.iloc[number - 1]:
            ends = f"{percent(row['prompt_low'])} to {percent(row['prompt_high'])}"
            chances = [percent(row["prompt"]), ends, *(percent(row[name]) for name in later)]
        name = "".join(filter(str.isprintable, row[first[0]]))[:40] if first else str(number)
        masses = f"{row['mass_1_source']:.3f} + {row['mass_2_source']:.3f}"
        rows.append([name, masses, *chances, "yes" if row["trusted"] else "no"])
    return "\n".join([table(rows), "", summary])


def _alert(verdict: Verdict) -> list[str]:
    if verdict.event is None:
        return []
    kinds = sorted(verdict.event["classification"].items(), key=lambda pair: -pair[1])
    chances = ", ".join(f"{kind} {percent(chance)}" for kind, chance in kinds)
    return [
        f"Alert {verdict.event['name']}".strip() + (chances and f", classified as {chances}") + "."
    ]


def _mass(solar_masses: float, digits: int = 2) -> str:
    return f"{float(f'{solar_masses:.{digits}g}'):f}".rstrip("0")


def _by_eos(verdict: Verdict) -> list[str]:
    return ["-" if chance is None else percent(chance) for chance in verdict.prompt_by_eos.values()]


def _mock_mark(verdict: Verdict) -> str:
    return " (MOCK EVENT)" if verdict.mock else ""


def _interval(verdict: Verdict, label: str) -> str:
    return " to ".join(map(percent, verdict.intervals[label]))


def _advice(verdict: Verdict) -> str:
    if verdict.black_hole_primary > 0.25:
        return (
            "For follow-up: the heavier body may well be a black hole, and all of the above holds "
            "only if it is not. Any kilonova then depends on the lighter star being torn apart, "
            "so search deep and red."
        )
    dynamical, disc = verdict.ejecta["dynamical"], verdict.ejecta["disc"]
    most = dynamical["high"] + _WIND * disc["high"]
    unbound = dynamical["median"] + _WIND * disc["median"]
    opening = (
        f"For follow-up: the ejecta and a wind of {_WIND:.0%} of the disc come to about "
        f"{_mass(unbound, 1)} solar masses, or perhaps up to {_mass(most, 1)}. GW170817's kilonova "
        "took about 0.05."
    )
    if unbound < _FAINT:
        return (
            f"{opening} Expect a fainter, redder kilonova. That does not mean no light: search "
            "early, deep and red."
        )
    if unbound < _BRIGHT:
        return f"{opening} Expect a somewhat fainter kilonova, and observe early in blue and red."
    if verdict.probabilities["prompt"] > 0.5:
        return f"{opening} Expect a bright kilonova, but a red one if the collapse is prompt."
    return f"{opening} Expect a bright kilonova. Observe early, and in blue bands too."
