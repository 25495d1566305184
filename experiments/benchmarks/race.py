"""The time to the same accuracy, beside plain Lightning. It needs neither Hydra nor MLflow."""

import time
from functools import partial

import numpy as np
from experiments.benchmarks.baselines import lightning_cnn
from sklearn.base import clone

OUR_EPOCHS = (2, 3, 4)
# On other events, three batches and two rates were tried at 4 epochs, and the two rates at 8.
BASELINES = {
    "tuned, 4 epochs": {"epochs": 4, "batch": 32},
    "tuned, 8 epochs": {"epochs": 8, "batch": 64},
    "tuned, 12 epochs": {"epochs": 12, "batch": 128},
    "defaults, 12 epochs": {"epochs": 12, "batch": 128, "rate": 0.003, "fast": False},
}
HEADER = ["Lightning", "seconds", "accuracy", "gwmatter's epochs", "seconds", "accuracy"]
HEADER += ["times faster"]
PRECISIONS = {"32": "32-true", "bf16": "bf16-mixed"}


def race(estimator, train, test, precision, seeds):
    """A row for each baseline, beside our shortest training that is at least as accurate, or else
    our longest. ``train`` and ``test`` are each maps and labels."""

    def ours(epochs, seed):
        settings = {"max_epochs": epochs, "precision": precision, "random_state": seed}
        return clone(estimator).set_params(**settings).fit(*train)

    def mean_over_seeds(fit):
        results = []
        for seed in seeds:
            start = time.perf_counter()
            model = fit(seed=seed)
            seconds = time.perf_counter() - start
            results.append([seconds, np.mean(model.predict(test[0]) == test[1])])
        return np.mean(results, axis=0)

    # Neither side should pay for starting Lightning or the device.
    lightning_cnn.fit(train[0][:300], train[1][:300], PRECISIONS[precision], 1, 128)
    own, rows = {epochs: mean_over_seeds(partial(ours, epochs)) for epochs in OUR_EPOCHS}, []
    for name, options in BASELINES.items():
        theirs = mean_over_seeds(
            partial(lightning_cnn.fit, *train, PRECISIONS[precision], **options)
        )
        epochs = next((each for each in own if own[each][1] >= theirs[1]), OUR_EPOCHS[-1])
        ratio = f"{theirs[0] / own[epochs][0]:.1f}"
        ratio += ", but less accurate" * bool(own[epochs][1] < theirs[1])
        rows.append([name, *_cells(*theirs), epochs, *_cells(*own[epochs]), ratio])
    return rows


def _cells(seconds, accuracy):
    return f"{seconds:.1f}", f"{accuracy:.4f}"
