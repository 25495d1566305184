"""The whole verdict on faint simulations, with and without their true sky position."""

from itertools import product

import numpy as np
from experiments.pages import markdown
from experiments.supernova_verdict.trials import each, simulations, verdict_or_none, with_signal
from experiments.tools import SIMULATIONS

SNRS = (8, 11, 15, 40)


def with_and_without(rng, name, snr):
    strain, bounce, source = with_signal(simulations()[name].strain, snr, rng)
    verdicts = [
        verdict_or_none(strain, bounce, **sky)
        for sky in ({}, {"ra": source["ra"], "dec": source["dec"]})
    ]
    return [verdict.false_alarm_probability if verdict else 1 for verdict in verdicts]


def measure():
    rows = []
    for snr in SNRS:
        without, known = np.transpose(
            each(with_and_without, product([*SIMULATIONS] * 3, [snr]), snr)
        )
        counts = (without < 0.01, known < 0.01, (without < 0.005) & (known >= 0.01))
        rows.append([snr, len(known), *map(np.sum, counts)])
    header = [
        "SNR",
        "signals",
        "found without it",
        "found with it",
        "under 0.005 without it, and missed with it",
    ]
    return {
        "Simulations in real strain, with and without the true sky position": markdown(header, rows)
    }
