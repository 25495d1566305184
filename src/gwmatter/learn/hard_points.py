"""The merger paper's split (its section II.2), which picks its held-out rows for their score."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import sklearn
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import BaseCrossValidator

from gwmatter.cores import spread
from gwmatter.files.cache import cached, fingerprint, read_arrays
from gwmatter.learn.interface.contracts import Inputs


class HardPointSplit(BaseCrossValidator):
    """Share the often misclassified rows between both sides, then keep the best-scoring split.

    Default trees are fitted on ``seeds`` stratified splits to find those rows, and on
    ``candidates`` more to pick from. A label of -1 is a row with no single class.
    """

    chosen_for_score = True

    def __init__(
        self,
        seeds: int = 1000,
        candidates: int = 100,
        test_size: float = 0.1,
        random_state: int = 0,
    ) -> None:
        self.seeds = seeds
        self.candidates = candidates
        self.test_size = test_size
        self.random_state = random_state

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return 1

    def _iter_test_masks(
        self, X: Inputs, y: np.ndarray, groups: np.ndarray | None = None
    ) -> Iterator[np.ndarray]:
        inputs = np.asarray(X, float)
        if inputs.ndim != 2:
            raise ValueError("the hard-point split is for tables; use split=random on maps")

        def write(path: Path) -> None:
            np.savez(path, test=self._choose(inputs, y))

        key = fingerprint(inputs, y, vars(self), sklearn.__version__, Path(__file__))
        yield cached(f"splits/{key}.npz", write, read_arrays)["test"]

    def _choose(self, inputs: np.ndarray, labels: np.ndarray) -> np.ndarray:
        rng = np.random.default_rng(self.random_state)
        errors = partial(_misclassified, inputs, labels)
        trials = [self._stratified(labels, rng) for _ in range(self.seeds)]
        times = np.sum(spread(errors, trials, "finding hard points"), axis=0) * 1000 / self.seeds
        # Never wrong; wrong under 10 times in 1,000 splits; up to 90 times; more often.
        strata = np.where(labels < 0, -1, (times > 0).astype(int) + (times >= 10) + (times > 90))
        candidates = [self._stratified(strata, rng) for _ in range(self.candidates)]
        wrong = np.sum(spread(errors, candidates, "picking the best split"), axis=1)
        return candidates[int(np.argmin(wrong))]

    def _stratified(self, strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Unlike scikit-learn's, this accepts a stratum of one row, which stays in training."""
        test = np.zeros(len(strata), bool)
        for stratum in np.unique(strata):
            rows = rng.permutation(np.flatnonzero(strata == stratum))
            test[rows[: min(len(rows) - 1, int(np.ceil(self.test_size * len(rows))))]] = True
        return test


def _misclassified(inputs: np.ndarray, labels: np.ndarray, test: np.ndarray) -> np.ndarray:
    train = ~test & (labels >= 0)
    trees = GradientBoostingClassifier(random_state=0).fit(inputs[train], labels[train])
    return test & (labels >= 0) & (trees.predict(inputs) != labels)
