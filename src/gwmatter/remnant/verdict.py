"""The verdict on one merger."""

from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gwmatter.errors import InputError, reading, require
from gwmatter.learn.model import Model
from gwmatter.learn.uncertainty import entropy, first_against_rest, frequency_bounds
from gwmatter.remnant.columns import Columns
from gwmatter.remnant.coverage import outside_training
from gwmatter.remnant.eos import KNOWLEDGE, Ensemble, load_ensemble
from gwmatter.remnant.outcomes import CLASSIFIERS, merge_classes
from gwmatter.remnant.posterior_files import from_mapping, read_columns
from gwmatter.remnant.samples import Samples, to_samples
from gwmatter.remnant.scenarios import HEAVIEST_STAR, EosGrid, Scenarios, as_measured

SHIPPED = Path(__file__).parent / "data"
MOST_OUTSIDE = 0.3
LEAST_AGREEMENT = 0.003
MOST_BLACK_HOLE = 0.99


@dataclass
class Verdict:
    """docs/verdicts.md explains each field. ``points`` holds, for each state of knowledge about
    the EOS, the binaries that were averaged over and their (row, class) probabilities."""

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
    entropy_threshold: float | None
    trusted: bool
    doubts: list[str]
    points: dict[str, tuple[dict[str, np.ndarray], np.ndarray]] = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "points"}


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
    stated = {
        "mass_1": mass_1,
        "mass_2": mass_2,
        "chirp_mass": chirp_mass,
        "lambda_tilde": lambda_tilde,
        "chi_eff": chi_eff,
    }
    values = {name: np.array([value], float) for name, value in stated.items() if value is not None}
    require(
        all(np.isfinite(value) for value in values.values()),
        "a value that was given is not a number",
    )
    masses = [name for name in values if "mass" in name]
    require(
        masses in (([],) if source is not None else (["mass_1", "mass_2"], ["chirp_mass"])),
        "give one of: a file, --mass-1 with --mass-2, or --chirp-mass",
    )
    is_file = isinstance(source, str | Path)
    with reading(source if is_file else "the binary"):
        if source is None:
            columns = Columns(values, frame="source", chirp_mass_only=chirp_mass is not None)
        else:
            columns = read_columns(Path(source), label) if is_file else from_mapping(source)
            columns.override(values)
        samples = to_samples(columns, frame, distance_mpc, redshift)
        return _judge(samples, ensembles, asked, own_model, votes)


@cache
def shipped_model(name: str) -> Model:
    return Model.load(SHIPPED / name)


def _ensembles(eos: str | Path | Ensemble) -> tuple[str, dict[str, Ensemble]]:
    """The name of what was asked for, and that ensemble among the shipped ones."""
    shipped = {name: load_ensemble(name) for name in KNOWLEDGE}
    if isinstance(eos, str) and eos.lower() in ("none", *shipped):
        return eos.lower(), shipped
    own = eos if isinstance(eos, Ensemble) else load_ensemble(eos)
    return own.name, shipped | {own.name: own}


def _judge(
    samples: Samples,
    ensembles: dict[str, Ensemble],
    asked: str,
    own_model: Model | None,
    votes: bool,
) -> Verdict:
    heavier = samples.total_mass / (1 + samples.mass_ratio)
    black_hole = f"its heavier body (about {np.median(heavier):.2f} solar masses) is a black hole"
    require(
        samples.weight @ (heavier > HEAVIEST_STAR) < MOST_BLACK_HOLE,
        f"{black_hole}; only two neutron stars get a verdict",
    )
    shipped_grid = EosGrid(samples, ensembles["current"])
    cases = {"none": as_measured(samples)} | {
        name: (shipped_grid if name in KNOWLEDGE else EosGrid(samples, ensemble)).scenarios(
            ensemble.weight
        )
        for name, ensemble in ensembles.items()
    }
    models = {
        name: own_model or shipped_model("remnant" if name == "none" else "remnant-eos")
        for name in cases
    }
    if "max_mass" in models["none"].layout:
        require(
            asked != "none",
            f"{models['none'].name} needs a maximum mass, so it cannot be used with --eos none",
        )
        cases["none"] = None
    require(
        asked != "none" or samples.lambda_tilde is not None,
        "has no tidal measurement, so --eos none has nothing to go on; give --lambda-tilde "
        "or an EOS",
    )
    case, model = cases[asked], models[asked]
    if case is None or case.black_hole_primary >= MOST_BLACK_HOLE:
        raise InputError(f"{black_hole} under --eos {asked}; only two neutron stars get a verdict")

    answers = {
        name: _answer(models[name], each) for name, each in cases.items() if each is not None
    }
    rows, bounds = answers[asked]
    means = {name: _average(answer[0], votes) for name, answer in answers.items()}
    probabilities = dict(zip(model.classes, means[asked].tolist(), strict=True))
    bounds = np.stack(
        [np.minimum(bounds[0], means[asked]), np.maximum(bounds[1], means[asked])], axis=1
    )
    outside = float(outside_training(case.inputs, model.settings).mean())
    doubt = float(entropy(first_against_rest(rows)).mean())
    threshold = model.uncertainty.get("first_class_entropy_threshold")
    doubts = {
        f"{outside:.0%} of the answer rests on inputs unlike any simulation's.": outside
        > MOST_OUTSIDE,
        "The binary is near the threshold of prompt collapse, where the model erred on held-out "
        "simulations.": threshold is not None and doubt > threshold,
        f"The tides hardly fit --eos {asked}.": case.agreement < LEAST_AGREEMENT,
    }
    return Verdict(
        model=model.about.get(
            "source", f"{model.name} ({'shipped' if own_model is None else 'given'})"
        ),
        eos=asked,
        assumptions=samples.notes + _assumptions(samples, ensembles.get(asked), model, votes),
        samples=samples.count,
        inputs=samples.medians(),
        probabilities=probabilities,
        intervals=dict(zip(model.classes, bounds.tolist(), strict=True)),
        classifiers={
            name: merge_classes(probabilities, classes)
            for name, classes in CLASSIFIERS.items()
            if len(classes) <= len(probabilities)
        },
        prompt_by_eos={
            name: float(means[name][0]) if name in means else None
            for name in dict.fromkeys(["none", *KNOWLEDGE, asked])
        },
        black_hole_primary=case.black_hole_primary,
        outside_training=outside,
        confidence=float(rows.max(axis=1).mean()),
        entropy=doubt,
        entropy_threshold=threshold,
        trusted=not any(doubts.values()),
        doubts=[sentence for sentence, holds in doubts.items() if holds],
        points={
            name: (each.inputs, answers[name][0])
            for name, each in cases.items()
            if each is not None
        },
    )


def _answer(model: Model, case: Scenarios) -> tuple[np.ndarray, np.ndarray]:
    """(row, class) probabilities, and (low/high, class) 90% bounds on their mean."""
    stable = case.inputs["total_mass"] < case.inputs.get("max_mass", 0)
    surviving = np.eye(len(model.classes))[-1]
    draws = model.draws(case.inputs)
    if draws is not None:
        draws[:, stable] = surviving
        return draws.mean(axis=0), np.quantile(draws.mean(axis=1), [0.05, 0.95], axis=0)
    rows = model.predict(case.inputs)
    bounds = frequency_bounds(rows, model.uncertainty["frequencies"])
    rows[stable] = bounds[:, stable] = surviving
    return rows, bounds.mean(axis=1)


def _average(rows: np.ndarray, votes: bool) -> np.ndarray:
    return (np.eye(rows.shape[1])[rows.argmax(axis=1)] if votes else rows).mean(axis=0)


def _assumptions(
    samples: Samples, ensemble: Ensemble | None, model: Model, votes: bool
) -> list[str]:
    notes = []
    if ensemble is None:
        notes.append(
            "Nothing is added about the EOS, and a body counts as a black hole only above "
            f"{HEAVIEST_STAR:g} solar masses."
        )
    else:
        size, weighed = (
            len(ensemble.weight),
            "equal weights" if np.ptp(ensemble.weight) == 0 else "its weights",
        )
        notes.append(
            f"The EOS is {ensemble.name}."
            if size == 1
            else f"The EOS set is {ensemble.name}: {size} equations of state, with "
            + (
                f"weights from {KNOWLEDGE[ensemble.name]}."
                if ensemble.name in KNOWLEDGE
                else f"{weighed}."
            )
        )
        if samples.lambda_tilde is None:
            notes.append("There is no tidal measurement, so the EOS supplies lambda_tilde.")
        elif samples.tidal_prior == "eos":
            notes.append(
                "The samples were drawn under an EOS prior, and this EOS set is a second one on "
                "top of it; --eos none takes them as they are."
            )
        elif samples.count > 1:
            prior = (
                "flat in lambda_tilde"
                if samples.tidal_prior == "flat"
                else f"uniform to {samples.lambda_limit:g} in each star's deformability"
            )
            notes.append(f"The samples' tidal prior is taken as {prior}, and divided out.")
    if hasattr(model.estimator, "draws"):
        notes.append(
            "The model ignores spin, and a large spin counts as outside its training data."
        )
    else:
        notes.append(
            "The intervals show how often this model's probabilities came true on held-out rows."
        )
    return notes + ["Each sample casts one vote, as in the paper."] * votes
