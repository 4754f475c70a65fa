"""The clusters that a sweep can run on. Dask is imported late: a repeated sweep needs none."""

import logging
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TYPE_CHECKING

import dask.config
from dask.system import CPU_COUNT
from dask.utils import parse_bytes

from skewlearn.settings import require_count, require_flag, require_number
from skewstream.build import this_build
from skewstream.errors import InputError
from skewstream.workers.processes import start_processes, stop_processes
from skewstream.workers.workspace import Workspace, packed_modules

if TYPE_CHECKING:
    from distributed import Client

LOOPBACK = "127.0.0.1"
ANY_LOOPBACK_PORT = f"{LOOPBACK}:0"
DASK_SETTINGS = {
    "distributed.admin.large-graph-warning-threshold": "100GB",  # a task carries its model
    "distributed.admin.tick.interval": "1s",
    "distributed.worker.profile.enabled": False,  # it would only see threads that wait
}


class Cluster(ABC):
    is_elsewhere = True  # so its workers are checked, and are sent the user's modules
    most_threads = 1  # that it may grow to
    slice_seconds = 60.0  # of a run, between checkpoints; a lost worker costs no more than this
    waiting_hint = ""

    def reason_to_give_up(self, waited: float) -> str | None:
        """Asked while there has been no worker for so many seconds."""
        return None

    def workspace(self, modules: Collection[str]) -> Workspace:
        return Workspace(this_build(), modules=packed_modules(modules))

    @contextmanager
    def connect(
        self, workspace: Workspace, useful_threads: int, preloaded: str
    ) -> Iterator["Client"]:
        """`preloaded` names a module that every task needs."""
        import distributed  # noqa: F401 (it adds the defaults that these settings replace)

        with dask.config.set(DASK_SETTINGS), self._client(useful_threads) as client:
            try:
                yield client
            finally:
                with suppress(Exception):  # then the processes end by themselves
                    if self.is_elsewhere and client.status == "running":
                        client.run(stop_processes, workspace.sweep, callback_timeout=10)

    @abstractmethod
    def _client(self, useful_threads: int) -> AbstractContextManager["Client"]: ...


class Local(Cluster):
    """Processes on this machine.

    Parameters
    ----------
    workers : how many; by default one for each core.
    memory : the most for each, such as 4GB. Together they always stay within the machine's.
    isolated : if false, runs use threads of the command itself, where a debugger can reach them.
    """

    is_elsewhere = False

    def __init__(
        self, workers: int | None = None, memory: str | None = None, isolated: bool = True
    ) -> None:
        if workers is not None:
            require_count("workers", workers, high=1024)
        require_flag("isolated", isolated)
        self._workers, self._isolated = workers, isolated
        self._memory = None if memory is None else memory_size(memory)

    def workspace(self, modules: Collection[str]) -> Workspace:
        return Workspace(this_build(), tuple(sys.path), (), self._memory, self._isolated)

    @contextmanager
    def connect(
        self, workspace: Workspace, useful_threads: int, preloaded: str
    ) -> Iterator["Client"]:
        threads = min(self._workers or CPU_COUNT, useful_threads)
        try:
            start_processes(workspace, threads * self._isolated, preloaded)  # while Dask loads
            with super().connect(workspace, threads, preloaded) as client:
                yield client
        finally:
            stop_processes(workspace.sweep)

    @contextmanager
    def _client(self, useful_threads: int) -> Iterator["Client"]:
        from distributed import Client, LocalCluster

        # Each of the three addresses is needed to keep every listener on loopback.
        with (
            LocalCluster(
                processes=False,  # each thread has a compute process
                n_workers=1,
                threads_per_worker=useful_threads,
                memory_limit=0,
                host=LOOPBACK,
                protocol="tcp://",
                dashboard_address=ANY_LOOPBACK_PORT,
                silence_logs=logging.CRITICAL,  # failures are shown and stored by the sweep
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield client


class Remote(Cluster):
    """A running `dask scheduler`, with TLS if Dask's own config sets it up.

    Parameters
    ----------
    address : such as tcp://node1:8786, or tls://node1:8786.
    patience : seconds to wait whenever the scheduler has no worker.
    """

    waiting_hint = "start one with `dask worker ADDRESS`"

    def __init__(self, address: str, patience: float = 60) -> None:
        require_number("patience", patience, low=1)
        self._address, self._patience = str(address), patience

    def reason_to_give_up(self, waited: float) -> str | None:
        too_long = waited > self._patience
        return f"the cluster has had no worker for {self._patience} s" if too_long else None

    @contextmanager
    def _client(self, useful_threads: int) -> Iterator["Client"]:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr

        with silence_logging_cmgr(logging.CRITICAL):
            try:
                client = Client(
                    self._address, set_as_default=False, timeout=min(self._patience, 10)
                )
            except (OSError, TypeError, ValueError, RuntimeError) as fault:
                cause = fault.__cause__ or fault
                raise InputError(
                    f"cannot reach a Dask scheduler at {self._address} ({cause}); check "
                    "cluster.address and, for tls://, Dask's TLS settings"
                ) from fault
            try:
                yield client
            finally:
                with suppress(TimeoutError):
                    client.close(timeout=3)


def memory_size(given: object) -> int:
    size = int(parse_bytes(str(given)))
    if size < 10**8:
        raise ValueError(f"memory must be a size with its unit, such as 4GB, but is {given!r}")
    return size
