"""Scores in words."""

from collections.abc import Mapping

HEADLINE = ("log_loss", "mcc", "accuracy", "ece", "pinball", "rmse", "bias", "coverage")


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
