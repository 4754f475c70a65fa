"""What generators share: each block of a stream is made from its own seed, when it is asked for."""

from abc import abstractmethod
from typing import Any

import numpy as np

from skewlearn.arrays import Ints
from skewlearn.graphs.batch import GraphBatch
from skewlearn.settings import require_count
from skewlearn.sources import source_digest
from skewstream.fingerprints import fingerprint
from skewstream.streams.stream import Rows, Stream, StreamInfo
from skewstream.streams.tables import Feature, as_frame

MAX_LENGTH = 10**10
KEPT_BLOCKS = 4  # so that the runs on a stream of the usual length generate it once


class GeneratedStream(Stream):
    """A subclass calls `_describe` with all that settles its content, and writes `_generate`."""

    block_size: int

    def _describe(self, settings: object, length: int, seed: int, **facts: Any) -> None:
        require_count("length", length, high=MAX_LENGTH)
        require_count("seed", seed, low=0)
        self.seed = seed
        origin = source_digest(type(self).__module__)
        content = fingerprint(type(self).__name__, origin, settings, length, seed)
        self.info = StreamInfo(
            length=length,
            fingerprint=content,
            source=type(self).__name__,
            origin=origin,
            generated=True,
            **facts,
        )
        self._recent: dict[int, tuple[Any, Ints]] = {}

    def _describe_table(
        self, settings: object, length: int, seed: int, features: tuple[Feature, ...], **facts: Any
    ) -> None:
        self.block_size = min(max(2**19 // len(features), 1000), 2**16)
        facts = {
            "kind": "table",
            "classes": (0, 1),
            "chunk_size": 1000,
            "features": features,
        } | facts
        self._describe([settings, len(features)], length, seed, **facts)

    @abstractmethod
    def _generate(self, times: Ints, rng: np.random.Generator) -> tuple[Any, Ints]:
        """The examples and class codes at these places in the stream."""

    def examples(self, rows: Rows) -> Any:
        if self.info.kind == "graphs":
            return GraphBatch.concatenate(self._parts(rows, 0))
        return as_frame(np.concatenate(self._parts(rows, 0)), self.info.features)

    def codes(self, rows: Rows) -> Ints:
        return np.concatenate(self._parts(rows, 1))

    def _parts(self, rows: Rows, item: int) -> list[Any]:
        wanted = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        runs = np.split(wanted, np.flatnonzero(np.diff(wanted // self.block_size)) + 1)
        blocks = (int(run[0]) // self.block_size if len(run) else 0 for run in runs)
        return [
            _take(self._block(n)[item], run - n * self.block_size)
            for n, run in zip(blocks, runs, strict=True)
        ]

    def _block(self, number: int) -> tuple[Any, Ints]:
        block = self._recent.get(number)
        if block is None:
            start = number * self.block_size
            times = np.arange(start, min(start + self.block_size, len(self)))
            block = self._generate(times, np.random.default_rng([self.seed, 1, number]))
            self._recent = dict([*self._recent.items(), (number, block)][-KEPT_BLOCKS:])
        return block


def _take(block: Any, rows: Ints) -> Any:
    return block.take(rows, axis=0) if isinstance(block, np.ndarray) else block[rows]


def concept_at(times: Ints, drifts: tuple[tuple[int, int], ...], rng: np.random.Generator) -> Ints:
    """How many drifts each example is past. During a drift, the chance of that rises linearly."""
    draws, concepts = rng.random(len(times)), np.zeros(len(times), np.int64)
    for start, end in drifts:
        concepts += times >= start + draws * (end - start)
    return concepts


def even_drifts(length: int, count: int, width: float = 0) -> tuple[tuple[int, int], ...]:
    """Drifts that cut the stream into equal parts, each lasting the share `width` of a part."""
    require_count("length", length)
    require_count("drifts", count, low=0, high=1000)
    part = length / (count + 1)
    return tuple(
        (round(part * (n - width / 2)), round(part * (n + width / 2))) for n in range(1, count + 1)
    )
