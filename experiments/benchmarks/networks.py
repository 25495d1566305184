"""Training and tuning the paper's CNN, beside plain Lightning and Optuna."""

import time

import numpy as np
import optuna
from experiments.benchmarks.baselines import lightning_cnn, optuna_lightning
from experiments.pages import markdown
from sklearn.base import clone

from gwmatter.config import compose_config
from gwmatter.learn.devices import device_for, has_fast_bf16
from gwmatter.learn.fitting import validation_mask
from gwmatter.learn.tuning import Tuner
from gwmatter.plan import make_recipe
from gwmatter.supernova.dataset import Supernovae

# At the first distance nearly every event is easy to classify, and at the second far fewer are.
DISTANCES_KPC = (1, 5)
EPOCHS, TRIALS, SEEDS = 12, 10, range(3)
PRECISIONS = {"32": "32-true"} | (
    {"bf16": "bf16-mixed"} if has_fast_bf16(device_for("auto")) else {}
)


def detected(events, distance_kpc):
    data = Supernovae(events=events, distance_kpc=distance_kpc, seed=7).load()
    return data.take(np.flatnonzero(data.answered))


def cnn(seed=0):
    config = compose_config("dataset=supernovae", f"seed={seed}")
    return make_recipe(config), config["model"]["search"]


def training():
    estimator, rows = cnn()[0].estimator, []
    for distance in DISTANCES_KPC:
        data = detected(16_000, distance)
        (train, test), (labels, truth) = (np.split(a, [10_000]) for a in (data.inputs, data.labels))
        # Neither side should pay for starting Lightning.
        lightning_cnn.fit_and_predict(train[:300], labels[:300], test[:2], 1)
        for precision, theirs in PRECISIONS.items():
            start, ours = time.perf_counter(), clone(estimator).set_params(precision=precision)
            accuracy = np.mean(ours.fit(train, labels).predict(test) == truth)
            seconds = time.perf_counter() - start
            rows.append([distance, precision, f"{seconds:.1f} s, {accuracy:.3f}"])
            for fast in (True, False):
                start = time.perf_counter()
                said = lightning_cnn.fit_and_predict(train, labels, test, EPOCHS, theirs, fast)
                taken = time.perf_counter() - start
                rows[-1] += [
                    f"{taken:.1f} s, {np.mean(said == truth):.3f}",
                    f"{taken / seconds:.1f}",
                ]
    header = ["kpc", "precision", "gwmatter", "Lightning with its fast options", "times faster"]
    header += ["Lightning's defaults", "times faster"]
    return {"Training on 10,000 maps for 12 epochs: time and accuracy": markdown(header, rows)}


def seconds_to(study, loss):
    """Until its first trial with that loss or less had finished."""
    done = study.get_trials(states=[optuna.trial.TrialState.COMPLETE])
    first = next(trial for trial in done if trial.value <= loss)
    return (first.datetime_complete - study.trials[0].datetime_start).total_seconds()


def whole_seconds(study):
    return (study.trials[-1].datetime_complete - study.trials[0].datetime_start).total_seconds()


def tuning():
    rows, precision = [], [*PRECISIONS.values()][-1]
    for distance in DISTANCES_KPC:
        data, ratios = detected(6000, distance), []
        for seed in SEEDS:
            recipe, space = cnn(seed)
            tuner = Tuner("optuna", TRIALS, space=space)
            ours = tuner.search(recipe, data)
            # The rows on which gwmatter scores its trials.
            aside = validation_mask(data.labels, data.groups, 1 / tuner.folds, seed)
            sides = [(data.inputs[side], data.labels[side]) for side in (~aside, aside)]
            theirs = optuna_lightning.tune(*sides, TRIALS, precision, seed)
            loss = max(ours.best_value, theirs.best_value)
            times = [seconds_to(study, loss) for study in (ours, theirs)]
            ratios.append(times[1] / times[0])
            wholes = [f"{s.best_value:.3f} in {whole_seconds(s):.0f} s" for s in (ours, theirs)]
            rows.append([distance, seed, *wholes, *(f"{t:.1f}" for t in (*times, ratios[-1]))])
        rows.append([distance, "geometric mean", *[""] * 4, f"{np.exp(np.log(ratios).mean()):.1f}"])
    header = ["kpc", "seed", "gwmatter's best loss", "the baseline's"]
    header += ["seconds to the loss that both reach", "the baseline's", "times faster"]
    return {f"Tuning on 6,000 events, in {TRIALS} trials": markdown(header, rows)}
