"""The sentences that say what a verdict assumes of the EOS and of its model."""

from collections.abc import Iterator

import numpy as np

from gwmatter.learn.model import Model
from gwmatter.remnant.corrected import CorrectedThreshold
from gwmatter.remnant.evidence.eos import Ensemble
from gwmatter.remnant.evidence.samples import HEAVIEST_STAR, Samples
from gwmatter.remnant.lifetime import LifetimeModel

WEAK_SPLIT = (
    "The split among the later classes is weakly known: most simulations end before their "
    "remnants do."
)
OTHER_MODEL = "The answer for none comes from another model, which knows no maximum mass."
_THIN = 300


def eos_notes(samples: Samples, ensemble: Ensemble | None) -> Iterator[str]:
    if samples.count > 1 and samples.measures_mass_ratio and samples.worth < _THIN:
        yield "The samples are few, and the intervals allow for that."
    if ensemble is None:
        yield (
            "Nothing is added about the EOS, and a body counts as a black hole only above "
            f"{HEAVIEST_STAR:g} solar masses."
        )
        return
    yield ensemble.description
    if samples.lambda_tilde is None:
        yield "There is no tidal measurement, so the EOS supplies lambda_tilde."
    elif samples.tidal_prior == "eos":
        yield (
            "The samples were drawn under an EOS prior, and this EOS set is a second one on top "
            "of it; `eos=none` takes them as they are."
        )
    elif samples.tidal_prior == "stars":
        yield (
            f"The samples' prior is taken as uniform to {samples.lambda_limit:g} in each star's "
            "deformability, and divided out; `tidal_prior` changes that."
        )
    elif np.ptp(samples.lambda_tilde) > 0:
        yield "The samples' prior is taken as flat in lambda_tilde."


def model_notes(model: Model, votes: bool) -> Iterator[str]:
    if isinstance(model.estimator, LifetimeModel | CorrectedThreshold):
        yield "The model ignores spin, and a large spin counts as outside its training data."
    if len(model.classes) > 2:
        yield WEAK_SPLIT
    if not model.has_draws:
        yield "The intervals show how often this model's probabilities came true on held-out rows."
    if votes:
        yield "Each sample casts one vote, as in the paper."
