"""The total mass above which a binary collapses promptly."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.learn.model import QUANTILES, Model
from gwmatter.remnant.evidence.answer import members
from gwmatter.remnant.evidence.binaries import draws_each
from gwmatter.remnant.evidence.ejecta import Interval
from gwmatter.remnant.evidence.eos import Ensemble, chosen_ensemble
from gwmatter.remnant.evidence.scenarios import evenly
from gwmatter.remnant.models import remnant_model

MASS_RATIOS = (1.0, 0.9, 0.8, 0.7, 0.6)
# The most unequal simulation has 0.55.
LOWEST_MASS_RATIO = 0.5
_MOST_RATIOS = 1000
_USUAL_THRESHOLD = 2.9


@dataclass
class Threshold:
    """Where prompt collapse becomes likelier than not.

    mass_ratio: the lighter star's mass over the heavier's.
    threshold_mass: the ``low``, ``median`` and ``high`` total mass, in solar masses. This 90%
        interval covers the model's own uncertainty, and the spread of a set of equations of state.
    """

    mass_ratio: float
    threshold_mass: Interval

    def to_dict(self) -> dict[str, object]:
        return asdict(self)


def threshold(
    eos: str | Path | Ensemble = "current",
    mass_ratio: float | Iterable[float] = MASS_RATIOS,
    *,
    model: str | Path | Model | None = None,
) -> list[Threshold]:
    """The threshold mass of prompt collapse at each mass ratio.

    eos: as in ``predict``, but not "none".
    mass_ratio: one or several, from 0.5 to 1, or their inverses.
    model: an exported folder or a ``Model``, in place of the shipped one.
    """
    ensemble = eos_for_threshold(eos)
    ratios = np.array([*mass_ratio] if isinstance(mass_ratio, Iterable) else [mass_ratio], float)
    require(0 < len(ratios) <= _MOST_RATIOS, f"give `mass_ratio` 1 to {_MOST_RATIOS} times")
    require(
        ((ratios >= LOWEST_MASS_RATIO) & (ratios <= 1 / LOWEST_MASS_RATIO)).all(),
        f"`mass_ratio` must lie between {LOWEST_MASS_RATIO} and 1, where there are simulations",
    )
    judge = remnant_model(model, knows_eos=True)
    return [_threshold(judge, ensemble, float(ratio)) for ratio in np.minimum(ratios, 1 / ratios)]


def eos_for_threshold(eos: str | Path | Ensemble) -> Ensemble:
    if (ensemble := chosen_ensemble(eos)) is None:
        raise InputError("a threshold belongs to an EOS, which `eos=none` does not give; name one")
    return ensemble


def _threshold(model: Model, ensemble: Ensemble, ratio: float) -> Threshold:
    usual = ensemble.lambda_tilde(np.array([_USUAL_THRESHOLD]), np.array([ratio]))[:, 0]
    order = ensemble.order(_USUAL_THRESHOLD, ratio, usual)
    ensemble = ensemble.take(evenly(ensemble.weight, draws_each(ensemble), order))
    # One EOS can afford a fine grid, and the spread of many hides a coarse one.
    step = 0.005 if len(ensemble.weight) == 1 else 0.05
    totals = np.arange(ensemble.max_mass.min() - step, 2 * ensemble.max_mass.max(), step)
    lambda_tilde, crossings = ensemble.lambda_tilde(totals, np.full(len(totals), ratio)), []
    for own, max_mass in zip(lambda_tilde, ensemble.max_mass, strict=True):
        fixed = {"mass_ratio": ratio, "chi_eff": 0.0, "max_mass": max_mass}
        inputs = {name: np.full(len(totals), value) for name, value in fixed.items()}
        rows, each = members(model, inputs | {"total_mass": totals, "lambda_tilde": own})
        crossings.append(_crossing(totals, np.vstack([rows[:, 0], each[..., 0]])))
    found = np.array(crossings)
    median = float(np.median(found[:, 0]))
    require(
        median < totals[-1],
        f"{model.name} gives no prompt collapse at a mass ratio of {ratio:g}; use another `model`",
    )
    low, high = np.quantile(found[:, 1:], [QUANTILES["low"], QUANTILES["high"]]).tolist()
    return Threshold(ratio, Interval(low=min(low, median), median=median, high=max(high, median)))


def _crossing(totals: np.ndarray, prompt: np.ndarray) -> np.ndarray:
    """The mass at which each (curve, mass) probability first passes a half, or else the last."""
    above = np.maximum((prompt > 0.5).argmax(axis=1), 1)
    before, after = (prompt[np.arange(len(prompt)), k] for k in (above - 1, above))
    fraction = ((0.5 - before) / np.maximum(after - before, 1e-12)).clip(0, 1)
    found = totals[above - 1] + fraction * (totals[1] - totals[0])
    return np.where((prompt > 0.5).any(axis=1), found, totals[-1])
