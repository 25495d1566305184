"""A supernova's verdict in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gwmatter.cli.output import paragraph, table, with_flags
from gwmatter.learn.scoring.summary import percent

if TYPE_CHECKING:
    from gwmatter.supernova.verdict import Verdict

_MOST_TIMES = 7


def in_full(verdict: Verdict, same_star: bool) -> str:
    notes = [paragraph(with_flags(note), "  - ") for note in verdict.assumptions]
    parts = [paragraph(_detection(verdict))]
    if verdict.ridge:
        parts += [_ridge(verdict), paragraph(_slope(verdict))]
    if verdict.energy:
        parts.append(paragraph(_energy(verdict.energy)))
    if verdict.ridge:
        parts.append(_eos(verdict, same_star))
    return "\n\n".join([*parts, "\n".join([paragraph(f"Models: {verdict.model}"), *notes])])


def _detection(verdict: Verdict) -> str:
    if not verdict.detected:
        return f"No signal is detected ({verdict.false_alarm_text}), so there is no slope or EOS."
    found = f"A signal is detected: {verdict.false_alarm_text}, SNR about {verdict.snr:.0f}."
    if not verdict.ridge:
        return (
            f"{found} It shows no rising ridge, so there is no slope and no EOS. It may be too "
            "faint to show one, or it may be no supernova; look at --plot."
        )
    times = verdict.ridge["time"]
    return (
        f"{found} A rising ridge shows from {times[0]:.2f} to {times[-1]:.2f} s after the bounce."
    )


def _ridge(verdict: Verdict) -> str:
    ridge, star = verdict.ridge or {}, verdict.mass_over_radius_squared or {}
    last = len(ridge["time"]) - 1
    count = min(_MOST_TIMES, 2 + last // 8)
    rows = [["time (s)", "ridge (Hz)", "90% interval", "mass / radius²", "90% interval"]]
    for k in (round(step * last / (count - 1)) for step in range(count)):
        time, low, median, high = (column[k] for column in ridge.values())
        _, least, ratio, most = (1e3 * column[k] for column in star.values())
        cells = [f"{time:.2f}", f"{median:.0f}", f"{low:.0f} to {high:.0f}"]
        rows.append([*cells, f"{ratio:.2f}", f"{least:.2f} to {most:.2f}"])
    unit = "  The proto-neutron star's mass / radius² is in 0.001 solar masses per km²."
    return f"{table(rows, '  ')}\n{unit}"


def _slope(verdict: Verdict) -> str:
    text = f"Slope from 0.1 to 0.5 s: {verdict.slope_text}."
    if not (late := verdict.bounce_offset):
        return text
    return (
        f"The bounce time does not fit: the signal suits one about {abs(late):.1f} s "
        f"{'later' if late > 0 else 'earlier'}. Check --bounce. {text} That interval holds the "
        "slopes for both times."
    )


def _energy(energy: dict[str, float]) -> str:
    amount = "under {high:.1e} solar masses, at 95%"
    if "median" in energy:
        amount = "{median:.1e} solar masses (90% interval {low:.1e} to {high:.1e})"
    return f"Energy emitted from 40 to 1,600 Hz in the first 1.5 s: {amount.format(**energy)}."


def _eos(verdict: Verdict, same_star: bool) -> str:
    if verdict.probabilities is None or verdict.probabilities_same_star is None:
        slopes = verdict.class_slopes.values()
        return paragraph(
            "That slope fits none of the equations of state that the model knows, which stand for "
            f"{min(slopes):.0f} to {max(slopes):.0f} Hz/s."
        )
    columns = {"any star or code": verdict.probabilities}
    if same_star:
        columns["only for a star like the training set's"] = verdict.probabilities_same_star
    rows = [
        [name, f"{slope:.0f}", *(percent(column[name]) for column in columns.values())]
        for name, slope in verdict.class_slopes.items()
    ]
    caution = paragraph(
        "A slope alone tells little about the equation of state: it differs as much between stars, "
        "and between simulation codes."
    )
    return f"{caution}\n{table([['EOS', 'its slope (Hz/s)', *columns], *rows], '  ')}"
