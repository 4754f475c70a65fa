"""The sweep's task graph, handed to Dask a piece at a time so that memory stays bounded.

load and prepare a chunk ──> each run that shares it ──> the same run, a few chunks on ──> ...
"""

import traceback
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from distributed import Client, Future, as_completed

from skewstream.evaluation.loop import Outcome
from skewstream.sweep import tasks
from skewstream.sweep.components import open_stream
from skewstream.sweep.plan import Run

CHUNKS_PER_TASK = 3
STAGES_AHEAD = 2  # so that the next chunks are prepared while these are learned
RUNS_PER_THREAD = 3


class Failure(NamedTuple):
    error: str
    traceback: str


class Progress(NamedTuple):
    run: Run
    share: float  # of the run that has just been done
    result: Outcome | Failure | None  # None while the run goes on


@dataclass
class _Group:
    """Runs that share their prepared chunks, and so go through the stream together."""

    runs: list[Run]
    stages: deque[list[tuple[int, int]]] = field(default_factory=deque)  # chunks not yet submitted
    stage_count: int = 1
    latest: dict[str, Future[Any] | None] = field(default_factory=dict)  # for each run still going
    unfinished: int = 0  # tasks


class TaskGraph:
    def __init__(self, client: Client, runs: list[Run]) -> None:
        self._client, self._waiting = client, deque(_groups(runs))
        self._tasks: dict[Future[Any], tuple[_Group, Run, bool]] = {}
        self._completed = as_completed(loop=client.loop)
        self._active_runs = 0
        self.prepared_chunks = 0

    def __iter__(self) -> Iterator[Progress]:
        self._start_groups()
        for future in self._completed:
            group, run, is_last = self._tasks.pop(future)
            group.unfinished -= 1
            if run.id in group.latest:
                result = _result(future, is_last)
                if result is not None:
                    del group.latest[run.id]
                    self._active_runs -= 1
                self._feed(group)
                self._start_groups()
                yield Progress(run, 1 / group.stage_count, result)
            else:
                self._feed(group)

    def _start_groups(self) -> None:
        while self._waiting and self._active_runs < RUNS_PER_THREAD * self._threads():
            group = self._waiting.popleft()
            first = group.runs[0]
            group.latest = {run.id: None for run in group.runs}
            self._active_runs += len(group.runs)
            if first.preparation is None:
                self._submit(group, first, True, tasks.run_whole)
                continue
            spans = list(
                pairwise(open_stream(first.stream).cuts(first.protocol.chunk_size).tolist())
            )
            group.stages += (
                spans[at : at + CHUNKS_PER_TASK] for at in range(0, len(spans), CHUNKS_PER_TASK)
            )
            group.stage_count = len(group.stages)
            self.prepared_chunks += len(spans) - 1
            self._feed(group)

    def _feed(self, group: _Group) -> None:
        while (
            group.stages
            and group.latest
            and group.unfinished <= (STAGES_AHEAD - 1) * len(group.latest)
        ):
            spans, first = group.stages.popleft(), group.runs[0]
            chunks = [
                self._client.submit(tasks.prepare, first, *span, pure=False) for span in spans
            ]
            for run in group.runs:
                if run.id in group.latest:
                    self._submit(
                        group, run, not group.stages, tasks.advance, group.latest[run.id], *chunks
                    )

    def _submit(self, group: _Group, run: Run, is_last: bool, task: Any, *arguments: Any) -> None:
        future = self._client.submit(task, run, *arguments, pure=False)
        group.latest[run.id], self._tasks[future] = future, (group, run, is_last)
        group.unfinished += 1
        self._completed.add(future)

    def _threads(self) -> int:
        return max(sum(self._client.nthreads().values()), 1)


def _groups(runs: list[Run]) -> list[_Group]:
    """Groups of one stream are neighbours, so that workers still have it open."""
    by_stream: dict[str, dict[object, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        key = (run.preparation, run.protocol.chunk_size) if run.preparation else run.id
        by_stream[run.stream_fingerprint][key].append(run)
    return [_Group(group) for groups in by_stream.values() for group in groups.values()]


def _result(future: Future[Any], is_last: bool) -> Outcome | Failure | None:
    if future.status == "error":
        fault = future.exception().with_traceback(future.traceback())
        return Failure(
            f"{type(fault).__name__}: {fault}", "".join(traceback.format_exception(fault))
        )
    return future.result() if is_last else None
