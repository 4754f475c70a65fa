"""What every stream offers, whether it is read, generated or rearranged."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal

import numpy as np

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.settings import require_count
from skewstream.errors import InputError
from skewstream.streams.tables import Feature

Rows = slice | Ints


@dataclass(frozen=True)
class StreamInfo:
    kind: Literal["graphs", "table"]
    length: int
    classes: tuple[Any, ...]  # of two, the positive one is last; none if there are no labels
    chunk_size: int
    fingerprint: str  # equal only for streams of equal content
    source: str  # the path or the generator
    origin: str  # a digest of what is there now, whatever the settings and seed
    files: tuple[tuple[str, str], ...] = ()  # each path that is read, and its digest
    features: tuple[Feature, ...] = ()  # of a table
    drifts: tuple[tuple[int, int], ...] = ()  # the start and end of each, where they are known
    label: str | None = None  # the column or field that the class comes from
    text: str | None = None  # the column whose words are the graphs, if the user named it
    generated: bool = False  # then `drifts` lists them all
    own_cuts: tuple[int, ...] = ()  # where chunks are periods of time, and not of one size
    notes: tuple[str, ...] = ()  # what was left out or assumed in reading

    @property
    def block_size(self) -> int:
        """How many examples to handle at once where chunks do not matter."""
        return max(2**17 // len(self.features), 1000) if self.features else self.chunk_size

    def describe(self) -> str:
        what = "graphs" if self.kind == "graphs" else f"rows of {len(self.features):,} features"
        what += f", labelled by {self.label}" if self.label else ""
        if len(self.classes) == 2:
            return f"{self.length:,} {what}, class {self.classes[1]} against {self.classes[0]}"
        return f"{self.length:,} {what}, {len(self.classes) or 'no'} classes"


class Stream(ABC):
    """Examples in order: a `GraphBatch` or a DataFrame, and labels. Any part can be read alone."""

    info: StreamInfo

    @abstractmethod
    def examples(self, rows: Rows) -> Any: ...

    @abstractmethod
    def codes(self, rows: Rows) -> Ints:
        """Labels, as indices into `info.classes`."""

    def times(self, rows: Rows) -> Floats:
        """Seconds since 1970, or the numbers in the time column."""
        raise InputError("the stream has no times; name their column with stream.time")

    def __len__(self) -> int:
        return self.info.length

    def __repr__(self) -> str:
        return f"<Stream of {self.info.describe()}>"

    @property
    def positive(self) -> Any:
        """The positive class of two, or None."""
        return self.info.classes[1] if len(self.info.classes) == 2 else None

    @cached_property
    def X(self) -> Any:
        return self.examples(slice(0, len(self)))

    @cached_property
    def y(self) -> Array | None:
        return self.labels(slice(0, len(self)))

    def labels(self, rows: Rows) -> Array | None:
        return np.array(self.info.classes)[self.codes(rows)] if self.info.classes else None

    def chunks(self, size: int | None = None) -> Iterator[tuple[Any, Array | None]]:
        """(X, y) blocks of `size`, or the stream's own chunks. Memory holds one at a time."""
        for start, stop in pairwise(self.cuts(size).tolist()):
            yield self.examples(slice(start, stop)), self.labels(slice(start, stop))

    def cuts(self, size: int | None = None) -> Ints:
        """Where each chunk starts, then where the last one ends."""
        if size is None and self.info.own_cuts:
            return np.array(self.info.own_cuts)
        size = self.info.chunk_size if size is None else size
        require_count("the chunk size", size)
        return np.append(np.arange(0, len(self), size), len(self))
