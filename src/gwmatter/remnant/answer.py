"""A model's answer over one set of scenarios, and the reasons to doubt it."""

from dataclasses import dataclass

import numpy as np

from gwmatter.learn.model import Model
from gwmatter.learn.uncertainty import entropy, first_against_rest, frequency_bounds
from gwmatter.remnant.coverage import outside_training
from gwmatter.remnant.scenarios import Scenarios

MOST_OUTSIDE = 0.3
LEAST_AGREEMENT = 0.003
_ROWS_AT_ONCE = 500


@dataclass
class Answer:
    """(row, class) probabilities, their (class,) mean, and its (class, low/high) 90% bounds."""

    model: Model
    scenarios: Scenarios
    rows: np.ndarray
    mean: np.ndarray
    bounds: np.ndarray

    @property
    def outside_training(self) -> float:
        return float(outside_training(self.scenarios.inputs, self.model.settings).mean())

    @property
    def entropy(self) -> float:
        """Of prompt against not prompt, which is what a verdict leads with."""
        return float(entropy(first_against_rest(self.rows)).mean())

    @property
    def entropy_threshold(self) -> float:
        return self.model.uncertainty["first_class_entropy_threshold"]

    def doubts(self) -> list[str]:
        doubts = []
        if (outside := self.outside_training) > MOST_OUTSIDE:
            doubts.append(f"{outside:.0%} of the answer rests on inputs unlike any simulation's.")
        if self.entropy > self.entropy_threshold:
            doubts.append(
                "The binary is near the threshold of prompt collapse, where the model erred on "
                "held-out simulations."
            )
        if self.scenarios.agreement < LEAST_AGREEMENT:
            doubts.append("The measured tides hardly fit what is assumed of the EOS.")
        return doubts


def answer(model: Model, scenarios: Scenarios, votes: bool) -> Answer:
    """``votes`` counts each row's likeliest class in place of averaging, as the paper does."""
    inputs, classes = scenarios.inputs, np.eye(len(model.classes))
    # A binary lighter than its maximum mass cannot collapse.
    stable = inputs["total_mass"] < inputs.get("max_mass", 0)
    if model.has_draws:
        rows, totals = np.empty((len(stable), len(classes))), np.zeros(1)
        # Small pieces stay in the processor's cache.
        for start in range(0, len(stable), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            draws = model.draws({name: column[part] for name, column in inputs.items()})
            draws[:, stable[part]] = classes[-1]
            rows[part], totals = draws.mean(axis=0), totals + draws.sum(axis=1)
        low, high = np.quantile(totals / len(rows), [0.05, 0.95], axis=0)
    else:
        rows = model.predict(inputs)
        bounds = frequency_bounds(rows, model.uncertainty["frequencies"])
        rows[stable] = bounds[:, stable] = classes[-1]
        low, high = bounds.mean(axis=1)
    mean = (classes[rows.argmax(axis=1)] if votes else rows).mean(axis=0)
    return Answer(
        model,
        scenarios,
        rows,
        mean,
        np.column_stack([np.minimum(low, mean), np.maximum(high, mean)]),
    )
