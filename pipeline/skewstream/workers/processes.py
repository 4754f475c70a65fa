"""The compute processes of one worker: starting them, and learning why one has ended."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from skewstream.workers.failure import Failure
from skewstream.workers.workspace import Workspace

THREAD_POOLS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
ENVIRONMENT = {
    **{f"{library}_NUM_THREADS": "1" for library in THREAD_POOLS},
    "VECLIB_MAXIMUM_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",  # what n_jobs=-1 stands for
    "PYTHONHASHSEED": "0",  # a learner that loops over a set of names gives one result
    # Otherwise glibc returns freed memory at once, and faulting it in takes a tenth of a sweep.
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
}
TIMED_OUT, CRASHED = "Timeout (", "Fatal Python error"  # how faulthandler begins

_lock = threading.Lock()
_idle: list["ComputeProcess"] = []
_living: set["ComputeProcess"] = set()


class ComputeProcess:
    def __init__(self, workspace: Workspace, *preloaded: str) -> None:
        self.workspace = workspace
        self._process = psutil.Popen(
            [sys.executable, "-P", "-m", "skewstream.workers.serving", *preloaded],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | ENVIRONMENT,
        )
        self._last_words: deque[str] = deque(maxlen=200)
        self._relaying = _in_background(self._relay_output)
        self._introduced = _in_background(self._send, workspace)
        _living.add(self)

    def begin(self, *request: bytes) -> Future[Any]:
        """The future raises if the process ends first."""
        return _in_background(self._exchange, request)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def memory(self) -> int:
        with suppress(psutil.Error):
            return int(self._process.memory_info().rss)
        return 0

    def stop(self) -> None:
        _living.discard(self)
        with suppress(psutil.Error):
            for member in [*self._process.children(recursive=True), self._process]:
                with suppress(psutil.Error):
                    member.kill()
        self._process.wait()

    def cause_of_death(self) -> tuple[Failure, bool]:
        """And whether it was the time limit."""
        with suppress(TimeoutError, psutil.TimeoutExpired):
            self._process.wait(5)
            self._relaying.result(1)
        self.stop()
        words, status = "".join(self._last_words), self._process.returncode
        if words.startswith(TIMED_OUT):
            return Failure("Timeout: the run took longer than run_timeout", words), True
        cause = f"exited with status {status}"
        if status < 0:
            cause = f"was killed by {signal.Signals(-status).name}"
            cause += ", perhaps for lack of memory" * cause.endswith("KILL")
        return Failure(f"Crash: the worker's process {cause}", words), False

    def _send(self, message: object) -> None:
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _exchange(self, request: tuple[bytes, ...]) -> Any:
        self._introduced.result()
        self._send(request)
        return pickle.load(self._process.stdout)

    def _relay_output(self) -> None:
        dying = False
        for raw in self._process.stderr:
            line = raw.decode(errors="replace")
            if starts := [line.index(mark) for mark in (TIMED_OUT, CRASHED) if mark in line]:
                dying, line = True, line[starts[0] :]
                self._last_words.clear()
            self._last_words.append(line)
            if not dying:
                sys.stderr.write(line)


def _in_background(work: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """An executor's threads would keep a worker from exiting while a process of its is idle."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(work(*arguments))
        except Exception as fault:
            future.set_exception(fault)

    threading.Thread(target=run, daemon=True).start()
    return future


@contextmanager
def borrowed_process(workspace: Workspace) -> Iterator[ComputeProcess]:
    with _lock:
        for ended in [process for process in _idle if not process.is_alive]:
            _idle.remove(ended)
            ended.stop()
        found = next((process for process in _idle if process.workspace == workspace), None)
        if found:
            _idle.remove(found)
    process = found or ComputeProcess(workspace)
    try:
        yield process
    except BaseException:
        process.stop()
        raise
    if process.is_alive:
        _idle.insert(0, process)  # the latest has the stream open


def start_processes(workspace: Workspace, count: int, *preloaded: str) -> None:
    _idle.extend(ComputeProcess(workspace, *preloaded) for _ in range(count))


def stop_processes(sweep: str) -> None:
    for process in living_processes():
        if process.workspace.sweep == sweep:
            process.stop()


def living_processes() -> list[ComputeProcess]:
    return list(_living)
