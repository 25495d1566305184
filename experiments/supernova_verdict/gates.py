"""What gates do to false alarms, and to a signal beside them."""

import tempfile

import numpy as np
from experiments.supernova_verdict.strain import GALACTIC_CENTRE, PAIRS
from experiments.tools import data_folder, markdown
from gwpy.timeseries import TimeSeries
from scipy import signal, special
from tqdm import tqdm

from gwmatter.errors import InputError
from gwmatter.supernova import predict
from gwmatter.supernova.injection import inject
from gwmatter.supernova.readers.strain.files import read_strains

LENGTHS = (0.03, 0.125, 0.5)
TRIALS = 70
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
    "high-passed and resampled afterwards",
    "filled with a constant",
    "three gates",
)


def series_of(files):
    return [
        TimeSeries(s.data, t0=s.start, sample_rate=s.rate, name=s.detector)
        for s in read_strains(files)
    ]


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
        if kind == "high-passed and resampled afterwards":
            rate = series.sample_rate.value
            passed = signal.sosfiltfilt(signal.butter(8, 15, "high", fs=rate, output="sos"), series)
            samples = signal.resample_poly(passed, 4096, round(rate))
            series = TimeSeries(samples, t0=series.t0, sample_rate=4096, name=series.name)
        return series

    return apply


def verdict_or_none(*arguments, **options):
    try:
        return predict(*arguments, **options)
    except InputError:
        return None


def false_alarms():
    """One detector or two, of which one or both are gated, with a sky position a quarter of the
    time."""
    more = data_folder() / "more-strain"
    stock = [*PAIRS.values(), sorted(more.glob("*_O4-*")), sorted(more.glob("*_O3b_*"))]
    stock, rng = [series_of(files) for files in stock], np.random.default_rng(2027)

    def trial(kind=None, length=None):
        strain = list(stock[rng.integers(len(stock))])
        strain = [strain[k] for k in rng.permutation(len(strain))][: rng.choice([1, 2, 2])]
        bounce = rng.uniform(strain[0].span[0] + 2, strain[0].span[1] - 2.2)
        if kind:
            count = rng.integers(1, 3)
            strain[:count] = map(gate_of_kind(kind, length, bounce, rng), strain[:count])
        verdict = verdict_or_none(strain, bounce, **GALACTIC_CENTRE if rng.random() < 0.25 else {})
        return verdict.detected if verdict else np.nan

    def cell(outcomes):
        return f"{np.nansum(outcomes):.0f} of {np.isfinite(outcomes).sum()}"

    def total(outcomes):
        return [f"{cell(outcomes)} ({np.nanmean(outcomes):.1%})", np.isnan(outcomes).sum()]

    found = np.array(
        [
            [[trial(kind, length) for _ in range(TRIALS)] for length in LENGTHS]
            for kind in tqdm(KINDS, "gates")
        ],
        float,
    )
    plain = np.array([trial() for _ in tqdm(range(6 * TRIALS), "no gate")], float)
    rows = [[kind, *map(cell, own), *total(own)] for kind, own in zip(KINDS, found, strict=True)]
    rows += [
        ["every gate", *(total(own)[0] for own in found.swapaxes(0, 1)), *total(found)],
        ["no gate", *[""] * len(LENGTHS), *total(plain)],
    ]
    return (
        markdown(["gate", *(f"{length} s" for length in LENGTHS), "all", "refused"], rows)
        + "\n\nTapers last from 0.01 to 0.5 s, and gates lie within 2 s of the bounce, over half "
        "of them on the map. A verdict is refused when gates hide too much of the ridge's time in "
        "every detector, and those trials are not counted."
    )


def signals(snr=25, count=36):
    # How many detectors are gated, and the gate's time after the bounce, length and taper.
    cases = {
        "no gate": (0, 0, 0, 0),
        "0.125 s at 0.3 s, in H1": (1, 0.3, 0.125, 0),
        "0.125 s at 0.3 s, in both": (2, 0.3, 0.125, 0),
        "0.5 s at 0.3 s with 0.5 s tapers, in H1": (1, 0.3, 0.5, 0.5),
        "0.25 s at -0.4 s with 0.25 s tapers, in both": (2, -0.4, 0.25, 0.25),
        "0.25 s at 1 s with 0.5 s tapers, in both": (2, 1, 0.25, 0.5),
    }
    rng, outcomes = np.random.default_rng(2028), {name: [] for name in cases}
    for seed in tqdm(range(count), "signals beside gates"):
        start, files = list(PAIRS.items())[seed % len(PAIRS)]
        bounce, slope = start + rng.uniform(20, 28), rng.uniform(1200, 2300)
        with tempfile.TemporaryDirectory() as out:
            made = inject(files, bounce=bounce, slope=slope, snr=snr, seed=seed, out=out)
            pair = series_of(made["files"])
        for name, (detectors, time, length, taper) in cases.items():
            strain = [gated(series, bounce + time, length, taper) for series in pair[:detectors]]
            verdict = verdict_or_none(strain + pair[detectors:], bounce)
            if verdict and verdict.detected:
                low, median, high = verdict.slope.values()
                outcomes[name].append((abs(median / slope - 1), low <= slope <= high))
    rows = [
        [name, f"{len(own)} of {count}", f"{np.median(own, 0)[0]:.1%}", f"{np.mean(own, 0)[1]:.0%}"]
        for name, own in outcomes.items()
    ]
    return markdown(["gate", "detected", "median slope error", "slope in its 90% interval"], rows)
