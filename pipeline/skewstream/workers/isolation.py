"""The one Dask task: it has a compute process do the work, and watches over it.

Dask cannot stop a task that has begun, and it blames a worker's death on every task there. A
process of its own can be stopped, and its death has one suspect.
"""

from concurrent.futures import wait

from dask.utils import format_bytes
from distributed import Reschedule, Status, Worker, get_worker
from distributed.system import MEMORY_LIMIT

from skewstream.workers.failure import Failure
from skewstream.workers.processes import ComputeProcess, borrowed_process, living_processes
from skewstream.workers.serving import perform
from skewstream.workers.workspace import Workspace

ATTEMPTS = 3  # a process may also be killed for no fault of its task
WATCH_SECONDS = 0.2
MEMORY_SHARE = 0.85  # of a worker's memory; the rest is for Dask and the system


class Isolated:
    """A class, because Dask looks through the arguments of a function for other tasks."""

    def __init__(self, name: str, workspace: Workspace, task: bytes) -> None:
        self.__name__, self._workspace, self._task = name, workspace, task

    def __call__(self, *inputs: bytes | Failure) -> bytes | Failure:
        request = [self._task]
        for given in inputs:
            if isinstance(given, Failure):
                return given
            request.append(given)
        if not self._workspace.isolated:
            return perform(*request)
        for _ in range(ATTEMPTS):
            with borrowed_process(self._workspace) as process:
                result, is_final = _watch(process, request, get_worker())
            if is_final:
                break
        return result


def _watch(
    process: ComputeProcess, request: list[bytes], worker: Worker
) -> tuple[bytes | Failure, bool]:
    answer, key = process.begin(*request), worker.get_current_task()
    while not wait([answer], WATCH_SECONDS).done:
        if _is_abandoned(worker, key):
            raise Reschedule
        if limit := _exceeded_limit(process, worker):
            process.stop()
            return Failure(f"Out of memory: the run went past {format_bytes(limit)}"), True
    if answer.exception() is None:
        return answer.result(), True
    failure, timed_out = process.cause_of_death()
    if _is_abandoned(worker, key):
        raise Reschedule
    return failure, timed_out


def _is_abandoned(worker: Worker, key: object) -> bool:
    """The sweep has stopped, or the worker is retiring."""
    task = worker.state.tasks.get(key)  # type: ignore[call-overload]
    leaving = worker.status in (Status.closing, Status.closed)
    return leaving or task is None or task.state == "cancelled"


def _exceeded_limit(process: ComputeProcess, worker: Worker) -> int | None:
    """When a worker's processes have too much together, the largest one goes."""
    own_limit, memory = process.workspace.memory_limit, process.memory
    if own_limit and memory > own_limit:
        return own_limit
    shared = int(MEMORY_SHARE * (worker.memory_manager.memory_limit or MEMORY_LIMIT))
    neighbours = living_processes()
    if memory * len(neighbours) <= shared:  # then either all fit, or another is larger
        return None
    others = [other.memory for other in neighbours if other is not process]
    return shared if memory + sum(others) > shared and memory >= max(others, default=0) else None
