"""The one MLflow flavour that serves every model, from the model's own files."""

import json
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema, TensorSpec

from gwmatter.learn.interface.contracts import Inputs
from gwmatter.learn.model import Model
from gwmatter.tracking.credentials import redact


def save_pyfunc(model: Model, example: Inputs, folder: Path) -> None:
    if model.takes_table:
        inputs = Schema([ColSpec("double", name) for name in model.layout])
        example = pd.DataFrame(example)[model.layout]
    else:
        inputs, example = (
            Schema([TensorSpec(np.dtype("f4"), (-1, *model.layout))]),
            np.asarray(example, "f4"),
        )
    mlflow.pyfunc.save_model(
        str(folder),
        loader_module=__name__,
        signature=ModelSignature(
            inputs, Schema([ColSpec("double", name) for name in model.outputs])
        ),
        input_example=example,
        pip_requirements=[_own_requirement(), f"scikit-learn=={metadata.version('scikit-learn')}"],
    )
    model.save(folder)


class Origin(NamedTuple):
    url: str | None
    commit: str | None


def install_origin() -> Origin:
    """Where pip took gwmatter from, as PEP 610 records it."""
    record = json.loads(metadata.distribution("gwmatter").read_text("direct_url.json") or "{}")
    return Origin(record.get("url"), record.get("vcs_info", {}).get("commit_id"))


def _own_requirement() -> str:
    """By address, because the bare name would fetch whatever an index has under it."""
    url, commit = install_origin()
    if url is None:
        return f"gwmatter=={metadata.version('gwmatter')}"
    return redact(f"gwmatter @ git+{url}@{commit}" if commit else f"gwmatter @ {url}")


class _Served:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, model_input: Inputs, params: object = None) -> pd.DataFrame:
        index = getattr(model_input, "index", None)
        return pd.DataFrame(self.model.predict(model_input), index, self.model.outputs)


def _load_pyfunc(path: str) -> _Served:
    # Loading any MLflow model already runs whatever code its folder names.
    return _Served(Model.load(path, trust=True))
