"""Tune the paper's CNN with Optuna and Lightning, with early stopping and pruning.

It has the same sampler, pruner and ranges as gwmatter, and starts from its own best-known settings
too. A trial's value is the lowest loss that any of its epochs had on the validation rows.
"""

import optuna
import pytorch_lightning as lightning
import torch
from experiments.benchmarks.baselines.lightning_cnn import QUIET, Classifier, loader
from pytorch_lightning.callbacks import EarlyStopping

# The shortest schedule that lost no accuracy on other events.
EPOCHS, BATCH = 8, 64


class Pruning(lightning.Callback):
    """What optuna-integration's callback does, for the ``pytorch_lightning`` package."""

    def __init__(self, trial):
        self.trial = trial

    def on_validation_end(self, trainer, _):
        self.trial.report(trainer.callback_metrics["validation_loss"].item(), trainer.current_epoch)
        if self.trial.should_prune():
            raise optuna.TrialPruned


def tune(train, validation, trials, precision, seed):
    """``train`` and ``validation`` are each maps and labels."""
    loaders = loader(*train, BATCH), loader(*validation, 256)

    def objective(trial):
        torch.manual_seed(seed)
        model = Classifier(
            learning_rate=trial.suggest_float("learning_rate", 0.0002, 0.02, log=True),
            dropout=trial.suggest_float("dropout", 0, 0.5),
        )
        stopping = EarlyStopping("validation_loss", patience=6)
        lightning.Trainer(
            max_epochs=EPOCHS,
            precision=precision,
            devices=1,
            callbacks=[stopping, Pruning(trial)],
            num_sanity_val_steps=0,
            **QUIET,
        ).fit(model, *loaders)
        return stopping.best_score.item()

    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(n_startup_trials=6, seed=seed),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=2),
    )
    study.enqueue_trial({"learning_rate": 0.006, "dropout": 0.2})
    study.optimize(objective, trials)
    return study
