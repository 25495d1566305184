"""Several tables of mergers as one, whose families of equations of state span them."""

import logging
from collections.abc import Mapping

import pandas as pd

from gwmatter.files.tables import simplify

_log = logging.getLogger(__name__)


def join(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """In order, with a ``table`` column. A table that names no source or no EOS counts as one."""
    joined = pd.DataFrame()
    for name, table in tables.items():
        table = table.assign(table=name)
        for column in ("reference", "eos_family"):
            if column not in table and any(column in other for other in tables.values()):
                _log.info("%s has no %s, so its rows are held out together.", name, column)
                table[column] = name
        if "eos_family" in joined:
            table["eos_family"] = _shared_families(table, joined)
        joined = pd.concat([joined, table], ignore_index=True)
    return joined


def _shared_families(table: pd.DataFrame, earlier: pd.DataFrame) -> pd.Series:
    """A row joins the earlier family of its EOS, or else of its near-twins, or else of its name."""
    known: dict[str, str] = {}
    for column in ("eos_family", "eos"):
        if column in earlier:
            pairs = earlier[[column, "eos_family"]].dropna().drop_duplicates().to_numpy()
            known |= {simplify(name): family for name, family in pairs}
    own = table["eos_family"]
    by_eos = table.get("eos", own).map(simplify).map(known).astype(object)
    by_twin = by_eos.groupby(own).transform("first")
    return by_eos.fillna(by_twin).fillna(own.map(simplify).map(known)).fillna(own).astype(str)
