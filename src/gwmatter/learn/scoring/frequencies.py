"""How often each class occurs, among rows whose label may be a set of classes."""

import numpy as np

_BIN_EDGES = [0.02, 0.1, 0.3, 0.7, 0.9, 0.98]
_MOST_STEPS = 2000


def class_frequencies(sets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(sample, class) frequencies from the (sample, set) counts of (set, class) label sets.

    This is Turnbull's estimate for censored data: a bound counts towards every class it allows.
    """
    observed = counts / counts.sum(axis=1, keepdims=True)
    frequencies = np.full((len(counts), sets.shape[1]), 1 / sets.shape[1])
    for _ in range(_MOST_STEPS):
        before, frequencies = frequencies, frequencies * (observed / (frequencies @ sets.T) @ sets)
        if np.abs(frequencies - before).max() < 1e-8:
            break
    return frequencies


def frequency_bounds(probabilities: np.ndarray, frequencies: list[list[list[float]]]) -> np.ndarray:
    """(low/high, row, class) bounds for a model with no uncertainty of its own.

    They span the probability and how often such a probability came true on held-out rows.
    """
    classes = np.arange(probabilities.shape[1])
    bounds = np.array(frequencies)[classes, np.digitize(probabilities, _BIN_EDGES)]
    return np.stack(
        [np.minimum(bounds[..., 0], probabilities), np.maximum(bounds[..., 1], probabilities)]
    )


def binned_frequencies(
    probabilities: np.ndarray, possible: np.ndarray, weight: float
) -> list[list[list[float]]]:
    """(class, bin, low/high) 90% intervals of each class's frequency, in bins of the (row, class)
    probability that it was given. Each row is worth ``weight``."""
    sets, label_set = np.unique(possible, axis=0, return_inverse=True)
    bounds = []
    for k, column in enumerate(probabilities.T):
        counts = np.zeros((len(_BIN_EDGES) + 1, len(sets)))
        np.add.at(counts, (np.digitize(column, _BIN_EDGES), label_set), weight)
        bounds.append(_frequency_interval(k, sets, counts))
    return np.round(bounds, 4).tolist()


def _frequency_interval(k: int, sets: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(bin, low/high) for class ``k``, from the (bin, set) counts of (set, class) label sets.

    The Fisher information says how many exact rows a bin is worth. With exact labels alone, the
    result is Jeffreys' interval.
    """
    from scipy.special import betaincinv

    bins, classes = len(counts), sets.shape[1]
    prior = np.where(np.arange(classes) == k, 0.5, 0.5 / (classes - 1))
    sets = np.vstack([sets, np.eye(classes)])
    counts = np.hstack([counts, np.tile(prior, (bins, 1))])
    total = counts.sum(axis=1)
    frequencies = class_frequencies(sets, counts)
    information = np.einsum("bs,si,sj->bij", counts / (frequencies @ sets.T) ** 2, sets, sets)
    mean = frequencies[:, k]
    variance = np.linalg.inv(information)[:, k, k] - mean**2 / total
    worth = mean * (1 - mean) / variance
    return betaincinv((mean * worth)[:, None], ((1 - mean) * worth)[:, None], [0.05, 0.95])
