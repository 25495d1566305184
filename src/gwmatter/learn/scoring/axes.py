"""Where a model fails: its scores along a dataset's own axes, and its most surprising rows.

Everything here reads the table of held-out rows that a run stores.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from gwmatter.learn.dataset import Dataset
from gwmatter.learn.model import NORMAL_POINTS, QUANTILES
from gwmatter.learn.scoring.held_out import HeldOut
from gwmatter.learn.scoring.metrics import detections, row_losses

# The same round edges in every run, so that runs' curves can be laid over each other.
_EDGES = np.outer(10.0 ** np.arange(-6, 10), [1, 1.5, 2, 3, 5, 7]).round(9).ravel()
_MOST_EXACT_VALUES = 8


def held_out_table(held_out: HeldOut) -> pd.DataFrame:
    """Each row's description, target, prediction and loss."""
    data = held_out.data
    table = data.rows.reset_index(drop=True).assign(
        repeat=held_out.repeat, target=data.target_names
    )
    table[[f"p_{name}" for name in data.classes] or list(QUANTILES)] = held_out.predictions
    if (found := detections(data, held_out.predictions)) is not None:
        table["found"] = found
    return table.assign(loss=row_losses(data, held_out.predictions))


def scores_along(table: pd.DataFrame, axes: Sequence[str]) -> pd.DataFrame:
    """A row for each ``axis`` and ``value`` on it, with the number of ``rows`` there and their
    mean ``loss`` and ``accuracy``, ``efficiency`` or ``coverage``. A number's value is the median
    of its bin, and its scores have a 90% ``_low`` and ``_high``. A name, such as an EOS family, may
    be one group, and has none.
    """
    scores = table[["id", "loss"]].assign(**_hits(table))
    parts = []
    for axis in axes:
        # Noise has no SNR.
        values = table[axis].dropna()
        is_number = pd.api.types.is_float_dtype(values)
        bins = values.round(6) if is_number else values.astype(str)
        if is_number and bins.nunique() > _MOST_EXACT_VALUES:
            bins = pd.Series(np.digitize(values, _EDGES), values.index)
        # A row that several repeats hold out counts once.
        rows = scores.assign(bin=bins).groupby(["bin", "id"]).mean().groupby("bin")
        part = rows.mean().assign(rows=rows.size())
        if is_number:
            part = part.assign(**_intervals(rows.mean(), rows.sem(), rows.count()))
        part.insert(0, "value", values.groupby(bins).median() if is_number else part.index)
        parts.append(part.assign(axis=axis)[["axis", *part]])
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def surprises(table: pd.DataFrame, data: Dataset, count: int = 5) -> pd.DataFrame:
    """A table's rows with the highest held-out loss, with their inputs and what was predicted."""
    predicted = table.groupby("id")[["loss"] if data.classes else ["loss", "median"]].mean()
    worst = predicted.nlargest(count, "loss").reset_index()
    rows = pd.Index(data.rows["id"]).get_indexer(worst["id"])
    shown = ["simulation" if "simulation" in data.rows else "id", *data.axes[:1]]
    chosen = data.take(rows)
    found = pd.concat([chosen.rows[shown], pd.DataFrame(chosen.inputs)], axis=1)
    found["target"] = table.drop_duplicates("id").set_index("id")["target"][worst["id"]].to_numpy()
    if data.classes:
        return found.assign(probability=np.exp(-worst["loss"]).to_numpy())
    return found.assign(median=worst["median"].to_numpy())


def _intervals(
    mean: pd.DataFrame, error: pd.DataFrame, count: pd.DataFrame
) -> dict[str, pd.Series]:
    """From the standard error for the loss, and Jeffreys' interval for a fraction."""
    (name,) = mean.columns.drop("loss")
    hits, misses = mean[name] * count[name], (1 - mean[name]) * count[name]
    return {
        "loss_low": (mean["loss"] - NORMAL_POINTS[2] * error["loss"]).clip(lower=0),
        "loss_high": mean["loss"] + NORMAL_POINTS[2] * error["loss"],
        f"{name}_low": betaincinv(hits + 0.5, misses + 0.5, 0.05),
        f"{name}_high": betaincinv(hits + 0.5, misses + 0.5, 0.95),
    }


def _hits(table: pd.DataFrame) -> dict[str, pd.Series]:
    """Whether each row was got right, or NaN where that cannot be said."""
    if "found" in table and "p_signal" in table:
        return {"efficiency": table["found"]}
    target = table["target"]
    if "median" in table and "high" in table:
        covered = (table["low"] <= target) & (target <= table["high"])
        return {"coverage": covered.astype(float).where(table["answered"])}
    given, wanted = table.filter(regex="^p_"), "p_" + target.astype(str)
    right = (given.idxmax(axis=1) == wanted) & table["answered"]
    return {"accuracy": right.astype(float).where(wanted.isin(given.columns))}
