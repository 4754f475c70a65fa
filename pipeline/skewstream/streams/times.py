"""A time column as numbers: seconds since 1970 for dates, and otherwise the numbers as they are."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from skewlearn.arrays import Floats
from skewstream.errors import InputError


def parse_times(column: pa.ChunkedArray, spelling: str | None, subject: str) -> Floats:
    """`spelling` is a strftime format. Without it, day and month must be clear from the values."""
    codes, distinct = pd.factorize(column.cast(pa.string()).to_pandas().fillna("").str.strip())
    numbers = pd.to_numeric(distinct, errors="coerce")
    if spelling is None and numbers.notna().all():
        return np.asarray(numbers.to_numpy(float)[codes])
    readings = {
        form: _seconds(distinct, form)
        for form in ([spelling] if spelling else _spellings(distinct[0]))
    }
    whole = {form: times for form, times in readings.items() if not np.isnan(times).any()}
    if not whole:
        best = min(readings.values(), key=lambda times: np.isnan(times).sum())
        row = int(np.isnan(best)[codes].argmax())
        problem = f"example {row + 1}, {distinct[codes[row]]!r}, is not a time like the others"
        raise InputError(f"{subject}: {problem}; mend it, or set stream.time_format")
    (form, times), *others = whole.items()
    for other_form, other in others:
        if (other != times).any():
            raise InputError(
                f"{subject}: {distinct[(other != times).argmax()]!r} could be {form} or "
                f"{other_form}; say which with stream.time_format"
            )
    return np.asarray(times[codes])


def _spellings(first: str) -> list[str]:
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(first, dayfirst=day_first) for day_first in (False, True)]
    # No one writes the year first and then the day.
    usual = [form for form in guesses if form and not (form[:2] == "%Y" and form[3:5] == "%d")]
    short_years = [
        f"%{a}{mark}%{b}{mark}%y{clock}"
        for a, b in ("md", "dm")
        for mark in "/.-"
        for clock in ("", " %H:%M", " %H:%M:%S")
    ]
    return ["ISO8601", *dict.fromkeys(usual or short_years)]


def _seconds(texts: pd.Index, form: str) -> Floats:
    times = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    return np.asarray((times - pd.Timestamp(0, tz="UTC")).total_seconds(), float)
