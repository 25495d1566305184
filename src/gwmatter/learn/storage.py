"""Estimators on disk, never as pickles: gwmatter's own as arrays and text, others through skops."""

import dataclasses
import importlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from gwmatter.errors import require

_TRUSTED_PACKAGES = ("gwmatter.", "sklearn.", "lightgbm.")
# Plain containers that the trusted packages' estimators hold.
_TRUSTED_TYPES = ("collections.OrderedDict", "collections.defaultdict", "numpy.dtype")


class Stored:
    """A fitted predictor whose dataclass fields are arrays, plain values or other predictors.

    It is kept apart from its estimator so that predicting does not import scikit-learn.
    """

    def named_classes(self) -> list[str]:
        """The dotted paths of any classes that it will import."""
        return []


def save_estimator(estimator: Any, folder: Path) -> None:
    if isinstance(estimator, Stored):
        arrays: dict[str, Any] = {}
        (folder / "estimator.json").write_text(json.dumps(_pack(estimator, arrays)))
        np.savez_compressed(folder / "arrays.npz", **arrays)
    else:
        import zipfile

        import skops.io

        skops.io.dump(estimator, folder / "estimator.skops", compression=zipfile.ZIP_DEFLATED)


def load_estimator(folder: Path, trust: bool) -> Any:
    if (folder / "estimator.json").exists():
        with np.load(folder / "arrays.npz") as arrays:
            return _unpack(json.loads((folder / "estimator.json").read_text()), arrays, trust)
    import skops.io

    types = skops.io.get_untrusted_types(file=folder / "estimator.skops")
    _check_trust(types, trust)
    estimator = skops.io.load(folder / "estimator.skops", trusted=types)
    _check_trust(_classes_within(estimator), trust)
    return estimator


def import_class(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def _check_trust(paths: list[str], trust: bool) -> None:
    foreign = [path for path in paths if not _is_trusted(path)]
    require(
        trust or not foreign,
        f"names {', '.join(foreign)}, whose code would run; pass --trust if you know its author",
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


def _classes_within(estimator: Any) -> list[str]:
    """What the networks inside a pipeline or an ensemble would import."""
    if isinstance(estimator, Stored):
        return estimator.named_classes()
    if hasattr(estimator, "get_params") and not isinstance(estimator, type):
        estimator = vars(estimator)
    parts = estimator.values() if isinstance(estimator, dict) else estimator
    if not isinstance(estimator, dict | list | tuple):
        return []
    return [path for part in parts for path in _classes_within(part)]


def _pack(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[key := f"array_{len(arrays)}"] = value
        return {"@array": key}
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"@class": f"{type(value).__module__}.{type(value).__name__}"} | _pack(
            fields, arrays
        )
    if isinstance(value, dict):
        return {key: _pack(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_pack(item, arrays) for item in value]
    return value


def _unpack(value: Any, arrays: Any, trust: bool) -> Any:
    if isinstance(value, list):
        return [_unpack(item, arrays, trust) for item in value]
    if not isinstance(value, dict):
        return value
    if "@array" in value:
        return arrays[value["@array"]]
    fields = {key: _unpack(item, arrays, trust) for key, item in value.items() if key != "@class"}
    if "@class" not in value:
        return fields
    _check_trust([value["@class"]], trust)
    kind = import_class(value["@class"])
    require(isinstance(kind, type) and issubclass(kind, Stored), f"{kind} is not a predictor")
    stored = kind(**fields)
    _check_trust(stored.named_classes(), trust)
    return stored
