"""One answer for each binary of a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gwmatter.errors import reading, require
from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.model import Model
from gwmatter.learn.scoring.uncertainty import binary_entropy
from gwmatter.remnant.evidence.answer import (
    LEAST_AGREEMENT,
    MOST_OUTSIDE,
    entropy_threshold,
    interval,
    members,
)
from gwmatter.remnant.evidence.binaries import (
    MAX_BINARIES,
    EachScenarios,
    draws_each,
    each_scenarios,
    to_binaries,
)
from gwmatter.remnant.evidence.coverage import outside_training
from gwmatter.remnant.evidence.eos import Ensemble, chosen_ensemble
from gwmatter.remnant.evidence.samples import MOST_BLACK_HOLE
from gwmatter.remnant.models import remnant_model
from gwmatter.remnant.physics.conversions import total_mass_to_components
from gwmatter.remnant.readers.posteriors.files import from_mapping, read_columns, read_others
from gwmatter.remnant.readers.posteriors.names import Naming

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE, _SCRATCH_BYTES = 1000, 30_000_000


def predict_each(
    binaries: str | Path | Inputs,
    *,
    eos: str | Path | Ensemble = "current",
    model: str | Path | Model | None = None,
    label: str | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    frame: str | None = None,
    distance_mpc: float | None = None,
    redshift: float | None = None,
) -> pd.DataFrame:
    """What each binary of a table leaves behind, as a DataFrame with a row for each.

    binaries: a file, DataFrame or mapping with a row for each binary. It needs two masses in solar
        masses, or one and the mass ratio, and may have ``lambda_tilde`` and ``chi_eff``.
    eos, model, label, columns, frame, distance_mpc, redshift: as in ``predict``.

    The columns are each class's probability, ``prompt_low`` and ``prompt_high``, the model's
    ``mutual_information`` and ``entropy`` in nats, ``outside_training``, ``black_hole_primary`` and
    ``trusted``. A DataFrame's answers have its index, and a file's repeat its binaries.
    ``attrs["assumptions"]`` says how the table was read.
    """
    import pandas as pd
    from threadpoolctl import threadpool_limits

    from gwmatter.progress import progress

    ensemble, naming = chosen_ensemble(eos), Naming(columns)
    judge = remnant_model(model, ensemble is not None)
    path = Path(binaries) if isinstance(binaries, str | Path) else None
    with reading(path or "the table"):
        found = (
            read_columns(path, label, naming, MAX_BINARIES)
            if path
            else from_mapping(binaries, naming)
        )
        table = to_binaries(found, frame, distance_mpc, redshift)
        require(
            ensemble or "lambda_tilde" in table.inputs,
            "has no tidal deformability, so `eos=none` has nothing to go on; "
            "add lambda_tilde or give an EOS",
        )
        others = read_others(path, naming, MAX_BINARIES) if path else {}

    step, pieces = _ROWS_AT_ONCE // draws_each(ensemble), []
    # Having freed a block this large, glibc reuses the pieces' memory and does not map it afresh.
    np.empty(_SCRATCH_BYTES, np.uint8)
    # The matrices are small, and threads would spend their time waiting for each other.
    with threadpool_limits(1):
        for start in progress(range(0, len(table), step), "binaries"):
            some = {name: column[start : start + step] for name, column in table.inputs.items()}
            pieces.append(_answers(judge, each_scenarios(some, ensemble)))
    answers = {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}
    if path:
        masses = total_mass_to_components(table.inputs["total_mass"], table.inputs["mass_ratio"])
        read = dict(zip(("mass_1_source", "mass_2_source"), masses, strict=True))
        read |= {n: table.inputs[n] for n in ("lambda_tilde", "chi_eff") if n in table.inputs}
        answers = read | answers
        texts = {"input_" * (n in answers) + n: np.array(v, object) for n, v in others.items()}
        answers = texts | answers
    result = pd.DataFrame(answers, binaries.index if isinstance(binaries, pd.DataFrame) else None)
    notes = [*table.notes, *([ensemble.description] if ensemble else [])]
    if unused := [name for name in found.header if name.lower() in ("eos", "max_mass")]:
        notes.append(f"The table's {' and '.join(unused)} is not used; `eos` holds for every row.")
    result.attrs["assumptions"] = notes
    return result


def _answers(model: Model, scenarios: EachScenarios) -> dict[str, np.ndarray]:
    count = len(scenarios.agreement)

    def mean(values: np.ndarray) -> np.ndarray:
        return values.reshape(count, -1, *values.shape[1:]).mean(axis=1)

    rows, each = members(model, scenarios.inputs)
    prompt, chances = np.ascontiguousarray(each[..., 0]), mean(rows)
    # (binary, member, variant)
    totals = prompt.reshape(len(each), count, -1).swapaxes(0, 1) @ scenarios.by_prior.mT
    weight = scenarios.by_prior.sum(axis=2)[:, None]
    low, high = interval(model, totals.transpose(1, 2, 0), weight.transpose(1, 2, 0))
    doubt, within = binary_entropy(rows[:, 0]), binary_entropy(prompt).mean(axis=0)
    answers = dict(zip(model.classes, chances.T, strict=True)) | {
        "prompt_low": np.minimum(low, chances[:, 0]),
        "prompt_high": np.maximum(high, chances[:, 0]),
        "mutual_information": mean(np.maximum(doubt - within, 0)),
        "entropy": mean(doubt),
        "outside_training": mean(outside_training(scenarios.inputs, model.settings)),
    }
    are_stars = scenarios.black_hole_primary < MOST_BLACK_HOLE
    trusted = (
        are_stars
        & (answers["outside_training"] <= MOST_OUTSIDE)
        & (answers["entropy"] <= entropy_threshold(model))
        & (scenarios.agreement >= LEAST_AGREEMENT)
    )
    answers = {name: np.where(are_stars, column, np.nan) for name, column in answers.items()}
    return answers | {"black_hole_primary": scenarios.black_hole_primary, "trusted": trusted}
