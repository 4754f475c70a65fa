"""Test, then train: a learner scores each chunk before it is taught that chunk's labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.base import StreamClassifier
from skewstream.evaluation.detection import detection_metrics
from skewstream.evaluation.scoreboard import Scoreboard
from skewstream.evaluation.stopwatch import timed
from skewstream.evaluation.subgraphs import strongest_in_chunk
from skewstream.streams.noise import Noise
from skewstream.streams.stream import Stream


@dataclass(frozen=True)
class Protocol:
    """How a learner is put through a stream. A size of None means the stream's own chunks."""

    chunk_size: int | None
    window_size: int | None
    warmup: int
    noise: Noise
    label_delay: int | Literal["chunk"]


class Chunk(NamedTuple):
    start: int
    stop: int
    examples: Any
    seconds: float  # spent preparing them, which every run that uses them is charged in full


class Outcome(NamedTuple):
    summary: dict[str, Any]
    tables: dict[str, dict[str, Any]]  # by table, then by column
    model: bytes = b""  # its file


def load_chunk(
    stream: Stream, start: int, stop: int, preparation: Callable[[Any], Any] | None
) -> Chunk:
    examples = stream.examples(slice(start, stop))
    if preparation is None or stop == len(stream):  # the last chunk is only scored
        return Chunk(start, stop, examples, 0.0)
    return Chunk(start, stop, *timed(preparation, examples))


class Evaluation:
    """A run in progress. It holds no part of the stream, so it can move between workers."""

    def __init__(
        self, learner: StreamClassifier, stream: Stream, protocol: Protocol, keeps_model: bool
    ) -> None:
        self.learner, self._protocol, self._keeps_model = learner, protocol, keeps_model
        self.vertex_labels: set[str] = set()
        self._windows = stream.cuts(protocol.window_size)
        self._classes = np.arange(len(stream.info.classes))
        self._scoreboard = Scoreboard(self._windows, protocol.warmup, len(self._classes))
        self._events: list[dict[str, Any]] = []
        self._subgraphs: list[dict[str, Any]] = []
        self.position = 0

    def advance(self, stream: Stream, chunk: Chunk) -> None:
        start, stop, examples, seconds = chunk
        codes = stream.codes(slice(start, stop))
        noise, where = self._protocol.noise, (stream, self._windows, start, stop)
        if self._keeps_model:
            self.vertex_labels.update(getattr(examples, "vertex_names", ()))
        if stop == len(stream) and start and self.learner.learns_by == "chunk":
            # Nothing is left to score, and a short remainder can be very costly to mine.
            scores, spent = timed(self.learner.predict_proba, examples)
            if self._keeps_model:
                self._test_then_train(examples, noise.examples(*where), noise.labels(*where))
        else:
            scores, spent = timed(
                self._test_then_train, examples, noise.examples(*where), noise.labels(*where)
            )
            self._collect(stop - 1, examples, codes)
        self._check(scores, stop - start)
        self._scoreboard.add(codes, scores, seconds + spent)
        self.position = stop

    def outcome(self, stream: Stream) -> Outcome:
        board, events = self._scoreboard, self._events
        windows = board.windows()
        summary = board.summary(windows)
        if self.learner.signals_drift and stream.info.generated:
            signalled = [event["window"] for event in events if event["event"] == "drift signalled"]
            drifts = [
                (board.window_of(start), board.window_of(end)) for start, end in stream.info.drifts
            ]
            summary |= detection_metrics(signalled, drifts, len(self._windows) - 1)
        found = {"events": _columns(events), "subgraphs": _columns(self._subgraphs)}
        return Outcome(summary, {"windows": windows, **found})

    def _collect(self, last_example: int, examples: Any, codes: Ints) -> None:
        """A learner knows what it reports only at the end of the chunk."""
        place = {"window": self._scoreboard.window_of(last_example), "example": last_example}
        for _, kind, detail, value in self.learner.events_:
            self._events.append(place | {"event": kind, "detail": detail, "value": value})
        self.learner.events_.clear()
        found = strongest_in_chunk(self.learner, examples, codes)
        self._subgraphs += [place | row for row in found]

    def _test_then_train(self, examples: Any, noisy: Any, labels: Ints) -> Floats:
        learner, delay, classes = self.learner, self._protocol.label_delay, self._classes
        if delay != "chunk":
            return learner.test_then_train(examples, labels, delay, classes=classes, X_train=noisy)
        scores = learner.partial_fit(examples[:0], labels[:0], classes).predict_proba(examples)
        learner.partial_fit(examples if noisy is None else noisy, labels)
        return scores

    def _check(self, scores: Floats, examples: int) -> None:
        name, expected = type(self.learner).__name__, (examples, len(self._classes))
        if scores.shape != expected:
            raise ValueError(f"{name} gave probabilities of shape {scores.shape}, not {expected}")
        if not 0 <= scores.min() <= scores.max() <= 1:
            raise ValueError(f"{name} gave probabilities that are NaN, or not between 0 and 1")


def _columns(rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
