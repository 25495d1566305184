"""What gates do to false alarms, and to a signal beside them."""

from itertools import product

import numpy as np
from experiments.pages import markdown
from experiments.supernova_verdict.trials import (
    GALACTIC_CENTRE,
    each,
    pairs,
    series_of,
    simulations,
    tally,
    verdict_or_none,
    with_signal,
)
from gwpy.timeseries import TimeSeries
from scipy import signal, special

LENGTHS = (0.03, 0.125, 0.5)
TRIALS = 25
# Each rises from 0 to 1 as its argument does.
TAPERS = {
    "Tukey": lambda z: np.sin(np.pi * z / 2) ** 2,
    "Planck": lambda z: special.expit(1 / (1 - z + 1e-12) - 1 / (z + 1e-12)),
    "linear": lambda z: z,
}
KINDS = (
    "no taper",
    *TAPERS,
    "a window that only touches zero",
    "high-passed afterwards",
    "filled with a constant",
    "three gates",
)
# How many detectors are gated, and the gate's time after the bounce, length and taper.
BESIDE_SIGNALS = {
    "no gate": (0, 0, 0, 0),
    "0.125 s at 0.3 s, in H1": (1, 0.3, 0.125, 0),
    "0.125 s at 0.3 s, in both": (2, 0.3, 0.125, 0),
    "0.5 s at 0.3 s with 0.5 s tapers, in H1": (1, 0.3, 0.5, 0.5),
    "0.25 s at 1 s with 0.5 s tapers, in both": (2, 1, 0.25, 0.5),
}


def gated(series, middle, length, taper=0.0, shape="Tukey", fill=0.0):
    """``length`` seconds are zeroed, and ``taper`` more either side are tapered."""
    beyond = np.abs(series.times.value - middle) - length / 2
    window = TAPERS[shape](np.clip(beyond / max(taper, 1e-9), 0, 1))
    return series * window + fill * (1 - window)


def gate_of_kind(kind, length, bounce, rng):
    """A function that gates a series. Half of the gates are put on the map itself."""

    def middle():
        return bounce + rng.uniform(*[(-2, 2), (0, 0.6)][rng.integers(2)])

    shape = kind if kind in TAPERS else rng.choice(list(TAPERS))
    taper = 0.01 * 50 ** rng.random()
    if kind not in TAPERS and (kind == "no taper" or rng.random() < 0.5):
        taper = 0
    if kind == "a window that only touches zero":
        length, taper = 0, length / 2
    fill = rng.normal(0, 1e-19) * (kind == "filled with a constant")
    middles = [middle() for _ in range(3 if kind == "three gates" else 1)]

    def apply(series):
        for time in middles:
            series = gated(series, time, length, taper, shape, fill)
        if kind == "high-passed afterwards":
            passed = signal.sosfiltfilt(signal.butter(8, 15, "high", fs=4096, output="sos"), series)
            series = TimeSeries(passed, t0=series.t0, sample_rate=4096, name=series.name)
        return series

    return apply


def in_gated_noise(rng, kind, length):
    """One detector or two, of which one or both are gated, with a sky position a quarter of the
    time."""
    strain = series_of(list(pairs().values())[rng.integers(len(pairs()))])
    strain = strain[:: rng.choice([1, -1])][: rng.choice([1, 2, 2])]
    bounce, count = rng.uniform(strain[0].span[0] + 2, strain[0].span[1] - 2.2), rng.integers(1, 3)
    strain[:count] = map(gate_of_kind(kind, length, bounce, rng), strain[:count])
    verdict = verdict_or_none(strain, bounce, **GALACTIC_CENTRE if rng.random() < 0.25 else {})
    return verdict and verdict.detected


def beside_gates(rng):
    pair, bounce, _ = with_signal(simulations()["s15 LS220"].strain, 30, rng)
    slopes = []
    for detectors, time, length, taper in BESIDE_SIGNALS.values():
        strain = [gated(series, bounce + time, length, taper) for series in pair[:detectors]]
        verdict = verdict_or_none(strain + pair[detectors:], bounce)
        slopes.append(
            (verdict and verdict.detected, verdict and verdict.slope and verdict.slope["median"])
        )
    return slopes


def measure():
    found = each(in_gated_noise, product(KINDS, LENGTHS * TRIALS), 8)
    by_kind = np.array(found, object).reshape(len(KINDS), -1)
    rows = [
        *([kind, tally(own)] for kind, own in zip(KINDS, by_kind, strict=True)),
        ["all", tally(found)],
    ]
    detected, slopes = np.array(each(beside_gates, [()] * 12, 9), object).T
    beside = [
        [
            name,
            tally(own),
            "{:.0f} ({:.0f} to {:.0f})".format(*np.nanquantile(given.astype(float), [0.5, 0, 1])),
        ]
        for name, own, given in zip(BESIDE_SIGNALS, detected, slopes, strict=True)
    ]
    return {
        "False alarms in gated real strain": markdown(["gate", "detected"], rows),
        "s15 LS220 at SNR 30, beside gates": markdown(
            ["gate", "detected", "slope: median (range)"], beside
        ),
    }
