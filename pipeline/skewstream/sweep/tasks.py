"""What workers do. A task may run twice, so none changes its arguments."""

import copy
from collections.abc import Iterable
from itertools import pairwise

from skewstream.errors import InputError
from skewstream.evaluation.loop import Chunk, Evaluation, Outcome, load_chunk
from skewstream.streams.stream import Stream
from skewstream.sweep.components import build_learner, forget_streams, open_stream
from skewstream.sweep.plan import Run


def prepare(run: Run, start: int, stop: int) -> Chunk:
    """Load and prepare a chunk, for this run and all with the same stream and preparation."""
    return load_chunk(_stream(run), start, stop, run.preparation)


def advance(run: Run, so_far: Evaluation | None, *chunks: Chunk) -> Evaluation | Outcome:
    """One link in a run's chain of tasks."""
    return _evaluate(run, copy.deepcopy(so_far), chunks)


def run_whole(run: Run) -> Evaluation | Outcome:
    """A run with nothing to share, for which a task a chunk would cost more than the learning."""
    stream = _stream(run)
    spans = pairwise(stream.cuts(run.protocol.chunk_size).tolist())
    return _evaluate(run, None, (load_chunk(stream, *span, None) for span in spans))


def _evaluate(run: Run, so_far: Evaluation | None, chunks: Iterable[Chunk]) -> Evaluation | Outcome:
    stream = _stream(run)
    evaluation = so_far or Evaluation(build_learner(run.learner), stream, run.protocol)
    for chunk in chunks:
        evaluation.advance(stream, chunk)
    return evaluation.outcome(stream) if chunk.stop == len(stream) else evaluation


def _stream(run: Run) -> Stream:
    if open_stream(run.stream).info.fingerprint != run.stream_fingerprint:
        forget_streams()
    stream = open_stream(run.stream)
    if stream.info.fingerprint != run.stream_fingerprint:
        raise InputError("the stream's data is not what it was when the sweep was planned")
    return stream
