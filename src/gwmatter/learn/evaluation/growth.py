"""Whether rows that were added to a table help: the old and the new model on the old rows."""

from itertools import compress

import numpy as np

from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.evaluation.cross_validation import cross_validate
from gwmatter.learn.evaluation.report import Report
from gwmatter.learn.fitting import Recipe
from gwmatter.learn.scoring.axes import held_out_table
from gwmatter.learn.scoring.bootstrap import paired_difference
from gwmatter.learn.scoring.held_out import HeldOut
from gwmatter.learn.splits import Fold
from gwmatter.learn.tuning import Tuner


def compare_with_first_table(
    recipe: Recipe,
    tuner: Tuner | None,
    data: Dataset,
    folds: list[Fold],
    held_out: HeldOut,
    checkpoints: Checkpoints,
) -> Report:
    """The same folds again, with the rows of the later tables taken out of both sides."""
    if "table" not in data.rows or data.rows["table"].nunique() < 2:
        return Report()
    is_old = (data.rows["table"] == data.rows["table"].iloc[0]).to_numpy()
    old = [Fold(repeat, train[is_old[train]], test[is_old[test]]) for repeat, train, test in folds]
    usable = [len(fold.test) > 0 and _can_teach(data.take(fold.train)) for fold in old]
    if not any(usable):
        return Report()
    before, _ = cross_validate(recipe, tuner, data, list(compress(old, usable)), checkpoints)
    shared = [is_old[fold.test] & ok for fold, ok in zip(folds, usable, strict=True)]
    after = held_out.take(np.flatnonzero(np.concatenate(shared)))
    table = held_out_table(after).assign(old_loss=held_out_table(before)["loss"])
    gain = paired_difference(
        (table["old_loss"] - table["loss"]).to_numpy(), table[held_out.unit].to_numpy(str)
    )
    metrics = {
        "shared_rows": table["id"].nunique(),
        "shared_loss_old": table["old_loss"].mean(),
        "shared_loss_new": table["loss"].mean(),
        "shared_gain": gain.mean,
        "shared_gain_low": gain.low,
        "shared_gain_high": gain.high,
    }
    finite = {name: float(value) for name, value in metrics.items() if np.isfinite(value)}
    return Report(finite, {"shared_rows": table})


def _can_teach(train: Dataset) -> bool:
    return len(set(train.labels) - {-1}) > 1 if train.classes else len(train) > 1
