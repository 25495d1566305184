"""Scores in words."""

import re
from collections.abc import Mapping, Sequence

HEADLINE = (
    "log_loss",
    "efficiency",
    "mcc",
    "accuracy",
    "auc_macro",
    "ece",
    "pinball",
    "rmse",
    "bias",
    "coverage",
)
# These already end the names of other metrics.
_ENDINGS = ("low", "high", "macro", "micro", "all_rows")


def metric_labels(classes: Sequence[str]) -> list[str]:
    """Each class as it stands in a metric's name: in the characters that a store allows, and
    numbered where it would otherwise be taken for something else."""
    plain = [storable(name)[:150] for name in classes]
    if len({*plain, *_ENDINGS}) == len(plain) + len(_ENDINGS):
        return plain
    return [f"{name}_{number}" for number, name in enumerate(plain, 1)]


def storable(name: str) -> str:
    """Users' text ends up in keys and file names, which allow few characters."""
    return re.sub(r"[^\w.\- ]|\.\.", "_", name)[:200]


def with_interval(metrics: Mapping[str, float], name: str) -> str:
    digits = 1 if abs(metrics[name]) >= 10 else 3
    value, low, high = (metrics.get(name + end) for end in ("", "_low", "_high"))
    return f"{value:.{digits}f}" + (
        "" if low is None else f" [{low:.{digits}f}, {high:.{digits}f}]"
    )


def headline(metrics: Mapping[str, float]) -> str:
    return ", ".join(
        f"{name} {with_interval(metrics, name)}" for name in HEADLINE if name in metrics
    )


def missing_intervals(metrics: Mapping[str, float]) -> str:
    """Why the scores have no intervals, or nothing if they have."""
    if "log_loss_low" in metrics or "pinball_low" in metrics:
        return ""
    return (
        f"Too few groups are held out ({metrics.get('held_out_groups', 0):.0f}) for an interval. "
        "Another split may score very differently."
    )


def partial_cover(metrics: Mapping[str, float]) -> str:
    """Which scores leave out the rows whose label is a set of classes, or nothing if none do."""
    rows, counted = metrics.get("held_out_rows", 0), metrics.get("held_out_rows_of_one_class")
    if counted is None or counted == rows:
        return ""
    return f"mcc, accuracy, auc and ece cover the {counted:.0f} of {rows:.0f} rows with one class."


def caveats(metrics: Mapping[str, float]) -> list[str]:
    return list(filter(None, (partial_cover(metrics), missing_intervals(metrics))))


def percent(probability: float) -> str:
    """Never 0% or 100%, which no model has earned."""
    return "<1%" if probability < 0.005 else ">99%" if probability > 0.995 else f"{probability:.0%}"
