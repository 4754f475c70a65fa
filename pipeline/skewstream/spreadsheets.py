"""CSV that a spreadsheet can safely open."""

import re
from typing import Any

import pandas as pd

FORMULA = re.compile(r"\s*(?![-+]?[\d.]+(e[-+]?\d+)?$)[-=+@]")


def safe_csv(table: pd.DataFrame, header: bool = True) -> str:
    """A cell that starts like a formula, and is no number, gets an apostrophe in front."""
    table = table.rename(columns=_inert)
    for place, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            table.isetitem(place, table.iloc[:, place].map(_inert))
    return str(table.to_csv(index=False, header=header, lineterminator="\n"))


def _inert(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
