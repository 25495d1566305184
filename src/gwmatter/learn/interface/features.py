"""A (row, feature) array from whatever holds the rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from gwmatter.errors import require
from gwmatter.learn.interface.contracts import Inputs


def column_names(inputs: Inputs) -> list[str] | None:
    """Of a DataFrame or a mapping of columns; None for an array."""
    names = list(inputs.keys()) if hasattr(inputs, "keys") else []
    return names if names and all(isinstance(name, str) for name in names) else None


def named_columns(inputs: Inputs, names: Sequence[str]) -> dict[str, np.ndarray]:
    missing = [name for name in names if name not in (column_names(inputs) or ())]
    require(not missing, f"the model needs the column {', '.join(missing)}")
    return {name: np.asarray(inputs[name], float) for name in names}


def flat(inputs: Inputs, columns: Sequence[str] | None = None) -> np.ndarray:
    """Maps flattened, or a table's ``columns`` by name, in whatever order the table has them."""
    if columns and column_names(inputs):
        inputs = named_columns(inputs, columns)
    if isinstance(inputs, Mapping):
        inputs = np.column_stack([*inputs.values()])
    array = np.asarray(inputs)
    rows = array.reshape(len(array), np.prod(array.shape[1:], dtype=int))
    return rows.astype(np.promote_types(array.dtype, "f4"), copy=False)
