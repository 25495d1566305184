"""The verdict on one merger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

import numpy as np

from gwmatter.errors import reading, require
from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.model import Model
from gwmatter.remnant.evidence.answer import MOST_OUTSIDE, Answer, answer
from gwmatter.remnant.evidence.assumptions import OTHER_MODEL, eos_notes, model_notes
from gwmatter.remnant.evidence.ejecta import Interval, ejecta
from gwmatter.remnant.evidence.eos import KNOWLEDGE, Ensemble, chosen_ensemble, load_ensemble
from gwmatter.remnant.evidence.samples import HEAVIEST_STAR, MOST_BLACK_HOLE, Samples, to_samples
from gwmatter.remnant.evidence.scenarios import EosGrid, Scenarios, as_measured
from gwmatter.remnant.models import remnant_model
from gwmatter.remnant.physics.outcomes import CLASSIFIERS, merge_classes
from gwmatter.remnant.readers.posteriors.columns import Columns, Event
from gwmatter.remnant.readers.posteriors.files import from_mapping, read_columns
from gwmatter.remnant.readers.posteriors.names import Naming


@dataclass
class Verdict:
    """What one merger leaves behind. Masses are in solar masses, and intervals hold 90%.

    probabilities, intervals: each class's probability given two neutron stars, and its [low, high].
    classifiers: the same probabilities, grouped as the merger paper's classifiers A, B and C.
    prompt_by_eos: the probability of prompt collapse under each state of knowledge of the EOS.
    ejecta: the ``dynamical`` and ``disc`` masses, each with a ``low``, ``median`` and ``high``.
    black_hole_primary: the probability that the heavier body is no neutron star.
    outside_training: the fraction of the answer that is far from every simulation.
    confidence, entropy, entropy_threshold: the mean probability of the likeliest class; the mean
        entropy of prompt against not prompt, in nats; and the most of it that is trusted.
    trusted, doubts: whether the answer is safe to quote, and the reasons if it is not.
    inputs, samples: the medians of the binary as it was read, and the number of samples.
    event, mock: an alert's name and classification, and whether it is a mock or test event.
    model, eos, assumptions: what was used, and every choice that was made for you.
    answers: the samples and predictions behind ``prompt_by_eos``, from which figures are drawn.
    """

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
    ejecta: dict[str, Interval]
    event: Event | None
    answers: dict[str, Answer] = field(repr=False, compare=False)
    mock: bool = False

    def to_dict(self) -> dict[str, object]:
        names = (f.name for f in fields(self) if f.name not in ("answers", "mock"))
        return {name: getattr(self, name) for name in names}


def predict(
    source: "str | Path | Inputs | None" = None,
    *,
    mass_1: float | None = None,
    mass_2: float | None = None,
    chirp_mass: float | None = None,
    lambda_tilde: float | None = None,
    chi_eff: float | None = None,
    label: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    tidal_prior: Literal["stars", "flat", "eos"] | None = None,
    frame: str | None = None,
    distance_mpc: float | None = None,
    redshift: float | None = None,
    eos: str | Path | Ensemble = "current",
    model: str | Path | Model | None = None,
    votes: bool = False,
) -> Verdict:
    """What a merger leaves behind, from its posterior samples, its alert or its masses.

    source: a file, or a DataFrame or mapping with a row for each sample.
    mass_1, mass_2, chirp_mass: in solar masses, in place of a source. Give two or the last.
    lambda_tilde, chi_eff: the binary's tidal deformability and effective spin, both dimensionless.
        Either one replaces the source's own.
    label: the analysis to read, in a file that has several.
    columns: our names for the source's columns, as in ``{"lambda_1": "love_a", "ignore": ["w"]}``.
    tidal_prior: the prior that the deformabilities were drawn from, if the file does not show it.
    frame: "source" or "detector", for masses whose names do not say.
    distance_mpc, redshift: either one converts detector-frame masses.
    eos: "current", "pulsars", "none", the name of an equation of state, or a path to its tables.
    model: an exported folder or a ``Model``, in place of the shipped one.
    votes: count each sample's likeliest class, in place of averaging the probabilities.
    """
    own = chosen_ensemble(eos)
    asked, ensembles = "none", {name: load_ensemble(name) for name in KNOWLEDGE}
    if own is not None:
        asked, ensembles[own.name] = own.name, own
    own_model = None if model is None else remnant_model(model, own is not None)
    stated = _stated(
        source,
        mass_1=mass_1,
        mass_2=mass_2,
        chirp_mass=chirp_mass,
        lambda_tilde=lambda_tilde,
        chi_eff=chi_eff,
    )
    require(tidal_prior in (None, "stars", "flat", "eos"), "`tidal_prior` is stars, flat or eos")
    require(source is not None or not columns, "`columns` needs a file")
    require(
        tidal_prior is None or (source is not None and lambda_tilde is None),
        "`tidal_prior` is for a file's own samples of the tidal deformabilities; drop it",
    )
    naming = Naming(columns)
    with reading(source if isinstance(source, str | Path) else "the binary"):
        if source is None:
            found = Columns(
                stated, frame="source", tidal_prior="flat", chirp_mass_only=chirp_mass is not None
            )
        else:
            found = (
                read_columns(Path(source), label, naming)
                if isinstance(source, str | Path)
                else from_mapping(source, naming)
            )
            found.tidal_prior = tidal_prior or found.tidal_prior
            found.override(stated)
        samples = to_samples(found, frame, distance_mpc, redshift)
        answers = {}
        for name, scenarios in _scenarios(samples, ensembles, asked).items():
            judge = own_model or remnant_model(None, name != "none")
            if set(judge.layout) <= set(scenarios.inputs):
                answers[name] = answer(judge, scenarios, votes)

    chosen = answers[asked]
    probabilities = dict(zip(chosen.model.classes, chosen.mean.tolist(), strict=True))
    origin = "shipped" if own_model is None else "given"
    doubts = chosen.doubts()
    if samples.event and samples.event["classification"].get("Terrestrial", 0) > 0.5:
        doubts.append("The alert is probably terrestrial, and no merger at all.")
    masses, far = ejecta(chosen.scenarios.inputs)
    far_note = "The ejecta and the disc rest on inputs unlike any simulation of them."
    return Verdict(
        model=chosen.model.about.get("source", f"{chosen.model.name} ({origin})"),
        eos=asked,
        assumptions=[
            *samples.notes,
            *eos_notes(samples, ensembles.get(asked)),
            *model_notes(chosen.model, votes),
            *[OTHER_MODEL] * (own_model is None and {"none"} < set(answers)),
            *[far_note] * (far > MOST_OUTSIDE),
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
        ejecta=masses,
        event=samples.event,
        answers=answers,
        mock=samples.mock,
    )


def _stated(source: object, **given: float | None) -> dict[str, np.ndarray]:
    values = {name: np.array([value], float) for name, value in given.items() if value is not None}
    require(np.isfinite(list(values.values())).all(), "a value that was given is not a number")
    masses = [name for name in values if "mass" in name]
    require(
        masses in (["mass_1", "mass_2"], ["chirp_mass"]) if source is None else not masses,
        "give one of: a file, `mass_1` with `mass_2`, or `chirp_mass`",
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
        "has no tidal measurement, so `eos=none` has nothing to go on; give `lambda_tilde` "
        "or an EOS",
    )
    found = {"none": as_measured(samples)}
    if samples.tidal_prior == "other" and samples.lambda_tilde is not None:
        require(
            asked == "none",
            "its tidal deformabilities were drawn from a prior that is not uniform, and "
            "cannot be divided out; give `eos=none`, or the nearest `tidal_prior`",
        )
    else:
        shipped_grid = EosGrid(samples, ensembles["current"])
        for name, ensemble in ensembles.items():
            grid = shipped_grid if name in KNOWLEDGE else EosGrid(samples, ensemble)
            found[name] = grid.scenarios(ensemble)
    possible = {
        name: each
        for name, each in found.items()
        if each is not None and each.black_hole_primary < MOST_BLACK_HOLE
    }
    require(asked in possible, f"{black_hole} under `eos={asked}`; {no_verdict}")
    return possible
