"""A model's answer over one set of scenarios, and the reasons to doubt it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gwmatter.learn.model import QUANTILES, Model
from gwmatter.learn.scoring.frequencies import frequency_bounds
from gwmatter.learn.scoring.uncertainty import entropy, first_against_rest
from gwmatter.remnant.evidence.coverage import outside_training
from gwmatter.remnant.evidence.scenarios import Scenarios
from gwmatter.remnant.physics.outcomes import cannot_collapse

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
        return entropy_threshold(self.model)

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
            doubts.append(
                "The measured tidal deformability hardly fits what is assumed of the EOS."
            )
        return doubts


def entropy_threshold(model: Model) -> float:
    """The model's own, which a handful of held-out errors can put very low. Odds of nine to one are
    never called near the threshold."""
    least = float(entropy(np.array([0.1, 0.9])))
    return max(model.uncertainty["first_class_entropy_threshold"], least)


def answer(model: Model, scenarios: Scenarios, votes: bool) -> Answer:
    """``votes`` counts each row's likeliest class in place of averaging, as the paper does.

    The interval is over every pair of one of the model's members and one variant of the EOS
    ensemble, and each member sees its own replicate of the samples.
    """
    classes = np.eye(len(model.classes))

    def counted(probabilities: np.ndarray) -> np.ndarray:
        return classes[probabilities.argmax(axis=-1)] if votes else probabilities

    rows, totals = np.empty((scenarios.by_prior.shape[1], len(classes))), np.zeros(1)
    # Small pieces stay in the processor's cache.
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        inputs = {name: column[part] for name, column in scenarios.inputs.items()}
        rows[part], each = members(model, inputs)
        chance = scenarios.by_chance[:, part]
        if model.has_draws:
            each = counted(each)
        else:
            each = np.repeat(_vote_bounds(*each) if votes else each, len(chance), axis=0)
        chance = chance[np.arange(len(each)) % len(chance), None]
        # (member, class, row), with a last class that adds up the weights.
        weighted = np.concatenate([each.mT * chance, chance], axis=1)
        totals = totals + weighted @ scenarios.by_prior[:, part].T
    low, high = interval(model, totals[:, :-1].mT, totals[:, -1:].mT)
    mean = counted(rows).mean(axis=0)
    bounds = np.column_stack([np.minimum(low, mean), np.maximum(high, mean)])
    return Answer(model, scenarios, rows, mean, bounds)


def members(model: Model, inputs: Mapping[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """(row, class) probabilities, and the (member, row, class) ones of the model's members. A
    model with none has two: the bounds on how often such probabilities came true."""
    stable, last = cannot_collapse(inputs), np.eye(len(model.classes))[-1]
    if model.has_draws:
        each = model.draws(inputs)
        each[:, stable] = last
        return each.mean(axis=0), each
    rows = model.predict(inputs)
    each = frequency_bounds(rows, model.uncertainty["frequencies"])
    rows[stable] = each[:, stable] = last
    return rows, each


def interval(model: Model, totals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(low/high, column) bounds on (member, variant, column) weighted means. A variant that has no
    weight is left out. Of a model with no members, the first half bound it from below."""
    means = np.divide(totals, weights, out=np.full(totals.shape, np.nan), where=weights > 0)
    sides = (means, means) if model.has_draws else np.split(means, 2)
    return np.array(
        [
            np.nanquantile(side.reshape(-1, side.shape[-1]), QUANTILES[end], axis=0)
            if np.isnan(side).any()
            else np.quantile(side, QUANTILES[end], axis=(0, 1))
            for side, end in zip(sides, ("low", "high"), strict=True)
        ]
    ).clip(0, 1)


def _vote_bounds(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """(low/high, row, class): whether a class surely wins a row's vote, and whether it may."""
    others = 1 - np.eye(low.shape[1])
    best_other_low, best_other_high = ((end[:, None] * others).max(axis=2) for end in (low, high))
    return np.stack([low > best_other_high, high >= best_other_low])
