"""What a model of remnants is called, and the ones in the package."""

from functools import cache
from itertools import product
from pathlib import Path

from gwmatter.errors import require
from gwmatter.learn.model import Model
from gwmatter.remnant.physics.outcomes import CLASSIFIERS


def model_name(classifier: str, knows_max_mass: bool) -> str:
    return "remnant" + "-eos" * knows_max_mass + f"-{classifier}" * (classifier != "c")


EJECTA_MODELS = {"dynamical": "ejecta-dynamical", "disc": "ejecta-disc"}
NAMES = {model_name(*kind) for kind in product(CLASSIFIERS, (False, True))} | {
    *EJECTA_MODELS.values()
}


@cache
def shipped_model(name: str) -> Model:
    return Model.load(Path(__file__).parent / "data" / name)


def remnant_model(own: str | Path | Model | None, knows_eos: bool) -> Model:
    """The user's, which is a folder or a loaded model, or else the shipped one."""
    model = Model.load(own) if isinstance(own, str | Path) else own
    if model is None:
        return shipped_model(model_name("c", knows_eos))
    require(model.settings.get("problem") == "remnant", f"{model.name} is not a model of remnants")
    require(
        knows_eos or "max_mass" not in model.layout,
        "the model needs a maximum mass, which `eos=none` does not give",
    )
    return model
