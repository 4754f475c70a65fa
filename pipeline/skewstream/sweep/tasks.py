"""What compute processes do. A task takes and gives pickles, so it can safely run twice."""

import pickle
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from skewlearn.sources import source_digest
from skewstream.disk_cache import cached_bytes
from skewstream.errors import InputError
from skewstream.evaluation.loop import Chunk, Evaluation, Outcome, load_chunk
from skewstream.fingerprints import fingerprint
from skewstream.models.files import model_bytes
from skewstream.models.model import Model
from skewstream.streams.stream import Stream, StreamInfo
from skewstream.sweep.components import build_learner, forget_streams, open_stream
from skewstream.sweep.deadline import Deadline
from skewstream.sweep.plan import Run, library_versions


class Checkpoint(NamedTuple):
    """An unfinished run. The client holds it, so no worker's loss takes it along."""

    evaluation: bytes
    share_done: float
    seconds: float  # that count against the run's time limit


def prepare(run: Run, start: int, stop: int) -> bytes:
    """Load and prepare a chunk, for this run and all with the same stream and preparation."""

    def make() -> bytes:
        stream = _stream(run)
        with Deadline(run.timeout):
            return pickle.dumps(load_chunk(stream, start, stop, run.preparation))

    code = source_digest(getattr(run.preparation, "__module__", __name__)), library_versions()
    key = fingerprint(run.stream_fingerprint, start, stop, repr(run.preparation), code)
    return cached_bytes("chunks", key, make)


def advance(run: Run, so_far: Checkpoint | None, slice_seconds: float, *prepared: bytes) -> bytes:
    """Go through the prepared chunks or, if the run has none, on for a slice of time.

    Gives a `Checkpoint`, or the `Outcome` at the stream's end.
    """
    stream = _stream(run)
    if so_far:
        evaluation: Evaluation = pickle.loads(so_far.evaluation)
    else:
        evaluation = Evaluation(build_learner(run.learner), stream, run.protocol, run.keeps_model)
    chunks = map(pickle.loads, prepared) if prepared else _own_chunks(run, stream, evaluation)
    pause_at, saved = time.monotonic() + slice_seconds, b""
    with Deadline(run.timeout, so_far.seconds if so_far else 0.0) as deadline:
        for chunk in chunks:
            evaluation.advance(stream, chunk)
            if not prepared and time.monotonic() > pause_at and chunk.stop < len(stream):
                pause_at = float("inf")
                with suppress(
                    pickle.PicklingError, TypeError, AttributeError
                ):  # so it goes on here
                    saved = pickle.dumps(evaluation)
                    break
    if evaluation.position < len(stream):
        done = evaluation.position / len(stream)
        return pickle.dumps(Checkpoint(saved or pickle.dumps(evaluation), done, deadline.spent))
    summary, tables, _ = evaluation.outcome(stream)
    model = _saved(run, evaluation, stream.info) if run.keeps_model else b""
    return pickle.dumps(Outcome(summary | {"versions": library_versions()}, tables, model))


def _saved(run: Run, evaluation: Evaluation, info: StreamInfo) -> bytes:
    vocabulary = list(info.classes), list(info.features), sorted(evaluation.vertex_labels)
    facts = {"run_id": run.id, "learner": run.learner.settings}
    return model_bytes(Model(evaluation.learner, *vocabulary, info.text, facts))


def _own_chunks(run: Run, stream: Stream, evaluation: Evaluation) -> Iterable[Chunk]:
    cuts = stream.cuts(run.protocol.chunk_size)
    spans = pairwise(cuts[cuts >= evaluation.position].tolist())
    return (load_chunk(stream, *span, None) for span in spans)


def _stream(run: Run) -> Stream:
    if open_stream(run.stream).info.fingerprint != run.stream_fingerprint:
        forget_streams()
    stream = open_stream(run.stream)
    if stream.info.fingerprint != run.stream_fingerprint:
        raise InputError("the stream's data is not what it was when the sweep was planned")
    return stream
