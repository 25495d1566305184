"""The ``mergers`` dataset: simulated binaries and how long their remnants lasted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from gwmatter.errors import require
from gwmatter.files.cache import fingerprint
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.model import Model
from gwmatter.remnant.evidence.coverage import describe_coverage
from gwmatter.remnant.models import model_name
from gwmatter.remnant.physics.outcomes import (
    APPROXIMATE,
    CLASSIFIERS,
    INPUTS,
    cannot_collapse,
    label_sets,
)
from gwmatter.remnant.readers.mergers.core_database import read_core
from gwmatter.remnant.readers.mergers.joining import join
from gwmatter.remnant.readers.mergers.outcomes import Codes
from gwmatter.remnant.readers.mergers.table import EMBEDDED, read_mergers

_EMBEDDED = {
    "embedded": ("mergers", "more_mergers"),
    "embedded:mergers": ("mergers",),
    "embedded:more_mergers": ("more_mergers",),
}


@cache
def _embedded_table(name: str) -> pd.DataFrame:
    return read_mergers(EMBEDDED.with_stem(name))


def identified(table: pd.DataFrame) -> pd.DataFrame:
    """With each row's id and group. Rows that are added at the end change no earlier id."""
    table = table.reset_index(drop=True)
    physics = table[list(INPUTS)].to_numpy().round(6)
    table.insert(0, "id", [f"{k}-{fingerprint(row)[:6]}" for k, row in enumerate(physics)])
    return table.assign(group=table.get("eos_family", table["id"]), answered=True)


@dataclass
class Mergers:
    """conf/dataset/mergers.yaml explains each setting."""

    classifier: str = "c"
    max_mass: bool = False
    evidence: list[str] | str | None = None
    path: list[str] | str | None = "embedded"
    columns: Mapping[str, str] | None = None
    classes: Codes = None

    def load(self, regression: bool = False) -> Dataset:
        require(not regression, "mergers need a classifier, and this model is a regressor")
        classifier = str(self.classifier).lower()
        require(
            classifier in CLASSIFIERS, f"dataset.classifier is a, b or c, not {self.classifier}"
        )
        classes = CLASSIFIERS[classifier]
        paths = self.path if isinstance(self.path, list) else [str(self.path or "embedded")]
        require(
            0 < len(paths) == len({Path(path).resolve() for path in paths}),
            "dataset.path lists one or more tables, each once",
        )
        built_in = [name for path in paths for name in _EMBEDDED.get(path, ())]
        require(len(built_in) == len(set(built_in)), "dataset.path lists an embedded table twice")
        table = join({path: self._read(path, classes) for path in paths})
        table = self._with_evidence(table).reset_index(drop=True)
        if "gravity" in table:
            table["gravity"] = table["gravity"].fillna("full")
        if self.max_mass:
            lacking = table["table"][table.reindex(columns=["max_mass"])["max_mass"].isna()]
            require(
                lacking.empty,
                f"{', '.join(lacking.unique())}: dataset.max_mass=true needs a max_mass in "
                "every row",
            )
        table.loc[cannot_collapse(table), ["lifetime_min_ms", "lifetime_max_ms"]] = np.inf
        bounds = table["lifetime_min_ms"].to_numpy(), table["lifetime_max_ms"].to_numpy()

        inputs = table[[*INPUTS, *["max_mass"] * self.max_mass]]
        settings = describe_coverage(inputs, np.isfinite(bounds[1]))
        if "gravity" in table and (approximate := table["gravity"] == "approximate").any():
            inputs = inputs.assign(**{APPROXIMATE: approximate.astype(float)})
            settings["optional"] = {APPROXIMATE: 0.0}
        source = " and ".join(
            "the embedded table" if path in _EMBEDDED else Path(path).name for path in paths
        )
        return Dataset(
            name=model_name(classifier, self.max_mass),
            inputs=inputs,
            targets=label_sets(*bounds, classes),
            classes=classes,
            rows=identified(table),
            description=f"{len(table)} simulated mergers from {source}",
            settings=settings,
            axes=tuple(name for name in ("eos_family", "reference") if name in table),
        )

    def view_for(self, model: Model) -> dict[str, str | bool]:
        names = {classes: name for name, classes in CLASSIFIERS.items()}
        classifier = names.get(tuple(model.classes), self.classifier)
        return {"classifier": classifier, "max_mass": "max_mass" in model.layout}

    def _read(self, path: str, classes: Sequence[str]) -> pd.DataFrame:
        if path in _EMBEDDED:
            return pd.concat(map(_embedded_table, _EMBEDDED[path]), ignore_index=True)
        if Path(path).is_dir():
            return read_core(Path(path))
        return read_mergers(Path(path), self.columns, self.classes, classes)

    def _with_evidence(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.evidence is None:
            return table
        require("evidence" in table, "dataset.evidence needs a table with an evidence column")
        wanted = [self.evidence] if isinstance(self.evidence, str) else self.evidence
        known = sorted(set(table["evidence"].dropna()))
        require(
            wanted and set(wanted) <= set(known), f"dataset.evidence picks from {', '.join(known)}"
        )
        # A joined table that does not grade its evidence keeps its rows.
        return table[table["evidence"].isin(wanted) | table["evidence"].isna()]
