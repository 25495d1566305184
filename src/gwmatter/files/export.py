"""Tables that are safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import IO

import pandas as pd


def write_csv(table: pd.DataFrame, target: Path | IO[str]) -> None:
    """Write a DataFrame, with a quote mark before any text that would be run as a formula."""
    formula = r"^(?![-+]?[\d.]+(e[-+]?\d+)?$)([=+\-@\t\r])"
    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        escaped = {
            cell: re.sub(formula, r"'\2", cell)
            for cell in set(table[name].tolist())
            if isinstance(cell, str)
        }
        if any(cell != safe for cell, safe in escaped.items()):
            table[name] = table[name].map(lambda cell, escaped=escaped: escaped.get(cell, cell))
    header = [re.sub(formula, r"'\2", str(name)) for name in table]
    table.to_csv(target, index=False, header=header)
