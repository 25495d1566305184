"""When not to trust an answer: section IV and appendix A of the merger paper."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from gwmatter.learn.interface.records import Uncertainty
from gwmatter.learn.scoring.frequencies import binned_frequencies

if TYPE_CHECKING:
    from gwmatter.learn.scoring.held_out import HeldOut


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """In nats, over the last axis."""
    return -(probabilities * np.log(np.maximum(probabilities, 1e-300))).sum(axis=-1)


def binary_entropy(first: np.ndarray) -> np.ndarray:
    """Of each probability against its complement. This is quicker than an axis of length two."""
    return entropy(first[..., None]) + entropy(1 - first[..., None])


def first_against_rest(probabilities: np.ndarray) -> np.ndarray:
    return np.stack([probabilities[..., 0], 1 - probabilities[..., 0]], axis=-1)


def mutual_information(draws: np.ndarray) -> np.ndarray:
    """How much the members of a (member, row, class) ensemble disagree on each row."""
    return entropy(draws.mean(axis=0)) - entropy(draws).mean(axis=0)


def error_detection(name: str, doubt: np.ndarray, wrong: np.ndarray) -> dict[str, float]:
    """How well high ``doubt`` picks out the misclassified rows."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    if wrong.all() or not wrong.any():
        return {}
    return {
        f"{name}_auroc": float(roc_auc_score(wrong, doubt)),
        f"{name}_aupr": float(average_precision_score(wrong, doubt)),
    }


def entropy_threshold(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The cut with the highest Youden's J: the fraction of errors above it, less that of the
    right answers."""
    from sklearn.metrics import roc_curve

    doubt, wrong = entropy(probabilities), probabilities.argmax(axis=1) != labels
    if wrong.all():
        return 0.0
    if not wrong.any():
        return float(doubt.max())
    false_alarms, caught, thresholds = roc_curve(wrong, doubt, drop_intermediate=False)
    return float(thresholds[1 + np.argmax((caught - false_alarms)[1:])])


def assess(held_out: HeldOut) -> tuple[dict[str, float], Uncertainty]:
    """Metrics of a classifier's uncertainty, and what its model should carry."""
    data, probabilities = held_out.data, held_out.predictions
    single = data.answered & (data.labels >= 0)
    if not single.any():
        return {}, {}
    given, labels = probabilities[single], data.labels[single]
    knows_first = data.answered & data.knows_first_class
    overall = entropy_threshold(given, labels)
    first = entropy_threshold(
        first_against_rest(probabilities[knows_first]), ~data.targets[knows_first, 0]
    )
    thresholds = {"entropy_threshold": overall, "first_class_entropy_threshold": first}
    wrong = given.argmax(axis=1) != labels
    metrics = (
        {"confidence": float(given.max(axis=1).mean()), "entropy": float(entropy(given).mean())}
        | error_detection("confidence", -given.max(axis=1), wrong)
        | error_detection("entropy", entropy(given), wrong)
    )
    # A row that several repeats hold out is still one row's worth of evidence.
    weight, answered = data.rows["id"].nunique() / len(data), data.answered
    frequencies = binned_frequencies(probabilities[answered], data.targets[answered], weight)
    return metrics | thresholds, Uncertainty(
        entropy_threshold=overall, first_class_entropy_threshold=first, frequencies=frequencies
    )
