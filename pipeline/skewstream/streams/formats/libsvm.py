"""LIBSVM's sparse text: `LABEL INDEX:VALUE ...`."""

import io
import re
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

import numpy as np
import pyarrow as pa

from skewstream.errors import InputError
from skewstream.streams.files import File, open_text
from skewstream.streams.formats.records import Block, ReadOptions, require_width

LINES_PER_BLOCK = 1000


def read_libsvm(file: File, options: ReadOptions) -> Iterator[Block]:
    """Two passes, since only the whole file tells how many features there are."""
    first, last, rows = 1, 0, 0
    for matrix, labels in _blocks(file):
        first, last = matrix.indices.min(initial=first), matrix.indices.max(initial=last)
        require_width(file, int(last), rows := rows + len(labels))
    for name in options.numbers or ():  # a saved model's features may all be 0 in this file
        if re.fullmatch(r"x\d{1,5}", name):
            first, last = min(first, int(name[1:])), max(last, int(name[1:]))
    names = [f"x{index}" for index in range(first, last + 1)]
    for matrix, labels in _blocks(file):
        matrix.resize(len(labels), last + 1)
        columns = np.ascontiguousarray(matrix.toarray().T[first:])
        yield Block(pa.table([*columns, labels], [*names, "label"]))


def _blocks(file: File) -> Iterator[tuple[Any, Any]]:
    with open_text(file) as text:
        for start in count(1, LINES_PER_BLOCK):
            if not (lines := list(islice(text, LINES_PER_BLOCK))):
                return
            if (block := _parse(lines)) is None:
                number, line = next((n, s) for n, s in enumerate(lines, start) if not _parse([s]))
                expected = "LABEL INDEX:VALUE ..., with rising indices"
                raise InputError(
                    f"{file}, line {number}: expected {expected}; found {line.strip()[:60]!r}"
                )
            yield block


def _parse(lines: list[str]) -> tuple[Any, Any] | None:
    from sklearn.datasets import load_svmlight_file  # slow to import, and only this format needs it

    try:
        return tuple(load_svmlight_file(io.BytesIO("".join(lines).encode()), zero_based=True))
    except (ValueError, OverflowError, IndexError):
        return None
