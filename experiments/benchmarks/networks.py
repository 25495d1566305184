"""Training and tuning the paper's CNN, beside plain Lightning and Optuna."""

import numpy as np
import optuna
from experiments.benchmarks import race
from experiments.benchmarks.baselines import optuna_lightning
from experiments.pages import markdown

from gwmatter.config import compose_config
from gwmatter.learn.devices import device_for, has_fast_bf16
from gwmatter.learn.fitting import validation_mask
from gwmatter.learn.tuning import Tuner
from gwmatter.plan import make_recipe
from gwmatter.supernova.dataset import Supernovae

# At the first distance nearly every event is easy to classify, and at the second far fewer are.
DISTANCES_KPC = (1, 5)
TRIALS, TUNING_SEEDS, TRAINING_SEEDS = 10, range(5), range(2)
PRECISIONS = ["32", "bf16"] if has_fast_bf16(device_for("auto")) else ["32"]
# Which trial has the very best loss is mostly luck, so one this close to it is timed too.
NEARLY = 1.05


def detected(events, distance_kpc):
    data = Supernovae(events=events, distance_kpc=distance_kpc, seed=8).load()
    return data.take(np.flatnonzero(data.answered))


def cnn(seed=0):
    config = compose_config("dataset=supernovae", f"seed={seed}")
    return make_recipe(config), config["model"]["search"]


def training():
    estimator, rows = cnn()[0].estimator, []
    for distance in DISTANCES_KPC:
        data = detected(24_000, distance)
        sides = [(data.inputs[part], data.labels[part]) for part in np.s_[:10_000, 10_000:]]
        for precision in PRECISIONS:
            own = race.race(estimator, *sides, precision, TRAINING_SEEDS)
            rows += [[distance, precision, *row] for row in own]
    table = markdown(["kpc", "precision", *race.HEADER], rows)
    return {"Training on 10,000 maps, to the same accuracy": table}


def seconds_to(study, loss):
    """Until its first trial with that loss or less had finished."""
    done = study.get_trials(states=[optuna.trial.TrialState.COMPLETE])
    first = next(trial for trial in done if trial.value <= loss)
    return (first.datetime_complete - study.trials[0].datetime_start).total_seconds()


def whole_seconds(study):
    return (study.trials[-1].datetime_complete - study.trials[0].datetime_start).total_seconds()


def tuning():
    rows, precision = [], race.PRECISIONS[PRECISIONS[-1]]
    for distance in DISTANCES_KPC:
        data, ratios = detected(6000, distance), []
        for seed in TUNING_SEEDS:
            recipe, space = cnn(seed)
            tuner = Tuner("optuna", TRIALS, space=space)
            ours = tuner.search(recipe, data)
            # The rows on which gwmatter scores its trials.
            aside = validation_mask(data.labels, data.groups, 1 / tuner.folds, seed)
            sides = [(data.inputs[side], data.labels[side]) for side in (~aside, aside)]
            studies = ours, optuna_lightning.tune(*sides, TRIALS, precision, seed)
            loss = max(study.best_value for study in studies)
            times = np.array([[seconds_to(s, k * loss) for s in studies] for k in (1, NEARLY)])
            ratios.append(times[:, 1] / times[:, 0])
            wholes = [f"{s.best_value:.3f} in {whole_seconds(s):.0f} s" for s in studies]
            races = [f"{slow / fast:.1f} ({fast:.1f} s, {slow:.1f} s)" for fast, slow in times]
            rows.append([distance, seed, *wholes, *races])
        means = np.exp(np.log(ratios).mean(axis=0))
        rows.append([distance, "geometric mean", "", "", *(f"{mean:.1f}" for mean in means)])
    header = ["kpc", "seed", "gwmatter's best loss", "the baseline's"]
    header += ["times sooner at the loss that both reach", f"within {NEARLY - 1:.0%} of it"]
    return {f"Tuning on 6,000 events, in {TRIALS} trials": markdown(header, rows)}
