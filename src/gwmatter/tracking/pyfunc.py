"""The one MLflow flavour that serves every model, from the model's own files."""

import json
from importlib import metadata
from pathlib import Path
from typing import Any

import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.models import ModelSignature
from mlflow.types import ColSpec, Schema, TensorSpec

from gwmatter.learn.model import Model
from gwmatter.tracking.credentials import redact


def save_pyfunc(model: Model, example: Any, folder: Path) -> None:
    if model.takes_table:
        inputs = Schema([ColSpec("double", name) for name in model.layout])
    else:
        inputs, example = (
            Schema([TensorSpec(np.dtype("f4"), (-1, *model.layout))]),
            example.astype("f4"),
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


def install_origin() -> dict[str, Any]:
    """Where pip took gwmatter from, in the form of PEP 610."""
    return json.loads(metadata.distribution("gwmatter").read_text("direct_url.json") or "{}")


def _own_requirement() -> str:
    """By address, because the bare name would fetch whatever an index has under it."""
    origin = install_origin()
    if "vcs_info" in origin:
        return redact(f"gwmatter @ git+{origin['url']}@{origin['vcs_info']['commit_id']}")
    return (
        redact(f"gwmatter @ {origin['url']}")
        if origin
        else f"gwmatter=={metadata.version('gwmatter')}"
    )


class _Served:
    def __init__(self, model: Model) -> None:
        self.model = model

    def predict(self, model_input: Any, params: Any = None) -> pd.DataFrame:
        index = getattr(model_input, "index", None)
        return pd.DataFrame(self.model.predict(model_input), index, self.model.outputs)


def _load_pyfunc(path: str) -> _Served:
    # Loading any MLflow model already runs whatever code its folder names.
    return _Served(Model.load(path, trust=True))
