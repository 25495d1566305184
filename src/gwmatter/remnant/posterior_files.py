"""Find the posterior samples in a file, whatever its format."""

import gzip
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gwmatter.errors import InputError, require
from gwmatter.files.tables import MAX_BYTES, check_size, pick_columns, read_table, simplify
from gwmatter.remnant.alerts import read_alert, read_coinc
from gwmatter.remnant.columns import MAX_SAMPLES, Columns, column_name, is_mass

_NOT_POSTERIOR = re.compile(
    r"(?i)priors?|injection_.*|nested_samples|meta_data|config_file|history"
)
# Names under which bilby, PESummary, PyCBC and LALInference keep detector-frame masses.
_PACKAGE_TABLES = ("posterior", "posterior_samples", "samples", "content")


def read_columns(path: Path, label: str | None = None) -> Columns:
    with path.open("rb") as file:
        start = file.read(64).removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"\x89HDF"):
        import h5py

        with h5py.File(path) as tree:
            return _from_tree(tree, label)
    check_size(path)
    if start.startswith(b"\x1f\x8b") or start[:1] in (b"{", b"<") or re.match(rb"\[\s*{", start):
        with (gzip.open if start.startswith(b"\x1f\x8b") else open)(path, "rb") as file:
            content = file.read(MAX_BYTES)
        if content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<"):
            return read_coinc(content)
        tree = json.loads(content)
        if isinstance(tree, list):
            tree = {name: [row.get(name) for row in tree] for name in tree[0]}
        return read_alert(tree) or _from_tree(tree, label)
    require(label is None, "holds one analysis, so --label has nothing to pick")
    if start.startswith(b"PK"):
        with np.load(path) as arrays:
            return from_mapping(arrays)
    table = read_table(path, column_name)
    return Columns(
        {name: np.empty(0) if name == "eos" else table.numbers(name) for name in table.cells}
    )


def from_mapping(table: Any) -> Columns:
    """From a DataFrame, a structured array, or any mapping of names to arrays."""
    names = _names(table)
    values = {}
    for name, position in pick_columns(names, column_name).items():
        column = np.empty(0) if name == "eos" else table[names[position]]
        require(np.size(column) <= MAX_SAMPLES, f"has more than {MAX_SAMPLES} samples; thin them")
        values[name] = np.atleast_1d(np.asarray(column, float))
        require(
            values[name].ndim == 1,
            f"{names[position]} holds a sampler's raw chains; extract the posterior first",
        )
    return Columns(values)


def _from_tree(tree: Any, label: str | None) -> Columns:
    """HDF5 groups and JSON objects nest alike, so one search serves both."""
    tables = dict(_find_tables(tree, ()))
    require(tables, "holds no posterior samples with masses")
    labels = {
        "/".join(part for part in path if part not in _PACKAGE_TABLES): path for path in tables
    }
    chosen = _choose({name: tables[path] for name, path in labels.items()}, label)
    path = labels[chosen]
    columns = from_mapping(tables[path])
    if chosen:
        others = f"; --label picks another of its {len(labels)}" if len(labels) > 1 else ""
        columns.notes.append(f"The analysis is {chosen}{others}.")
    if path and path[-1] in _PACKAGE_TABLES:
        columns.frame = "detector"
    # PyCBC records a distance that was held fixed as an attribute.
    if "distance" in getattr(tree, "attrs", ()):
        columns.values.setdefault(
            "luminosity_distance", np.atleast_1d(float(tree.attrs["distance"]))
        )
    sampled = tree.get("search_parameter_keys", [])
    columns.flat_in_lambda_tilde = any(key in ("lambda_tilde", b"lambda_tilde") for key in sampled)
    return columns


def _find_tables(node: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(node, Mapping) and "parameter_names" in node and "samples" in node:
        names = [n.decode() if isinstance(n, bytes) else n for n in node["parameter_names"]]
        node = dict(zip(names, np.asarray(node["samples"], float).T, strict=True))
    masses = [name for name in _names(node) if is_mass(column_name(name))]
    if masses and (not isinstance(node, Mapping) or np.ndim(node[masses[0]]) or not path):
        if not (path and path[-1].lower().endswith("prior")):
            yield path, node
    elif isinstance(node, Mapping):
        for name in node:
            if not _NOT_POSTERIOR.fullmatch(name):
                yield from _find_tables(node.get(name), (*path, name))


def _choose(tables: dict[str, Any], label: str | None) -> str:
    names = list(tables)
    if label is not None:
        exact = [name for name in names if simplify(name) == simplify(label)]
        names = exact or [name for name in names if simplify(label) in simplify(name)]
    else:
        for preferred in (
            lambda name: {"lambda_tilde", "lambda_2"} & set(map(column_name, _names(tables[name]))),
            lambda name: re.search(r"(?i)low[\W_]?spin|[\W_]LS$", name),
            lambda name: re.search(r"(?i)mixed|publication|overall|combined", name),
        ):
            names = list(filter(preferred, names)) or names
    if len(names) != 1:
        fault = (
            "has several analyses" if label is None else f"has no single analysis called {label}"
        )
        raise InputError(f"{fault}; pick one with --label: {', '.join(tables)}")
    return names[0]


def _names(table: Any) -> list[str]:
    if hasattr(table, "keys"):
        return [name for name in table if isinstance(name, str)]
    return list(getattr(getattr(table, "dtype", None), "names", None) or ())
