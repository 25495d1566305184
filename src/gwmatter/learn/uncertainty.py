"""When not to trust an answer: section IV and appendix A of the merger paper."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from gwmatter.learn.evaluation import HeldOut

_BIN_EDGES = [0.02, 0.1, 0.3, 0.7, 0.9, 0.98]


def entropy(probabilities: np.ndarray) -> np.ndarray:
    """In nats, over the last axis."""
    return -(probabilities * np.log(np.maximum(probabilities, 1e-300))).sum(axis=-1)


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
    """The entropy above which most errors and fewest right answers lie (Youden's point)."""
    from sklearn.metrics import roc_curve

    doubt, wrong = entropy(probabilities), probabilities.argmax(axis=1) != labels
    if wrong.all():
        return 0.0
    if not wrong.any():
        return float(doubt.max())
    false_alarms, caught, thresholds = roc_curve(wrong, doubt, drop_intermediate=False)
    return float(thresholds[1 + np.argmax((caught - false_alarms)[1:])])


def assess(held_out: HeldOut) -> tuple[dict[str, float], dict[str, Any]]:
    """Metrics of a classifier's uncertainty, and what its model should carry."""
    data, probabilities = held_out.data, held_out.predictions
    single = data.answered & (data.labels >= 0)
    if not single.any():
        return {}, {}
    given, labels = probabilities[single], data.labels[single]
    knows_first = data.answered & data.knows_first_class
    thresholds = {
        "entropy_threshold": entropy_threshold(given, labels),
        "first_class_entropy_threshold": entropy_threshold(
            first_against_rest(probabilities[knows_first]), ~data.targets[knows_first, 0]
        ),
    }
    wrong = given.argmax(axis=1) != labels
    metrics = (
        {"confidence": float(given.max(axis=1).mean()), "entropy": float(entropy(given).mean())}
        | error_detection("confidence", -given.max(axis=1), wrong)
        | error_detection("entropy", entropy(given), wrong)
    )
    return metrics | thresholds, thresholds | {"frequencies": _frequencies(held_out)}


def frequency_bounds(probabilities: np.ndarray, frequencies: list[Any]) -> np.ndarray:
    """(low/high, row, class) bounds for a model with no uncertainty of its own.

    They span the probability and how often such a probability came true on held-out rows.
    """
    classes = np.arange(probabilities.shape[1])
    bounds = np.array(frequencies)[classes, np.digitize(probabilities, _BIN_EDGES)]
    return np.stack(
        [np.minimum(bounds[..., 0], probabilities), np.maximum(bounds[..., 1], probabilities)]
    )


def _frequencies(held_out: HeldOut) -> list[Any]:
    """(class, bin, low/high) Jeffreys 90% intervals of each class's held-out frequency."""
    from scipy.special import betaincinv

    data, bounds = held_out.data, []
    # A row that several repeats hold out is still one row's worth of evidence.
    weight = data.rows["id"].nunique() / len(data)
    for k in range(len(data.classes)):
        which = np.digitize(held_out.predictions[:, k], _BIN_EDGES)
        hits, misses = (
            weight * np.bincount(which[rows & data.answered], minlength=len(_BIN_EDGES) + 1)
            for rows in (data.labels == k, ~data.targets[:, k])
        )
        bounds.append(betaincinv(hits[:, None] + 0.5, misses[:, None] + 0.5, [0.05, 0.95]))
    return np.round(bounds, 4).tolist()
