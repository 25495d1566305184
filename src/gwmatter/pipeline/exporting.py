"""What a model would be given, as a dataset or as a file for other tools."""

import tempfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from gwmatter.config import Config, compose_config
from gwmatter.errors import require
from gwmatter.files.export import write_csv
from gwmatter.learn.dataset import Dataset
from gwmatter.pipeline.reuse import named_files
from gwmatter.plan import dataset_source, make_recipe


def dataset(*overrides: str, out: str | Path | None = None) -> Dataset:
    """What a model would be given, as in ``gwmatter dataset``.

    overrides: as in ``train``. The model matters only in whether it is a regressor.
    out: a file to write it to: CSV for a table, and HDF5 for maps.
    """
    return export(compose_config(*overrides), None if out is None else Path(out))


def export(config: Config, out: Path | None) -> Dataset:
    if out is not None:
        require(out.resolve().parent.is_dir(), f"{out}: its folder does not exist")
        require(
            not (out.exists() and any(map(out.samefile, named_files(config["dataset"])))),
            f"{out} is the dataset's own file; choose another `out`",
        )
    data = dataset_source(config).load(regression=is_regressor(make_recipe(config).estimator))
    if out is not None:
        endings = [".csv"] if data.is_table else [".h5", ".hdf5"]
        require(out.suffix.lower() in endings, f"`out` must end in {' or '.join(endings)} here")
        # An earlier file is replaced only by a whole one.
        with tempfile.TemporaryDirectory(dir=out.resolve().parent) as scratch:
            (_write_table if data.is_table else _write_maps)(data, Path(scratch, out.name))
            Path(scratch, out.name).replace(out)
    return data


def _described(data: Dataset) -> pd.DataFrame:
    return data.rows.reset_index(drop=True).assign(target=data.target_names)


def _write_table(data: Dataset, path: Path) -> None:
    inputs, rows = pd.DataFrame(data.inputs).reset_index(drop=True), _described(data)
    first = rows[["id", "target", "group"]].join(inputs)
    write_csv(first.join(rows.drop(columns=list(first), errors="ignore")), path)


def _write_maps(data: Dataset, path: Path) -> None:
    with h5py.File(path, "w") as file:
        file.attrs.update(name=data.name, description=data.description, axes=list(data.axes))
        file["inputs"], file["targets"] = data.inputs, data.targets
        file["classes"] = np.array(data.classes, h5py.string_dtype())
        for name, values in data.coordinates.items():
            file[name] = values
        for name, column in _described(data).items():
            is_text = not pd.api.types.is_numeric_dtype(column)
            file[f"rows/{name}"] = column.to_numpy().astype(
                h5py.string_dtype() if is_text else column.dtype
            )
