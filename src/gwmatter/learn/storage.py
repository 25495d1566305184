"""Estimators on disk, never as pickles: gwmatter's own as arrays and text, others through skops."""

import dataclasses
import importlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np

from gwmatter.errors import InputError, parsing, require
from gwmatter.files.cache import read_arrays
from gwmatter.learn.interface.contracts import Predictor

_TRUSTED_PACKAGES = ("gwmatter.", "sklearn.", "lightgbm.")
# Plain containers that the trusted packages' estimators hold.
_TRUSTED_TYPES = ("collections.OrderedDict", "collections.defaultdict", "numpy.dtype")
_Json: TypeAlias = "dict[str, _Json] | list[_Json] | str | float | None"


class Stored:
    """A fitted predictor whose dataclass fields are arrays, plain values or other predictors.

    It is kept apart from its estimator so that predicting does not import scikit-learn.
    """

    def named_classes(self) -> list[str]:
        """The dotted paths of any classes that it will import."""
        return []


def save_estimator(estimator: Predictor, folder: Path) -> None:
    if isinstance(estimator, Stored):
        arrays: dict[str, np.ndarray] = {}
        (folder / "estimator.json").write_text(json.dumps(_pack(estimator, arrays)))
        np.savez_compressed(folder / "arrays.npz", allow_pickle=False, **arrays)
    else:
        import zipfile

        import skops.io

        from gwmatter.learn.packed_trees import PACKABLE, PackedTrees

        packed = PackedTrees.of(estimator) if isinstance(estimator, PACKABLE) else estimator
        skops.io.dump(
            packed, folder / "estimator.skops", compression=zipfile.ZIP_DEFLATED, compresslevel=1
        )


def load_estimator(folder: Path, trust: bool) -> Predictor:
    if (folder / "estimator.json").exists():
        with parsing("a model"):
            packed = json.loads((folder / "estimator.json").read_text())
            arrays = read_arrays(folder / "arrays.npz")
        return cast(Predictor, _unpack(packed, arrays, trust))
    import skops.io

    from gwmatter.learn.packed_trees import PackedTrees

    with parsing("a skops model"):
        types = skops.io.get_untrusted_types(file=folder / "estimator.skops")
    _check_trust(types, trust)
    with parsing("a skops model"):
        estimator = skops.io.load(folder / "estimator.skops", trusted=types)
        estimator = estimator.unpacked() if isinstance(estimator, PackedTrees) else estimator
    _check_trust(_classes_within(estimator), trust)
    return estimator


def import_class(path: str) -> type:
    module, _, name = path.rpartition(".")
    try:
        return getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"{path} cannot be imported ({error}); check its name, and that its folder is on "
            "PYTHONPATH"
        ) from error


def _check_trust(paths: list[str], trust: bool) -> None:
    foreign = [path for path in paths if not _is_trusted(path)]
    require(
        trust or not foreign,
        f"names {', '.join(foreign)}, whose code would run; pass `trust=True` if you know its "
        "author",
    )


def _is_trusted(path: str) -> bool:
    """Made in a trusted package, and not merely imported there. gwmatter's functions do more
    than compute, so only its classes count."""
    if not path.startswith(_TRUSTED_PACKAGES):
        return path in _TRUSTED_TYPES
    found = import_class(path)
    is_function_of_ours = path.startswith("gwmatter.") and not isinstance(found, type)
    return (
        getattr(found, "__module__", "").startswith(_TRUSTED_PACKAGES) and not is_function_of_ours
    )


def _classes_within(estimator: object) -> list[str]:
    """What the networks inside a pipeline or an ensemble would import."""
    if isinstance(estimator, Stored):
        return estimator.named_classes()
    if hasattr(estimator, "get_params") and not isinstance(estimator, type):
        estimator = vars(estimator)
    if isinstance(estimator, dict):
        estimator = list(estimator.values())
    parts = estimator if isinstance(estimator, list | tuple) else ()
    return [path for part in parts for path in _classes_within(part)]


def _pack(value: object, arrays: dict[str, np.ndarray]) -> _Json:
    if isinstance(value, np.ndarray):
        arrays[key := f"array_{len(arrays)}"] = value
        return {"@array": key}
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        value = {"@class": f"{type(value).__module__}.{type(value).__name__}"} | fields
    if isinstance(value, dict):
        return {key: _pack(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_pack(item, arrays) for item in value]
    return cast(_Json, value)


def _unpack(value: _Json, arrays: Mapping[str, np.ndarray], trust: bool) -> object:
    if isinstance(value, list):
        return [_unpack(item, arrays, trust) for item in value]
    if not isinstance(value, dict):
        return value
    if "@array" in value:
        return arrays[str(value["@array"])]
    fields = {key: _unpack(item, arrays, trust) for key, item in value.items() if key != "@class"}
    if "@class" not in value:
        return fields
    _check_trust([path := str(value["@class"])], trust)
    kind = import_class(path)
    require(isinstance(kind, type) and issubclass(kind, Stored), f"{kind} is not a predictor")
    stored = kind(**fields)
    _check_trust(stored.named_classes(), trust)
    return stored
