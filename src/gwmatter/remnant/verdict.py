"""The verdict on one merger."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gwmatter.errors import reading, require
from gwmatter.learn.model import Model
from gwmatter.remnant.answer import Answer, answer
from gwmatter.remnant.columns import Columns
from gwmatter.remnant.eos import KNOWLEDGE, Ensemble, load_ensemble
from gwmatter.remnant.lifetime import LifetimeModel
from gwmatter.remnant.outcomes import CLASSIFIERS, merge_classes
from gwmatter.remnant.posterior_files import from_mapping, read_columns
from gwmatter.remnant.samples import Samples, to_samples
from gwmatter.remnant.scenarios import HEAVIEST_STAR, EosGrid, Scenarios, as_measured

SHIPPED = Path(__file__).parent / "data"
MOST_BLACK_HOLE = 0.99


@dataclass
class Verdict:
    """docs/verdicts.md explains each field. ``answers`` holds the detail for each state of
    knowledge about the EOS."""

    model: str
    eos: str
    assumptions: list[str]
    samples: int
    inputs: dict[str, float | None]
    probabilities: dict[str, float]
    intervals: dict[str, list[float]]
    classifiers: dict[str, dict[str, float]]
    prompt_by_eos: dict[str, float | None]
    black_hole_primary: float
    outside_training: float
    confidence: float
    entropy: float
    entropy_threshold: float
    trusted: bool
    doubts: list[str]
    answers: dict[str, Answer] = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "answers"}


def predict(
    source: Any = None,
    *,
    mass_1: float | None = None,
    mass_2: float | None = None,
    chirp_mass: float | None = None,
    lambda_tilde: float | None = None,
    chi_eff: float | None = None,
    label: str | None = None,
    frame: str | None = None,
    distance_mpc: float | None = None,
    redshift: float | None = None,
    eos: str | Path | Ensemble = "current",
    model: str | Path | Model | None = None,
    votes: bool = False,
) -> Verdict:
    """What a merger leaves behind, from a file, a DataFrame of samples, or its masses.

    The arguments are the options of ``gwmatter remnant``; ``model`` is a folder or a loaded model.
    """
    asked, ensembles = _ensembles(eos)
    own_model = Model.load(model) if isinstance(model, str | Path) else model
    if own_model is not None:
        require(
            own_model.settings.get("problem") == "remnant",
            f"{own_model.name} is not a model of remnants",
        )
    stated = _stated(
        source,
        mass_1=mass_1,
        mass_2=mass_2,
        chirp_mass=chirp_mass,
        lambda_tilde=lambda_tilde,
        chi_eff=chi_eff,
    )
    is_file = isinstance(source, str | Path)
    with reading(source if is_file else "the binary"):
        if source is None:
            columns = Columns(stated, frame="source", chirp_mass_only=chirp_mass is not None)
        else:
            columns = read_columns(Path(source), label) if is_file else from_mapping(source)
            columns.override(stated)
        samples = to_samples(columns, frame, distance_mpc, redshift)
        answers = {}
        for name, scenarios in _scenarios(samples, ensembles, asked).items():
            judge = own_model or shipped_model("remnant" if name == "none" else "remnant-eos")
            if set(judge.layout) <= set(scenarios.inputs):
                answers[name] = answer(judge, scenarios, votes)
        require(asked in answers, "the model needs a maximum mass, which --eos none does not give")

    chosen = answers[asked]
    probabilities = dict(zip(chosen.model.classes, chosen.mean.tolist(), strict=True))
    origin = "shipped" if own_model is None else "given"
    doubts = chosen.doubts()
    return Verdict(
        model=chosen.model.about.get("source", f"{chosen.model.name} ({origin})"),
        eos=asked,
        assumptions=[
            *samples.notes,
            *_eos_notes(samples, ensembles.get(asked)),
            *_model_notes(chosen.model, votes),
        ],
        samples=samples.count,
        inputs=samples.medians(),
        probabilities=probabilities,
        intervals=dict(zip(chosen.model.classes, chosen.bounds.tolist(), strict=True)),
        classifiers={
            name: merge_classes(probabilities, classes)
            for name, classes in CLASSIFIERS.items()
            if len(classes) <= len(probabilities)
        },
        prompt_by_eos={
            name: float(answers[name].mean[0]) if name in answers else None
            for name in ("none", *ensembles)
        },
        black_hole_primary=chosen.scenarios.black_hole_primary,
        outside_training=chosen.outside_training,
        confidence=float(chosen.rows.max(axis=1).mean()),
        entropy=chosen.entropy,
        entropy_threshold=chosen.entropy_threshold,
        trusted=not doubts,
        doubts=doubts,
        answers=answers,
    )


@cache
def shipped_model(name: str) -> Model:
    return Model.load(SHIPPED / name)


def _ensembles(eos: str | Path | Ensemble) -> tuple[str, dict[str, Ensemble]]:
    """The name of what was asked for, and that ensemble among the shipped ones."""
    shipped = {name: load_ensemble(name) for name in KNOWLEDGE}
    if isinstance(eos, str) and eos.lower() == "none":
        return "none", shipped
    own = eos if isinstance(eos, Ensemble) else load_ensemble(eos)
    return own.name, shipped | {own.name: own}


def _stated(source: Any, **given: float | None) -> dict[str, np.ndarray]:
    values = {name: np.array([value], float) for name, value in given.items() if value is not None}
    require(np.isfinite(list(values.values())).all(), "a value that was given is not a number")
    masses = [name for name in values if "mass" in name]
    require(
        masses in (["mass_1", "mass_2"], ["chirp_mass"]) if source is None else not masses,
        "give one of: a file, --mass-1 with --mass-2, or --chirp-mass",
    )
    return values


def _scenarios(
    samples: Samples, ensembles: dict[str, Ensemble], asked: str
) -> dict[str, Scenarios]:
    """For each state of knowledge about the EOS that allows two neutron stars."""
    heavier = samples.total_mass / (1 + samples.mass_ratio)
    black_hole = f"its heavier body (about {np.median(heavier):.2f} solar masses) is a black hole"
    no_verdict = "only two neutron stars get a verdict"
    require(
        samples.weight @ (heavier > HEAVIEST_STAR) < MOST_BLACK_HOLE, f"{black_hole}; {no_verdict}"
    )
    require(
        asked != "none" or samples.lambda_tilde is not None,
        "has no tidal measurement, so --eos none has nothing to go on; give --lambda-tilde "
        "or an EOS",
    )
    found, shipped_grid = {"none": as_measured(samples)}, EosGrid(samples, ensembles["current"])
    for name, ensemble in ensembles.items():
        grid = shipped_grid if name in KNOWLEDGE else EosGrid(samples, ensemble)
        found[name] = grid.scenarios(ensemble.weight)
    possible = {
        name: each
        for name, each in found.items()
        if each is not None and each.black_hole_primary < MOST_BLACK_HOLE
    }
    require(asked in possible, f"{black_hole} under --eos {asked}; {no_verdict}")
    return possible


def _eos_notes(samples: Samples, ensemble: Ensemble | None) -> Iterator[str]:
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
            "of it; --eos none takes them as they are."
        )
    elif samples.tidal_prior == "stars":
        yield (
            f"The samples' prior is taken as uniform to {samples.lambda_limit:g} in each star's "
            "deformability, and divided out."
        )
    elif np.ptp(samples.lambda_tilde) > 0:
        yield "The samples' prior is taken as flat in lambda_tilde."


def _model_notes(model: Model, votes: bool) -> Iterator[str]:
    if isinstance(model.estimator, LifetimeModel):
        yield "The model ignores spin, and a large spin counts as outside its training data."
    if not model.has_draws:
        yield "The intervals show how often this model's probabilities came true on held-out rows."
    if votes:
        yield "Each sample casts one vote, as in the paper."
