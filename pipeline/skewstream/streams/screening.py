"""Finds the columns of a table that should not be features: ids, dates and copies of the label."""

import re

import numpy as np
import pyarrow as pa

from skewlearn.arrays import Floats, Ints

ID_NAME = re.compile(
    r"(.*[\W_])?(id|index|idx|row|key|no|nr|number)|unnamed: 0|column1|.*[a-z](?-i:ID|Id)", re.I
)
DATE = re.compile(
    r"\d{1,4}([-/.])(\d{1,2}|[a-z]{3,9})\1\d{1,4}([ t].*)?"
    r"|(\d{1,2} )?[a-z]{3,9}\.? (\d{1,2},? )?\d{4}( .*)?",
    re.I,
)
LABEL_NAMES = ("label", "class", "target")
FEWEST_ROWS = 30  # below this, anything can happen by chance


def doubt_about_label(label: str, fields: pa.Table) -> str | None:
    """Why a column that was taken for the label only by its place may not be it."""
    named = [name for name in fields.column_names if name.casefold() in LABEL_NAMES]
    if named and label not in named:
        return f"the label could be the last column, {label}, or {named[0]}"
    if len(fields) >= FEWEST_ROWS and len(fields[label].unique()) > 0.9 * len(fields):
        return f"the last column, {label}, differs in nearly every row, so it cannot be the class"
    return None


def unfit_column(name: str, column: pa.ChunkedArray) -> str | None:
    """Why a column cannot be a feature, judged from a file's first block."""
    if pa.types.is_nested(column.type):
        return "holds lists or records"
    if column.type != pa.string():
        if len(column) < FEWEST_ROWS:
            return None
        steps = np.diff(column.to_numpy())
        is_id = (
            ID_NAME.fullmatch(name)
            and (steps % 1 == 0).all()
            and len(column.unique()) == len(column)
        )
        return "is an id" if is_id or (steps == 1).all() else None
    texts = [text.strip() for text in column[:2000].to_pylist() if text and text.strip()]
    if texts and all(DATE.fullmatch(text) for text in texts[:50]):
        return "holds dates"
    return (
        "is an id or free text"
        if len(texts) >= FEWEST_ROWS and len(set(texts)) > 0.9 * len(texts)
        else None
    )


def decides_the_class(values: Floats, codes: Ints) -> bool:
    """Whether one column alone gives every class, by a few values or by thresholds."""
    known = np.flatnonzero(~np.isnan(values))
    order = known[np.argsort(values[known])]
    values, codes, counts = values[order], codes[order], np.bincount(codes[order], minlength=1)
    if len(codes) < FEWEST_ROWS or counts.max() > len(codes) - 10:
        return False
    changes = np.flatnonzero(np.diff(codes))
    return bool(
        len(changes) <= np.count_nonzero(counts) and (values[changes] != values[changes + 1]).all()
    )
