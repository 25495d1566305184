"""Generated signals: does the slope's interval hold, and is a misfit noticed?"""

from itertools import product

import numpy as np
import pandas as pd
from experiments.pages import markdown
from experiments.supernova_verdict.trials import (
    each,
    simulations,
    tally,
    verdict_or_none,
    with_signal,
)
from experiments.tools import data_folder

from gwmatter.pipeline import evaluate
from gwmatter.supernova.physics.axes import LONG, RATE
from gwmatter.supernova.physics.realistic import decoys

SNR = 40
SOURCES = ("s15 LS220", "s15 SFHo", "s15 GShen", "s11.2", "s20", "s15 3D pole", "Fornax 11")


def slope_coverage():
    """Seed 101 shares nothing with the training set."""
    rows = []
    for name, noise in (("Gaussian O3", "O3"), ("real strain", data_folder() / "strain")):
        settings = {
            "noise": noise,
            "snr": "[10,200]",
            "events": 3000,
            "seed": 101,
            "sky_known": 0.5,
        }
        settings |= {"decoy_fraction": 0, "glitch_fraction": 0, "bounce_error_ms": 20}
        overrides = [f"dataset.{key}={value}" for key, value in settings.items()]
        result = evaluate(
            "shipped:supernova-ridge", *overrides, "tracking.experiment=supernova_verdict"
        )
        table = result.tables["held_out"]
        table["error"] = np.abs(table["median"] / table.target - 1)
        table["covered"] = table.target.between(table.low, table.high)
        bins = table.groupby(pd.cut(table.snr, [10, 20, 50, 200]))[["error", "covered"]]
        cells = [f"{own.error.median():.1%}, {own.covered.mean():.0%}" for _, own in bins]
        rows.append([name, *cells, f"{result.metrics['coverage']:.1%}"])
    return markdown(["noise", "SNR 10 to 20", "20 to 50", "50 to 200", "coverage of all"], rows)


def with_a_wrong_bounce(rng, name, late):
    strain, bounce, _ = with_signal(simulations()[name].strain, SNR, rng)
    right, wrong = (verdict_or_none(strain, bounce - seconds) for seconds in (0, late))
    if not all(verdict and verdict.slope and verdict.slope["median"] for verdict in (right, wrong)):
        return {"late": late, "no_slope": True}
    low, _, high = wrong.slope.values()
    return {
        "late": late,
        "noticed": bool(wrong.bounce_offset),
        "held": low < right.slope["median"] < high,
    }


def with_no_ridge(rng, kind):
    during = (LONG.times > 0.05) & (LONG.times < 0.6)
    hertz = {
        "a tone": rng.uniform(200, 1200) + 0 * LONG.times,
        "a falling ridge": rng.uniform(900, 1400) - rng.uniform(500, 1400) * LONG.times,
    }
    if kind in hertz:
        polarisations = np.outer(
            [1e-22, 0], np.sin(2 * np.pi * np.cumsum(hertz[kind]) / RATE) * during
        )
    elif kind == "white noise":
        polarisations = 1e-22 * rng.standard_normal((2, LONG.samples)) * during
    else:
        polarisations = decoys(1, rng)[0]
    verdict = verdict_or_none(*with_signal(polarisations, SNR, rng)[:2])
    return verdict and verdict.detected, verdict and verdict.slope is not None


def measure():
    trials = pd.DataFrame(
        each(with_a_wrong_bounce, product(SOURCES * 2, (-0.2, -0.1, 0.1, 0.2)), 6)
    )
    wrong = [
        [f"{late:+.1f}", len(own), own.noticed.isna().sum(), own.noticed.sum(), own.held.sum()]
        for late, own in trials.groupby("late")
    ]
    kinds = ("a tone", "a falling ridge", "white noise", "the tracker's own decoys")
    others = [
        [kind, *map(tally, zip(*each(with_no_ridge, [(kind,)] * 12, 7), strict=True))]
        for kind in kinds
    ]
    header = ["true bounce is later by (s)", "trials", "no slope", "misfit noticed"]
    return {
        "The realistic family: the slope's median error and coverage": slope_coverage(),
        f"Simulations at SNR {SNR} with a wrong bounce time": markdown(
            [*header, "interval holds the right time's slope"], wrong
        ),
        f"Signals of SNR {SNR} with no rising ridge": markdown(
            ["signal", "detected", "given a slope"], others
        ),
    }
