"""Streams made from other streams."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from skewlearn.arrays import Floats, Ints
from skewlearn.settings import require, require_choice, require_count, require_share
from skewstream.errors import InputError
from skewstream.fingerprints import fingerprint
from skewstream.streams.stream import Rows, Stream

DAY = 86_400
WEEKDAYS = ("Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed")  # from 1 January 1970


class Selection(Stream):
    """Some rows of a stream, in any order. `recipe` must settle which, since it names them."""

    def __init__(self, source: Stream, rows: Ints, recipe: object, *notes: str) -> None:
        self._source, self._rows = source, rows
        drifts = [[int(np.sum(rows < end)) for end in drift] for drift in source.info.drifts]
        self.info = replace(
            source.info,
            length=len(rows),
            fingerprint=fingerprint(source.info.fingerprint, recipe),
            drifts=tuple((start, end) for start, end in drifts if start < len(rows)),
            own_cuts=(),
            notes=source.info.notes + notes,
        )

    def examples(self, rows: Rows) -> Any:
        return self._source.examples(self._rows[rows])

    def codes(self, rows: Rows) -> Ints:
        return self._source.codes(self._rows[rows])

    def times(self, rows: Rows) -> Floats:
        return self._source.times(self._rows[rows])


def head(stream: Stream, length: int) -> Stream:
    """The first `length` examples, or all of a shorter stream."""
    require_count("length", length)
    return (
        Selection(stream, np.arange(length), ("head", length)) if length < len(stream) else stream
    )


def shuffled(stream: Stream, seed: int) -> Stream:
    """Examples stay on their side of each known drift."""
    rng, parts = (
        np.random.default_rng([seed, 2]),
        np.split(np.arange(len(stream)), np.ravel(stream.info.drifts).astype(int)),
    )
    return Selection(
        stream, np.concatenate([rng.permutation(part) for part in parts]), ("shuffle", seed)
    )


def thinned(stream: Stream, rate: Any, seed: int) -> Stream:
    """Drop examples of the class that is in excess, at random, to reach a share of positives.

    `rate` is one share, a list of shares for equal parts of the stream, or shares by day of the
    week, as in {"Mon": 0.2}. A part whose share is None or not given is left as it is.
    """
    if len(stream.info.classes) != 2:
        raise InputError("stream.positive_rate needs two classes; name one with stream.positive")
    rng, codes = np.random.default_rng([seed, 3]), stream.codes(slice(0, len(stream)))
    starts, rates = _schedule(stream, rate)
    kept, untouched = np.ones(len(stream), bool), 0
    for start, part, share in zip(starts, np.split(codes, starts[1:]), rates, strict=True):
        negatives, positives = (start + np.flatnonzero(part == code) for code in (0, 1))
        if share is not None:
            require_share("positive_rate", share)
        if share is not None and not (len(positives) and len(negatives)):
            untouched += len(part)
        elif share is not None:
            odds = share / (1 - share)
            excess, wanted = (
                (positives, len(negatives) * odds)
                if len(positives) > len(negatives) * odds
                else (negatives, len(positives) / odds)
            )
            kept[rng.permutation(excess)[round(wanted) :]] = False
    notes = [f"{untouched:,} examples are not thinned: their part has one class"] * bool(untouched)
    result = Selection(stream, np.flatnonzero(kept), ("thin", rate, seed), *notes)
    changes = {
        int(kept[:at].sum())
        for at, pair in zip(starts[1:], pairwise(rates), strict=True)
        if pair[0] != pair[1]
    }
    result.info = replace(
        result.info, drifts=tuple(sorted({*result.info.drifts, *((at, at) for at in changes)}))
    )
    return result


def _schedule(stream: Stream, rate: Any) -> tuple[Ints, list[Any]]:
    """Where each part starts, and its rate."""
    if isinstance(rate, Mapping):
        by_day = {str(day)[:3].title(): share for day, share in rate.items()}
        for day in by_day:
            require_choice("a day in positive_rate", day, WEEKDAYS)
        starts, days = _periods(stream, DAY)
        return starts, [by_day.get(WEEKDAYS[day % 7]) for day in days]
    rates = list(rate) if isinstance(rate, list | tuple) else [rate]
    require("positive_rate", rate, bool(rates), "a share or a list of them")
    return np.arange(len(rates)) * len(stream) // len(rates), rates


def by_period(stream: Stream, period: str | float) -> Stream:
    """Make each period of time, such as `1D` or `8h`, a chunk. Empty periods give none."""
    span = pd.Timedelta(period).total_seconds() if isinstance(period, str) else period
    require("period", period, isinstance(span, int | float) and span > 0, "a span such as 1D or 8h")
    cuts = np.append(_periods(stream, span)[0], len(stream))
    result = Selection(stream, np.arange(len(stream)), ("period", span))
    result.info = replace(result.info, own_cuts=tuple(cuts.tolist()))
    return result


def _periods(stream: Stream, span: float) -> tuple[Ints, Ints]:
    """Where each period starts, and its number."""
    numbers = (stream.times(slice(0, len(stream))) // span).astype(np.int64)
    if (np.diff(numbers) < 0).any():
        raise InputError("periods need the stream in order of time, so it cannot be shuffled")
    starts = np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 1))
    return starts, numbers[starts]


def require_mixed_classes(stream: Stream, name: str) -> None:
    """Refuse a stream sorted by class: most windows hold one class, and the rest say nothing."""
    counts, changes = np.zeros(len(stream.info.classes)), 0
    for start in range(0, len(stream), 2**16):
        codes = stream.codes(slice(max(start - 1, 0), start + 2**16))
        counts += np.bincount(codes, minlength=len(counts))
        changes += int(np.count_nonzero(np.diff(codes)))
        if changes >= 10 * len(counts):
            return
    if (
        len(stream) - counts @ counts / counts.sum() > 10 * changes
    ):  # the changes expected by chance
        raise InputError(
            f"{name} is sorted by class, so its scores would mean nothing. Add "
            "stream.shuffle=true, or stream.shuffle=false to keep this order all the same."
            + " Listed files are shuffled apart; name their folder to mix them."
            * bool(stream.info.drifts)
        )
