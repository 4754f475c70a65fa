"""The sweep's task graph, handed to Dask a piece at a time so that memory stays bounded.

load and prepare a chunk ──> each run that shares it ──> the same run, a few chunks on ──> ...
"""

import pickle
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent import futures
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from distributed import Client, Future, KilledWorker

from skewstream.errors import SweepStopped
from skewstream.evaluation.loop import Outcome
from skewstream.sweep import tasks
from skewstream.sweep.components import open_stream
from skewstream.sweep.plan import Run
from skewstream.workers.failure import Failure
from skewstream.workers.isolation import Isolated
from skewstream.workers.workspace import Workspace

CHUNKS_PER_STAGE = 3
RUNS_PER_THREAD = 3
WIDEST_GROUP = 64  # later runs of a wider one find its chunks in the disk cache
MOST_LOST_WORKERS = 5  # times that Dask may give up on one task

Span = tuple[int, int]


class Progress(NamedTuple):
    run: Run
    share: float  # of the run that has just been done
    result: Outcome | Failure | None  # None while the run goes on


@dataclass(eq=False)
class _Chain:
    """A run under way."""

    run: Run
    group: "_Group"
    stage: int = 0
    checkpoint: tasks.Checkpoint | None = None
    lost_workers: int = 0
    is_waiting: bool = True  # for slower runs of its group


@dataclass
class _Group:
    """Runs that share their prepared chunks, and so go through the stream together."""

    stages: list[list[Span]]  # none if there is nothing to prepare
    chains: list[_Chain] = field(default_factory=list)
    prepared: dict[Span, Future[Any]] = field(default_factory=dict)


class TaskGraph:
    def __init__(
        self, client: Client, workspace: Workspace, runs: list[Run], slice_seconds: float
    ) -> None:
        self._client, self._workspace, self._slice_seconds = client, workspace, slice_seconds
        self._executor = client.get_executor(pure=False)
        self._unstarted = deque(_sharing_runs(runs))
        self._running: dict[futures.Future[Any], _Chain] = {}
        self._open_chains = 0
        self._threads = 1

    def __bool__(self) -> bool:
        return bool(self._unstarted or self._open_chains)

    def step(self, threads: int, timeout: float) -> Iterator[Progress]:
        """Keep this many threads supplied, and give what ends within the timeout."""
        self._threads = threads
        self._start_groups()
        for future in futures.wait(self._running, timeout, futures.FIRST_COMPLETED).done:
            chain = self._running.pop(future)
            before = chain.checkpoint.share_done if chain.checkpoint else 0.0
            result = _result(future, chain)
            if isinstance(result, tasks.Checkpoint):
                chain.checkpoint, chain.stage = result, chain.stage + 1
                yield Progress(chain.run, result.share_done - before, None)
            elif result is not None:
                chain.group.chains.remove(chain)
                self._open_chains -= 1
                yield Progress(chain.run, 1 - before, result)
            chain.is_waiting = True
            self._feed(chain.group)

    def _start_groups(self) -> None:
        while self._unstarted and self._open_chains < RUNS_PER_THREAD * self._threads:
            runs = self._unstarted.popleft()
            group = _Group(_stages(runs[0]))
            group.chains += (_Chain(run, group) for run in runs)
            self._open_chains += len(runs)
            self._feed(group)

    def _feed(self, group: _Group) -> None:
        """Prepare chunks a little ahead of the slowest run, and release those behind it."""
        slowest = min((chain.stage for chain in group.chains), default=len(group.stages))
        ahead = 2 + self._threads // max(self._open_chains * CHUNKS_PER_STAGE, 1)
        wanted = [span for stage in group.stages[slowest : slowest + ahead] for span in stage]
        kept = {span: task for span, task in group.prepared.items() if task.status != "error"}
        group.prepared = {
            span: kept.get(span)
            or self._client.submit(
                self._task(tasks.prepare, group.chains[0].run, *span), pure=False
            )
            for span in wanted
        }
        for chain in group.chains:
            if chain.is_waiting and chain.stage < slowest + ahead:
                spans = group.stages[chain.stage] if group.stages else []
                task = self._task(tasks.advance, chain.run, chain.checkpoint, self._slice_seconds)
                future = self._executor.submit(task, *(group.prepared[span] for span in spans))
                self._running[future], chain.is_waiting = chain, False

    def _task(self, function: Callable[..., bytes], *arguments: Any) -> Isolated:
        pickled = pickle.dumps(partial(function, *arguments))
        return Isolated(function.__name__, self._workspace, pickled)


def _sharing_runs(runs: list[Run]) -> Iterator[list[Run]]:
    """Groups of one stream are neighbours, so that workers still have it open."""
    by_stream: dict[str, dict[object, list[Run]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        key = (run.preparation, run.protocol.chunk_size, run.timeout) if run.preparation else run.id
        by_stream[run.stream_fingerprint][key].append(run)
    for groups in by_stream.values():
        for group in groups.values():
            yield from (group[at : at + WIDEST_GROUP] for at in range(0, len(group), WIDEST_GROUP))


def _stages(run: Run) -> list[list[Span]]:
    if run.preparation is None:
        return []
    spans = list(pairwise(open_stream(run.stream).cuts(run.protocol.chunk_size).tolist()))
    return [spans[at : at + CHUNKS_PER_STAGE] for at in range(0, len(spans), CHUNKS_PER_STAGE)]


def _result(
    future: futures.Future[Any], chain: _Chain
) -> tasks.Checkpoint | Outcome | Failure | None:
    """None if the task is to be tried again."""
    if future.cancelled():
        raise SweepStopped("the connection to the Dask scheduler was lost")
    if isinstance(fault := future.exception(), KilledWorker):
        chain.lost_workers += 1
        lost = Failure("Crash: each worker that took the run was lost", str(fault))
        return lost if chain.lost_workers >= MOST_LOST_WORKERS else None
    if fault:
        raise SweepStopped(f"a worker cannot take tasks: {fault!r}") from fault
    chain.lost_workers, result = 0, future.result()
    if isinstance(result, Failure) and result.ends_sweep:
        raise SweepStopped(result.error)
    return result if isinstance(result, Failure) else pickle.loads(result)
