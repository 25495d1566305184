"""Scores of held-out predictions, and their intervals from a bootstrap over groups.

A row that is not answered counts as wrong, with the loss of an even guess. The slope's scores,
``ece`` and the areas under the ROC curves cover the answered rows alone.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.model import QUANTILES
from gwmatter.learn.scoring.bootstrap import (
    FEWEST_GROUPS,
    effective_count,
    group_sums,
    interval,
    resampled_sums,
)
from gwmatter.learn.scoring.held_out import HeldOut
from gwmatter.learn.scoring.summary import metric_labels

_SMALLEST_PROBABILITY = 1e-15
# A dataset with these classes asks for a detection, at this rate of false alarms.
DETECTION_CLASSES, FALSE_ALARM_RATE = ("signal", "noise"), 0.01


def loss_name(classes: Sequence[str]) -> str:
    return "log_loss" if classes else "pinball"


def score(held_out: HeldOut) -> dict[str, float]:
    """The mean over repeats of each score, with ``_low`` and ``_high`` for the headline ones if
    enough groups were held out to tell."""
    repeats = held_out.repeats()
    scores = pd.DataFrame([point_scores(r.data, r.predictions) for r in repeats]).mean().to_dict()
    units, sizes = np.unique(held_out.data.rows[held_out.unit], return_counts=True)
    scores["held_out_groups"], ids = len(units), held_out.data.rows["id"]
    scores["held_out_rows"] = ids.nunique()
    if held_out.data.classes:
        scores["held_out_rows_of_one_class"] = ids[held_out.data.labels >= 0].nunique()
    if (groups := effective_count(sizes)) >= FEWEST_GROUPS:
        draws = [
            _resampled_scores(r, np.searchsorted(units, r.data.rows[held_out.unit]), len(units))
            for r in repeats
        ]
        for name in draws[0]:
            values = pd.DataFrame(np.array([draw[name] for draw in draws])).mean().dropna()
            if name in scores and len(values):
                ends = interval(values.to_numpy(), groups).clip(*_limits(name))
                scores[f"{name}_low"], scores[f"{name}_high"] = ends
    return {name: float(value) for name, value in scores.items() if np.isfinite(value)}


def beats_guessing(held_out: HeldOut, scores: Mapping[str, float]) -> bool:
    """Whether the loss is below that of an answer that ignores the inputs, and a classifier's
    answers go with the truth more than chance allows."""
    data, loss = held_out.data, scores[loss_name(held_out.data.classes)]
    if not data.classes:
        guess = np.quantile(data.targets[data.answered], list(QUANTILES.values()))
        return loss < np.nanmean(row_losses(data, np.tile(guess, (len(data), 1))))
    even = np.full(held_out.predictions.shape, 1 / len(data.classes))
    by_chance = 2 / np.sqrt(data.rows["id"].nunique())
    agreement = [
        min(scores.get(f"{name}_low", 1), scores[name] - by_chance)
        for name in ("mcc", f"mcc_{metric_labels(data.classes)[0]}")
        if name in scores
    ]
    return loss < row_losses(data, even).mean() and max(agreement, default=1) > 0


def point_scores(data: Dataset, predictions: np.ndarray) -> dict[str, float]:
    terms = pd.DataFrame(_row_terms(data, predictions))
    scores = terms.mean().to_dict()
    if not data.answered.all():
        scores["answered"] = data.answered.mean()
    if not data.classes:
        return scores | {"rmse": np.sqrt(scores["rmse"])}
    single = data.labels >= 0
    if single.any():
        scores |= _single_class_scores(data.take(np.flatnonzero(single)), predictions[single])
    if (found := detections(data, predictions)) is not None:
        scores["efficiency"] = np.nanmean(found)
    if (knows := data.knows_first_class).any():
        first = np.where(data.answered, predictions[:, 0] > 0.5, -1)
        scores[f"mcc_{metric_labels(data.classes)[0]}"] = _mcc(
            data.targets[knows, 0].astype(int), first[knows]
        )
    return scores


def detections(data: Dataset, probabilities: np.ndarray) -> np.ndarray | None:
    """Whether each signal outscores 99% of these rows' noise, and NaN for the noise itself.

    Their mean, the efficiency, is one point of the ROC curve. It is None for other datasets.
    """
    if data.classes != DETECTION_CLASSES or len(set(data.labels)) < 2:
        return None
    is_noise, doubt = data.labels == 1, probabilities[:, 1]
    return np.where(is_noise, np.nan, doubt < np.quantile(doubt[is_noise], FALSE_ALARM_RATE))


def row_losses(data: Dataset, predictions: np.ndarray) -> np.ndarray:
    return _row_terms(data, predictions)[loss_name(data.classes)]


def answers(data: Dataset, probabilities: np.ndarray) -> np.ndarray:
    """The likeliest class, or one past the last for no answer."""
    return np.where(data.answered, probabilities.argmax(axis=1), len(data.classes))


def calibration_error(confidence: np.ndarray, correct: np.ndarray, bins: int = 10) -> float:
    which = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(which, confidence - correct)).sum() / len(confidence))


def confusion_mcc(counts: np.ndarray) -> np.ndarray:
    """Matthews' correlation coefficient of (..., true, predicted) tables."""
    total, true, said = counts.sum(axis=(-2, -1)), counts.sum(axis=-1), counts.sum(axis=-2)
    agreement = np.trace(counts, axis1=-2, axis2=-1) * total - (true * said).sum(axis=-1)
    spread = (total**2 - (said**2).sum(axis=-1)) * (total**2 - (true**2).sum(axis=-1))
    return agreement / np.sqrt(np.where(spread > 0, spread, np.inf))


def _row_terms(data: Dataset, predictions: np.ndarray) -> dict[str, np.ndarray]:
    """The scores that are means over rows, with NaN where a row does not count."""
    if not data.classes:
        errors = data.targets[:, None] - predictions
        levels = np.array(list(QUANTILES.values()))
        terms = {
            "pinball": np.maximum(levels * errors, (levels - 1) * errors).mean(axis=1),
            "rmse": errors[:, 1] ** 2,
            "bias": -errors[:, 1] / data.targets,
            "coverage": (errors[:, 0] >= 0) & (errors[:, 2] <= 0),
        }
        return {name: np.where(data.answered, term, np.nan) for name, term in terms.items()}
    single = data.labels >= 0
    given = np.where(data.answered[:, None], predictions, 1 / len(data.classes))
    first = np.where(data.targets[:, 0], given[:, 0], 1 - given[:, 0])
    return {
        "log_loss": _surprise((given * data.targets).sum(axis=1)),
        "accuracy": np.where(single, answers(data, predictions) == data.labels, np.nan),
        "brier": np.where(single, ((given - data.targets) ** 2).sum(axis=1), np.nan),
        f"log_loss_{metric_labels(data.classes)[0]}": np.where(
            data.knows_first_class, _surprise(first), np.nan
        ),
    }


def _single_class_scores(data: Dataset, probabilities: np.ndarray) -> dict[str, float]:
    labels, said = data.labels, answers(data, probabilities)
    scores, names = {"mcc": _mcc(labels, said)}, metric_labels(data.classes)
    for k in np.unique(labels):
        scores[f"recall_{names[k]}"] = float(np.mean(said[labels == k] == k))
    truth, given = data.targets[data.answered], probabilities[data.answered]
    if not len(truth):
        return scores
    areas = {
        f"auc_{name}": roc_auc_score(truth[:, k], given[:, k])
        for k, name in enumerate(names)
        if 0 < truth[:, k].sum() < len(truth)
    }
    if areas:
        scores["auc_macro"] = float(np.mean(list(areas.values())))
    scores["auc_micro"] = roc_auc_score(truth.ravel(), given.ravel())
    scores["ece"] = calibration_error(given.max(axis=1), (said == labels)[data.answered])
    return scores | areas


def _resampled_scores(held_out: HeldOut, unit: np.ndarray, units: int) -> dict[str, np.ndarray]:
    data, predictions = held_out.data, held_out.predictions
    draws = {}
    for name, term in _row_terms(data, predictions).items():
        counted = np.column_stack([np.nan_to_num(term), np.isfinite(term)])
        total, count = resampled_sums(group_sums(counted, unit, units)).T
        draws[name] = total / np.where(count > 0, count, np.nan)
    if not data.classes:
        return draws | {"rmse": np.sqrt(draws["rmse"])}
    size = len(data.classes) + 1
    first = np.where(data.answered, predictions[:, 0] > 0.5, 2)
    tables = {
        "mcc": (data.labels, answers(data, predictions), data.labels >= 0),
        f"mcc_{metric_labels(data.classes)[0]}": (
            data.targets[:, 0],
            first,
            data.knows_first_class,
        ),
    }
    for name, (true, said, counts) in tables.items():
        cells = np.zeros((units, size * size))
        np.add.at(cells, (unit[counts], (true * size + said)[counts]), 1)
        draws[name] = confusion_mcc(resampled_sums(cells).reshape(-1, size, size))
    return draws


def _limits(name: str) -> tuple[float, float]:
    lowest = -1 if name.startswith(("mcc", "bias")) else 0
    return lowest, 1 if name.startswith(("mcc", "accuracy", "coverage")) else np.inf


def _mcc(true: np.ndarray, said: np.ndarray) -> float:
    names, (true, said) = np.unique([true, said], return_inverse=True)
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (true, said), 1)
    return float(confusion_mcc(counts))


def _surprise(probability: np.ndarray) -> np.ndarray:
    return -np.log(np.clip(probability, _SMALLEST_PROBABILITY, 1))
