"""What a model of supernovae is called and carries, and the ones in the package."""

from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Self, cast

from gwmatter.errors import require
from gwmatter.learn.interface.records import Settings
from gwmatter.learn.model import Model
from gwmatter.supernova.physics.axes import MAP_KINDS

SHIPPED = Path(__file__).parent / "data"
DETECTOR, TRACKER, CLASSIFIER = "supernova-detector", "supernova-ridge", "supernova-fine"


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
NAMES = {model_name(*kind) for kind in product((*MAP_KINDS, "cwb"), (False, True))} | {
    DETECTOR,
    TRACKER,
}


@dataclass
class ChosenModels:
    """A user's own models for a verdict, each None where the shipped one serves. Those are loaded
    only if they are needed."""

    own_classifier: Model | None
    own_slope: Model | None
    own_search: Model | None

    @classmethod
    def open(cls, *given: str | Path | Model | None) -> Self:
        """From a folder, a model or None, for each of the three."""
        roles = (
            ("`model` needs a classifier trained with dataset=supernovae", MAP_KINDS, True),
            ("`slope_model` needs a regressor of supernovae", (*MAP_KINDS, "long"), False),
            (
                "`search_model` needs a classifier trained with dataset=supernovae_long",
                ("long",),
                True,
            ),
        )
        models = []
        for own, (need, kinds, classifies) in zip(given, roles, strict=True):
            model = Model.load(own) if isinstance(own, str | Path) else own
            if model is not None:
                fits = settings_of(model).get("maps") in kinds and bool(model.classes) == classifies
                require(fits, f"{need}, and {model.name} is not")
                if model is not own:
                    model.about["source"] = str(own)
            models.append(model)
        return cls(*models)

    @property
    def search(self) -> Model:
        return self.own_search or shipped_model(DETECTOR)

    @property
    def tracker(self) -> Model:
        """The one that follows the ridge, which a model of the slope alone cannot."""
        follows = self.own_slope is not None and hasattr(self.own_slope.estimator, "beliefs")
        return self.slope if follows else shipped_model(TRACKER)

    @property
    def slope(self) -> Model:
        return self.own_slope or shipped_model(TRACKER)

    @property
    def classifier(self) -> Model:
        return self.own_classifier or shipped_model(CLASSIFIER)

    @property
    def names(self) -> str:
        pairs = (
            (self.own_search, DETECTOR),
            (self.own_slope, TRACKER),
            (self.own_classifier, CLASSIFIER),
        )
        return ", ".join(
            f"{shipped} (shipped)" if own is None else own.about.get("source", own.name)
            for own, shipped in pairs
        )
