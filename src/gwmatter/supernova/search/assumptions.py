"""What a verdict tells its reader about the strain, and what was done to it."""

import numpy as np

from gwmatter.supernova.conditioning.gates import Stretch, within
from gwmatter.supernova.physics.axes import COLUMN_SECONDS, LONG, RIDGE_END, RIDGE_START
from gwmatter.supernova.search.observation import Observation
from gwmatter.supernova.search.scan import Scan

_LISTED_GATES = 3


def ridge_fraction(columns: np.ndarray) -> float:
    """The fraction of the slope's time that the marked columns of a long map cover."""
    times = LONG.map_times
    return float(columns[(times >= RIDGE_START) & (times <= RIDGE_END)].mean())


def assumptions(observed: Observation, seen: Scan, bounce: float) -> list[str]:
    """``seen`` is the map that the verdict rests on."""
    strains = observed.strains
    seconds = (
        f"{len(noise) * COLUMN_SECONDS:.0f} s of {strain.detector}"
        for strain, noise in zip(strains, observed.noise, strict=True)
    )
    notes = [
        f"The bounce is taken at GPS {bounce:.3f} at the Earth's centre, within 20 ms.",
        f"The false-alarm probability is measured on {' and '.join(seconds)}"
        + ", slid against each other" * (len(strains) > 1)
        + ".",
    ]
    if len(strains) > 1:
        notes.append(_combination(len(observed.scans) > 1, seen.response is not None))
    for strain in strains:
        if strain.flagged & set((bounce + LONG.map_times).astype(int)):
            notes.append(
                f"{strain.detector} is flagged at the bounce for poor data or a hardware injection."
            )
        if strain.gates:
            notes.append(_gates(strain, bounce))
        if times := [f"{time:+.2f}" for name, time in observed.cut if name == strain.detector]:
            notes.append(
                f"{strain.detector} has a short transient at {', '.join(times)} s after the "
                "bounce, which is cut out."
            )
    if observed.merger:
        notes.append(
            f"A transient at {observed.merger.time:+.2f} s after the bounce matches a merger of "
            f"black holes, with an SNR of {observed.merger.snr:.0f}. It is subtracted and cut out."
        )
    if (last := observed.scans[0].times[-1]) < LONG.map_times[-1]:
        notes.append(f"The strain ends too soon to search beyond {last:.1f} s after the bounce.")
    if lost := ridge_fraction(seen.lost):
        notes.append(
            f"{lost:.0%} of the ridge's time is lost in every detector, so a signal must be "
            "louder to be found, and its slope and SNR rest on the remainder."
        )
    if any(strain.injected for strain in strains):
        notes.append("The strain holds a simulated signal from `gwmatter inject`.")
    return notes


def _combination(sky_known: bool, coherent: bool) -> str:
    if not sky_known:
        return (
            "With no sky position the detectors' energies are added; `ra` and `dec` "
            "would reach further."
        )
    return (
        "The detectors are combined coherently at the given sky position, and also by adding their "
        f"energies. The {'coherent' if coherent else 'added'} map scores higher and is used; the "
        "false-alarm probability counts both tries."
    )


def _gates(strain: Stretch, bounce: float) -> str:
    hidden = ridge_fraction(within(strain.gates, bounce + LONG.map_times))
    nearest = sorted(strain.gates, key=lambda gate: abs(np.mean(gate) - bounce))[:_LISTED_GATES]
    spans = ", ".join(
        f"{start - bounce:+.2f} to {end - bounce:+.2f}" for start, end in sorted(nearest)
    )
    others = len(strain.gates) - len(nearest)
    return (
        f"{strain.detector} is gated from {spans} s after the bounce, tapers included"
        + f", and at {others} other times" * bool(others)
        + ". That strain is inpainted, and left out of the map and the noise"
        + f"; it covers {hidden:.0%} of the ridge's time" * bool(hidden)
        + "."
    )
