"""Checks of the shipped supernova models: ``python -m experiments.supernova_verdict``."""

import tempfile
from pathlib import Path

import numpy as np
from experiments.supernova_verdict import gates
from experiments.supernova_verdict.sky import with_and_without
from experiments.supernova_verdict.strain import GALACTIC_CENTRE, PAIRS, STRAIN
from experiments.tools import markdown, real_manifest, write_results
from tqdm import tqdm

from gwmatter.pipeline import evaluate
from gwmatter.supernova import predict
from gwmatter.supernova.injection import inject
from gwmatter.supernova.plots import verdict_figure

HERE = Path(__file__).parent
SHIPPED = ["shipped:supernova-fine", "shipped:supernova-fine-slope"]
# The range of slopes that reasonable fits to each noise-free signal give, in Hz/s.
RANGES = {
    "s15 LS220": (1250, 1440),
    "s15 SFHo": (1520, 1540),
    "s15 GShen": (1060, 1100),
    "s11.2": (1150, 1400),
    "s20": (1110, 1340),
    "s15 3D pole": (1520, 1640),
    "s15 3D equator": (1520, 1640),
}
# Each file's black-hole merger from GWTC-1 and GWTC-3, and one glitch.
TRANSIENTS = [
    1126259462.42,
    1128678900.44,
    1135136350.65,
    1167559936.60,
    1180922494.49,
    1185389807.31,
    1186741861.53,
    1187058327.08,
    1264316116.42,
    1186741855.77,
]


def fresh_events(events=5000):
    """Seed 101 shares nothing with the training sets, and no training noise was real."""
    cases = {
        f"{distance} kpc, {name}": {"distance_kpc": distance} | settings
        for distance in (1, 5, 10)
        for name, settings in (("Gaussian O3", {}), ("real strain", {"noise": str(STRAIN)}))
    } | {
        "10 kpc, no sky position, bounce off by up to 20 ms": {
            "sky_known": 0,
            "bounce_error_ms": 20,
        },
        "10 kpc, H1 alone": {"detectors": "[H1]"},
        "10 kpc, H1, L1 and V1": {"detectors": "[H1,L1,V1]"},
        "10 kpc, wide family": {"family": "wide"},
    }
    rows = []
    for name, settings in cases.items():
        settings = {"events": events, "seed": 101, "distance_kpc": 10} | settings
        overrides = [f"dataset.{key}={value}" for key, value in settings.items()]
        classes, slopes = evaluate(SHIPPED, *overrides, "tracking.experiment=supernova_verdict")
        scores = {"answered": 1} | classes.metrics | slopes.metrics
        names = ("answered", "accuracy", "ece", "bias", "coverage")
        rows.append([name, *(f"{scores[metric]:.3f}" for metric in names)])
    return markdown(
        ["events", "detected", "accuracy", "calibration error", "slope bias", "slope coverage"],
        rows,
    )


def false_alarms():
    rows = []
    for name, count, sky in (
        ("H1 and L1", 2, {}),
        ("H1 and L1, with a sky position", 2, GALACTIC_CENTRE),
        ("H1", 1, {}),
    ):
        times = [
            (files[:count], start + offset)
            for start, files in PAIRS.items()
            for offset in np.arange(2, 29.8, 0.55)
        ]
        chances = np.array(
            [
                predict(files, time, **sky).false_alarm_probability
                for files, time in tqdm(times, name)
            ]
        )
        near = [
            predict(
                PAIRS[max(start for start in PAIRS if start < time)][-count:], time - lead, **sky
            ).detected
            for time in TRANSIENTS
            for lead in np.arange(0, 0.55, 0.05)
        ]
        rows.append(
            [
                name.replace("H1", "one detector") if count == 1 else name,
                len(times),
                *(f"{np.mean(chances < level):.1%}" for level in (0.01, 0.1)),
                f"{sum(near)} of {len(near)}",
            ]
        )
    return markdown(
        [
            "strain",
            "times",
            "under 1% (detected)",
            "under 10%",
            "detected with a merger or glitch in the map",
        ],
        rows,
    )


def simulations(folder):
    manifest, rows, hits, sfho = real_manifest(folder), [], [], []
    for name, (low, high) in tqdm(RANGES.items(), "simulations"):
        rows.append([name, f"{low} to {high}"])
        for snr in (50, 100):
            slopes = []
            for seed, (start, files) in enumerate(PAIRS.items()):
                with tempfile.TemporaryDirectory() as out:
                    made = inject(
                        files,
                        bounce=start + 5.3,
                        waveform=f"{manifest}:{name}",
                        snr=snr,
                        seed=seed,
                        out=out,
                    )
                    sky = {"ra": made["ra"], "dec": made["dec"]}
                    verdicts = [
                        predict(made["files"], made["bounce"], **known) for known in (sky, {})
                    ]
                slopes += [
                    verdict.slope["median"] if verdict.detected else np.nan for verdict in verdicts
                ]
                sfho += verdicts * ((name, snr) == ("s15 SFHo", 100))
            within = [0.9 * low <= slope <= 1.1 * high for slope in slopes]
            hits += within
            rows[-1] += [f"{np.nanmedian(slopes):.0f}", f"{sum(within)} of {len(within)}"]
    verdict_figure(sfho[8]).savefig(HERE / "sfho.png", dpi=90)
    shares = [verdict.probabilities for verdict in sfho]
    own = [share["SFHo"] for share in shares]
    table = markdown(
        ["simulation", "range", "median, SNR 50", "within 10%", "median, SNR 100", "within 10%"],
        rows,
    )
    return (
        f"{table}\n\nIn all, {np.mean(hits):.1%} are within 10% of the range; an undetected "
        "one counts as a miss. "
        "For s15 SFHo at SNR 100, no EOS gets more than "
        f"{max(max(s.values()) for s in shares):.0%}, "
        f"and SFHo gets {min(own):.1%} to {max(own):.1%}, with a median of {np.median(own):.1%}."
        "\n\n![s15 SFHo at SNR 100](sfho.png)"
    )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        write_results(
            HERE,
            {
                "Simulations in real strain, with and without a sky position (Hz/s)": simulations(
                    scratch
                ),
                "Fresh phenomenological signals, 5,000 a row": fresh_events(),
                "False-alarm probability in real strain": false_alarms(),
                "False alarms in gated real strain": gates.false_alarms(),
                "Signals of SNR 25 beside gates, in real H1 and L1 strain": gates.signals(),
                "Signals in Gaussian noise, with and without the true sky position": (
                    with_and_without()
                ),
            },
        )


if __name__ == "__main__":
    main()
