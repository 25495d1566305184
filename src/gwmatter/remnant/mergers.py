"""The ``mergers`` dataset: simulated binaries and how long their remnants lasted."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gwmatter.errors import require
from gwmatter.files.cache import fingerprint
from gwmatter.learn.dataset import Dataset
from gwmatter.remnant.core_database import read_core
from gwmatter.remnant.coverage import describe_coverage
from gwmatter.remnant.merger_table import EMBEDDED, read_mergers
from gwmatter.remnant.outcomes import CLASSIFIERS, INPUTS, LIMITS, label_sets


@dataclass
class Mergers:
    """conf/dataset/mergers.yaml explains each setting."""

    classifier: str = "c"
    max_mass: bool = False
    evidence: list[str] | str | None = None
    path: str | None = None
    columns: Mapping[str, str] | None = None
    classes: Mapping[Any, Any] | list[str] | None = None

    def load(self, regression: bool = False) -> Dataset:
        require(not regression, "mergers need a classifier, and this model is a regressor")
        classifier = str(self.classifier).lower()
        require(
            classifier in CLASSIFIERS, f"dataset.classifier is a, b or c, not {self.classifier}"
        )
        classes, path = CLASSIFIERS[classifier], Path(self.path or EMBEDDED)
        table = (
            read_core(path)
            if path.is_dir()
            else read_mergers(path, self.columns, self.classes, classes)
        )
        table = self._with_evidence(table).reset_index(drop=True)
        require(
            not self.max_mass or ("max_mass" in table and table["max_mass"].notna().all()),
            f"{path}: dataset.max_mass=true needs a max_mass in every row",
        )
        # As in the paper, a binary lighter than its maximum mass cannot collapse.
        stable = table["total_mass"] < table.get("max_mass", np.nan)
        table.loc[stable, ["lifetime_min_ms", "lifetime_max_ms"]] = np.inf
        bounds = table["lifetime_min_ms"].to_numpy(), table["lifetime_max_ms"].to_numpy()

        inputs = table[[*INPUTS, *["max_mass"] * self.max_mass]]
        physics = table[list(INPUTS)].to_numpy().round(6)
        table.insert(0, "id", [f"{k}-{fingerprint(row)[:6]}" for k, row in enumerate(physics)])
        table = table.assign(group=table.get("eos_family", table["id"]), answered=True)
        source = path.name if self.path else "the embedded table"
        return Dataset(
            name="remnant" + "-eos" * self.max_mass + f"-{classifier}" * (classifier != "c"),
            inputs=inputs,
            targets=label_sets(*bounds, classes),
            classes=classes,
            rows=table,
            description=f"{len(table)} simulated mergers from {source}",
            settings={"problem": "remnant", "limits": LIMITS}
            | describe_coverage(inputs, np.isfinite(bounds[1])),
        )

    def _with_evidence(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.evidence is None:
            return table
        require("evidence" in table, "dataset.evidence needs a table with an evidence column")
        wanted = [self.evidence] if isinstance(self.evidence, str) else self.evidence
        known = sorted(set(table["evidence"]))
        require(
            wanted and set(wanted) <= set(known), f"dataset.evidence picks from {', '.join(known)}"
        )
        return table[table["evidence"].isin(wanted)]
