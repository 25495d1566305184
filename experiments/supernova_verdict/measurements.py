"""What the verdict measures of simulations in real strain: the star, slope and energy."""

from functools import cache
from itertools import product
from pathlib import Path

import lal
import numpy as np
import pandas as pd
from experiments.pages import markdown
from experiments.supernova_verdict.trials import each, simulations, verdict_or_none, with_signal
from experiments.tools import SIMULATIONS, data_folder
from scipy import fft

from gwmatter.supernova.physics import star
from gwmatter.supernova.physics.axes import LONG, RATE, RIDGE_START
from gwmatter.supernova.physics.realistic import FRAME_TIMES, realistic
from gwmatter.supernova.plots import verdict_figure

SNRS, TRIALS = (15, 20, 30, 100), 12
# Each simulation's file of masses and radii, and the median errors of Bruel et al.'s stored trials
# (arXiv:2301.10019) at those SNRs.
TRUTH = {
    "s11.2": ("s11.2--LS220--GravA", (0.24, 0.15, 0.06, 0.03)),
    "s15 GShen": ("s15.0--GShen--GravA", (0.18, 0.13, 0.11, 0.11)),
    "s15 LS220": ("s15.0--LS220--GravA", (0.20, 0.12, 0.08, 0.07)),
    "s15 SFHo": ("s15.0--SFHo--GravA", (0.17, 0.11, 0.07, 0.06)),
    "s20": ("s20.0--LS220--GravA", (0.23, 0.14, 0.07, 0.05)),
    "s15 3D pole": ("s15--3D", (0.25, 0.19, 0.14, 0.09)),
    "s15 3D equator": ("s15--3D", (0.25, 0.19, 0.14, 0.09)),
}
TRUE_EOS = {"s15 SFHo": "SFHo", "Kuroda SFHx": "SFHx"}
TIMES = np.arange(RIDGE_START, 1.5, 0.01)
HIGHEST_HZ = 1000


@cache
def true_ratio(name):
    """On ``TIMES``, and NaN once the signal or the file ends."""
    table = pd.read_csv(data_folder() / "waveforms" / "truth" / f"{TRUTH[name][0]}_mass_r.csv")
    ratio = np.interp(
        TIMES, table.time - SIMULATIONS[name][1], table.mass_pns / table.r_pns**2, right=np.nan
    )
    return np.where({"s15 GShen": 0.72, "s15 SFHo": 0.79}.get(name, 2) > TIMES, ratio, np.nan)


def mean_curve(without=None):
    """The other simulations' mean ratio, which uses no data."""
    others = {TRUTH[name][0]: true_ratio(name) for name in TRUTH}
    others.pop(TRUTH[without][0] if without else None, None)
    return pd.DataFrame(others).mean(axis=1).to_numpy()


def error_of(estimate, truth):
    """Bruel et al.'s score: the mean relative error, until the estimated ridge passes 1 kHz."""
    scored = (estimate < star.ratio_at(HIGHEST_HZ)) & np.isfinite(truth)
    return np.mean(np.abs(estimate / truth - 1)[scored]) if scored.any() else np.inf


def star_scores(verdict, truth):
    """A verdict with no ridge has an infinite error."""
    if not (verdict and verdict.ridge):
        return {"error": np.inf, "shown": 0}
    time, *points = verdict.mass_over_radius_squared.values()
    low, median, high = (np.interp(TIMES, time, each, np.nan, np.nan) for each in points)
    wanted = truth < star.ratio_at(HIGHEST_HZ)
    both = wanted & np.isfinite(median)
    return {
        "error": error_of(median, truth),
        "shown": both.sum() / wanted.sum(),
        "covered": np.mean(((low < truth) & (truth < high))[both]) if both.any() else np.nan,
        "factor": np.mean((median / mean_curve())[both]) if both.any() else np.nan,
    }


def true_energy(polarisations):
    """In solar masses and in the band, were the source as bright in every direction."""
    during = polarisations.astype(float) * (LONG.times < LONG.map_times[-1])
    band = (LONG.frequencies > 40) & (LONG.frequencies < 1610)
    power = np.abs(fft.rfft(during) * 2 * np.pi * LONG.frequencies)[:, band] ** 2
    integral = 2 * power.sum() / LONG.samples / RATE
    return (1e4 * lal.PC_SI) ** 2 / 4 * integral / (lal.MRSUN_SI * lal.C_SI)


def of_a_simulation(rng, name, snr):
    polarisations = simulations()[name].strain
    strain, bounce, source = with_signal(polarisations, snr, rng, counted_from=RIDGE_START)
    known = source if rng.random() < 0.5 else {"distance_kpc": source["distance_kpc"]}
    verdict = verdict_or_none(strain, bounce, **known)
    row = {"name": name, "snr": snr, "verdict": verdict}
    row |= star_scores(verdict, true_ratio(name)) if name in TRUTH else {}
    if verdict:
        energy, truth = verdict.energy, true_energy(polarisations)
        row |= {"detected": verdict.detected, "energy": energy.get("median", np.nan) / truth}
        row |= {
            "limit": energy["high"] / truth,
            "held": energy.get("low", 0) < truth < energy["high"],
        }
        row |= {"slope": (verdict.slope or {}).get("median"), "misfit": bool(verdict.bounce_offset)}
        row["own_eos"] = (verdict.probabilities or {}).get(TRUE_EOS.get(name))
    return row


def of_another_star(rng, factor, snr):
    """A generated signal whose ratio is about that factor times the simulations' mean."""
    wanted = mean_curve() < star.ratio_at(HIGHEST_HZ)
    while True:
        made = realistic(rng.uniform(700, 2300, 16), rng)
        ratios = star.ratio_at(np.array([np.interp(TIMES, FRAME_TIMES, r) for r in made.ridge]))
        off = np.abs(ratios / mean_curve() / factor - 1)[:, wanted].mean(axis=1)
        if off.min() < 0.08:
            break
    strain, bounce, _ = with_signal(made.strain[off.argmin()], snr, rng, counted_from=RIDGE_START)
    truth = ratios[off.argmin()]
    scores = star_scores(verdict_or_none(strain, bounce), truth)
    return scores | {"wanted": factor, "snr": snr, "no_data": error_of(mean_curve(), truth)}


def star_table(trials):
    trials, rows = trials[trials.name.isin(TRUTH) & trials.snr.isin(SNRS)], []
    for name, (_, theirs) in TRUTH.items():
        own = trials[trials.name == name]
        ours = own.groupby("snr").error.median()
        cells = [f"{ours[snr]:.3f} ({other:.2f})" for snr, other in zip(SNRS, theirs, strict=True)]
        rows.append(
            [
                name,
                *cells,
                f"{error_of(mean_curve(name), true_ratio(name)):.3f}",
                f"{own.covered.mean():.0%}",
            ]
        )
    theirs = np.array([scores for _, scores in TRUTH.values()])
    medians = trials.groupby(["name", "snr"]).error.median().unstack()
    no_data = [error_of(mean_curve(name), true_ratio(name)) for name in TRUTH]
    for label, pool in (("median", np.median), ("mean", np.mean)):
        cells = [
            f"{a:.3f} ({b:.2f})"
            for a, b in zip(pool(medians, axis=0), pool(theirs, axis=0), strict=True)
        ]
        covered = pool(trials.groupby("name").covered.mean())
        rows.append([f"{label} of the seven", *cells, f"{pool(no_data):.3f}", f"{covered:.0%}"])
    shown = trials.groupby("snr").shown.mean()
    rows.append(
        ["part of that time in which a ridge is given", *(f"{part:.0%}" for part in shown), "", ""]
    )
    return markdown(["simulation", *(f"SNR {snr}" for snr in SNRS), "no data", "band covers"], rows)


def slope_table(trials):
    rows = []
    for name, own in trials[trials.snr == SNRS[-1]].groupby("name", sort=False):
        slopes, eos = own.slope.dropna().astype(float), own.own_eos.dropna()
        rows.append(
            [
                name,
                f"{simulations()[name].slope:.0f}",
                f"{slopes.median():.0f} ({slopes.min():.0f} to {slopes.max():.0f})",
                f"{len(slopes)} of {len(own)}",
                own.misfit.sum(),
                f"{eos.median():.0%} (least {eos.min():.0%})" if len(eos) else "",
            ]
        )
    header = [
        "simulation",
        "noise-free fit",
        "median (range)",
        "given a slope",
        "bounce said not to fit",
    ]
    return markdown([*header, "its true EOS gets"], rows)


def energy_table(trials):
    rows = [
        [
            snr,
            f"{own.detected.mean():.0%}",
            f"{own.energy.median():.2f}" if own.detected.any() else "",
            f"{own.limit.median():.1f}",
            f"{own.held.mean():.0%} of {len(own)}",
        ]
        for snr, own in trials.dropna(subset="held").groupby("snr")
    ]
    return markdown(
        ["SNR", "detected", "median over the truth", "upper end over the truth", "holds the truth"],
        rows,
    )


def measure():
    others = [name for name in SIMULATIONS if name not in TRUTH]
    cases = [*product(TRUTH, SNRS), *product(others, SNRS[-1:])] * TRIALS
    trials = pd.DataFrame(each(of_a_simulation, cases + [*product(SIMULATIONS, (3, 8))] * 3, 4))
    shown = trials.query("name == 's15 LS220' and snr == 100").verdict.iloc[0]
    verdict_figure(shown).savefig(Path(__file__).with_name("verdict.png"), dpi=90)
    stars = pd.DataFrame(each(of_another_star, [*product((0.7, 1.3), (20, 30))] * TRIALS, 5))
    followed = [
        [wanted, snr, *(f"{own[name].median():.2f}" for name in ("factor", "error", "no_data"))]
        for (wanted, snr), own in stars.groupby(["wanted", "snr"])
    ]
    return {
        "Mass over radius squared: median error, with Bruel et al.'s in brackets": star_table(
            trials
        ),
        "Generated stars unlike the simulations' mean": markdown(
            ["true ratio over the mean", "SNR", "measured", "error", "error with no data"], followed
        ),
        "Slopes of the simulations at SNR 100 (Hz/s)": slope_table(trials),
        "Energy of the simulations": energy_table(trials),
        "s15 LS220 at SNR 100": "![The map, the ridge and the star](verdict.png)",
    }
