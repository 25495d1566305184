"""The distance at which each simulation is detected, by the shipped search and two baselines."""

import tempfile

import numpy as np
import pandas as pd
from experiments.pages import markdown
from experiments.tools import SIMULATIONS, data_folder, pick, real_manifest, sweep
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

from gwmatter.pipeline import evaluate

STUDY = "supernova_reach"
NOISES = ("O3", "O4", "ET", "CE")
BASELINES = {"version 0.1.0": "rising_tracks", "excess power": "excess_power"}
MEAN = "geometric mean"


def half_points(events):
    """The distance in kpc at which half of one simulation's events are found, over the sky; and the
    SNR at which half are.

    The events were drawn by SNR, so a logistic fit carries each one's orientation to any distance.
    """
    loudness, snr = np.log(events["snr"] * events["distance_kpc"]), np.log(events["snr"])
    both = LogisticRegression(C=1e3, max_iter=500).fit(
        np.c_[snr, loudness - loudness.mean()], events["found"]
    )

    def excess(log_distance):
        at = np.c_[loudness - log_distance, loudness - loudness.mean()]
        return special.expit(both.decision_function(at)).mean() - 0.5

    alone = LogisticRegression(C=1e3).fit(np.c_[snr], events["found"])
    return np.exp([optimize.brentq(excess, -10, 20), -alone.intercept_[0] / alone.coef_[0, 0]])


def reaches(models, manifest, *overrides):
    """For each model, a table of each simulation's distance and SNR."""
    settings = {
        "waveforms": manifest,
        "snr": "[4,40]",
        "blocks": 1,
        "glitch_fraction": 0,
        "seed": 14,
    }
    overrides = [
        *(f"dataset.{k}={v}" for k, v in settings.items()),
        *overrides,
        f"tracking.experiment={STUDY}",
    ]
    tables = []
    for result in evaluate(models, "dataset=supernovae_long", *overrides):
        events = result.tables["held_out"].query("kind == 'supernova'").groupby("waveform")
        table = pd.DataFrame(
            [half_points(events.get_group(name)) for name in SIMULATIONS],
            list(SIMULATIONS),
            ["kpc", "snr"],
        )
        table.loc[MEAN] = np.exp(np.log(table).mean())
        tables.append(table)
    return tables


def in_real_strain(models, manifest, sky_known):
    strain = f"dataset.noise={data_folder() / 'strain'}"
    *others, ours = reaches(
        models, manifest, strain, "dataset.events=24000", f"dataset.sky_known={sky_known}"
    )
    rows = [
        [
            name,
            *(f"{table.kpc[name]:.2f} ({table.snr[name]:.1f})" for table in (*others, ours)),
            *(f"{ours.kpc[name] / table.kpc[name]:.2f}" for table in others),
        ]
        for name in ours.index
    ]
    return markdown(
        ["simulation", *BASELINES, "ours", *(f"ours over {name}" for name in BASELINES)], rows
    )


def measure():
    chosen = f"model={','.join(BASELINES.values())}"
    runs = sweep(STUDY, "experiment=shipped_detector", "dataset.events=24000", chosen)
    baselines = [f"runs:/{pick(runs, model=name).info.run_id}/model" for name in BASELINES.values()]
    models = [*baselines, "shipped:supernova-detector"]
    with tempfile.TemporaryDirectory() as folder:
        manifest = real_manifest(folder)
        distances = pd.DataFrame(
            {
                noise: reaches(
                    models[-1:],
                    manifest,
                    f"dataset.noise={noise}",
                    "dataset.events=10000",
                    "dataset.sky_known=0",
                )[0].kpc
                for noise in NOISES
            }
        )
        rows = [[name, *(f"{kpc:.3g}" for kpc in row)] for name, row in distances.iterrows()]
        real = (
            "Simulations in real strain, {}: distance in kpc (and SNR) at which half are detected"
        )
        return {
            "Simulations in Gaussian noise: distance in kpc at which half are detected": markdown(
                ["simulation", *NOISES], rows
            ),
            real.format("with no sky position"): in_real_strain(models, manifest, 0),
            real.format("on the coherent map"): in_real_strain(models, manifest, 1),
        }
