"""What a model of supernovae is called and carries, and the ones in the package."""

from functools import cache
from itertools import product
from pathlib import Path
from typing import cast

from gwmatter.learn.interface.records import Settings
from gwmatter.learn.model import Model
from gwmatter.supernova.physics.axes import MAP_KINDS

SHIPPED = Path(__file__).parent / "data"


class SupernovaSettings(Settings, total=False):
    """The kind of ``maps``, the ``signals`` in words, and each class's mean slope in Hz/s."""

    maps: str
    signals: str
    class_slopes: dict[str, float]


def settings_of(model: Model) -> SupernovaSettings:
    return cast(SupernovaSettings, model.settings)


@cache
def shipped_model(name: str) -> Model:
    return Model.load(SHIPPED / name)


def model_name(maps: str, regression: bool = False, own_classes: bool = False) -> str:
    kind = f"-{maps}" * (maps != "image")
    return "supernova" + kind + "-slope" * regression + "-own" * own_classes


# Users' own classes differ from one dataset to the next, so those names are free for any.
NAMES = {model_name(*kind) for kind in product((*MAP_KINDS, "cwb"), (False, True))}
