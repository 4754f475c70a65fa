"""The clusters that a sweep can run on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster

from skewlearn.settings import require_count

# Dask has glibc return freed memory at once, and faulting it back in took a tenth of a sweep.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": 2**27, "MALLOC_MMAP_THRESHOLD_": 2**25}


class Local:
    """Worker processes on this machine, one for each core unless `workers` says otherwise."""

    def __init__(self, workers: int | None = None) -> None:
        if workers is not None:
            require_count("workers", workers, high=1024)
        self.workers = workers

    @contextmanager
    def connect(self, useful_workers: int) -> Iterator[Client]:
        environment = dask.config.get("distributed.nanny.pre-spawn-environ") | KEEP_FREED_MEMORY
        # Each of the three addresses is needed to keep every listener on loopback.
        with (
            dask.config.set({"distributed.nanny.pre-spawn-environ": environment}),
            LocalCluster(
                n_workers=self.workers or min(CPU_COUNT, useful_workers),
                threads_per_worker=1,
                host="127.0.0.1",
                protocol="tcp://",
                dashboard_address="127.0.0.1:0",
                silence_logs=logging.CRITICAL,  # failures are shown and stored by the sweep
            ) as cluster,
            Client(cluster, set_as_default=False) as client,
        ):
            yield client
