"""The dataset of simulated mergers and the matter that they leave outside the remnant."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from gwmatter.errors import require
from gwmatter.learn.dataset import Dataset
from gwmatter.learn.model import Model
from gwmatter.remnant.evidence.coverage import describe_coverage
from gwmatter.remnant.mergers import identified
from gwmatter.remnant.models import EJECTA_MODELS
from gwmatter.remnant.physics.outcomes import INPUTS, LEAST_EJECTA
from gwmatter.remnant.readers.mergers.table import EMBEDDED, read_ejecta

_COLUMNS = {"dynamical": "ejecta_mass", "disc": "disc_mass"}


@dataclass
class Ejecta:
    """conf/dataset/ejecta.yaml explains each setting."""

    target: Literal["dynamical", "disc"] = "dynamical"
    path: str = "embedded"
    columns: dict[str, str] | None = None

    def load(self, regression: bool = True) -> Dataset:
        require(
            regression, "ejecta need a regressor; use model=extra_trees or model=gaussian_process"
        )
        is_own, column = self.path != "embedded", _COLUMNS[self.target]
        path = Path(self.path) if is_own else EMBEDDED.with_name("ejecta.csv")
        table = identified(read_ejecta(path, column, self.columns))
        # Too few simulations spin for it to be an input.
        inputs = table[[name for name in INPUTS if name != "chi_eff"]]
        settings = describe_coverage(table[list(INPUTS)], np.zeros(len(table), bool))
        settings["problem"] = "ejecta"
        return Dataset(
            name=EJECTA_MODELS[self.target],
            inputs=inputs,
            targets=np.log10(np.maximum(table[column].to_numpy(), LEAST_EJECTA[self.target])),
            classes=(),
            rows=table,
            description=f"log10 {column} in solar masses, of {len(table)} simulated mergers from "
            f"{path.name if is_own else 'the embedded table'}",
            settings=settings,
            axes=tuple(name for name in ("eos_family", "reference") if name in table),
            quantity=f"log10 {self.target} mass (solar masses)",
        )

    def view_for(self, model: Model) -> dict[str, str]:
        targets = {name: target for target, name in EJECTA_MODELS.items()}
        return {"target": targets.get(model.name, self.target)}
