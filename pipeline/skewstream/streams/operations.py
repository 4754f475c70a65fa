"""Streams made from other streams."""

from dataclasses import replace
from typing import Any

import numpy as np

from skewlearn.arrays import Ints
from skewlearn.settings import require_count
from skewstream.errors import InputError
from skewstream.fingerprints import fingerprint
from skewstream.streams.stream import Rows, Stream


class Selection(Stream):
    """Some rows of a stream, in any order. `recipe` must settle which, since it names them."""

    def __init__(self, source: Stream, rows: Ints, recipe: object, *notes: str) -> None:
        self._source, self._rows = source, rows
        in_order = bool((np.diff(rows) > 0).all())
        drifts = np.searchsorted(rows, source.info.drifts).tolist() if in_order else []
        self.info = replace(
            source.info,
            length=len(rows),
            fingerprint=fingerprint(source.info.fingerprint, recipe),
            drifts=tuple((start, end) for start, end in drifts if start < len(rows)),
            notes=source.info.notes + notes,
        )

    def examples(self, rows: Rows) -> Any:
        return self._source.examples(self._rows[rows])

    def codes(self, rows: Rows) -> Ints:
        return self._source.codes(self._rows[rows])


def head(stream: Stream, length: int) -> Stream:
    """The first `length` examples, or all of a shorter stream."""
    require_count("length", length)
    return (
        Selection(stream, np.arange(length), ("head", length)) if length < len(stream) else stream
    )


def shuffled(stream: Stream, seed: int) -> Stream:
    return Selection(
        stream, np.random.default_rng(seed).permutation(len(stream)), ("shuffle", seed)
    )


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
        )
