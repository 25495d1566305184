"""What a model carries besides its estimator. Each is saved as it stands, in JSON."""

from typing import TypedDict


class Settings(TypedDict, total=False):
    """From the dataset. Each problem adds keys of its own.

    ``limits`` are the lowest and highest values that an input can have, and ``ranges`` those that
    the training rows had. ``optional`` columns are known of simulations, and are no part of the
    layout: without one, a model takes the value that is given here.
    """

    problem: str
    limits: dict[str, list[float]]
    ranges: dict[str, list[float]]
    optional: dict[str, float]


class Uncertainty(TypedDict, total=False):
    """From a classifier's held-out predictions. ``frequencies`` is (class, bin, low/high)."""

    entropy_threshold: float
    first_class_entropy_threshold: float
    frequencies: list[list[list[float]]]


# For people. ``dataset`` is the choice that it was trained with, and ``source`` where
# the model was loaded from.
About = TypedDict(
    "About",
    {
        "data": str,
        "protocol": str,
        "valid range": str,
        "scores": str,
        "run": str,
        "dataset": str,
        "source": str,
    },
    total=False,
)
