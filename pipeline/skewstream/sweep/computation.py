"""Takes runs through a cluster: waits for its workers, checks them, and shows the progress."""

import math
import time
from collections.abc import Generator
from typing import TYPE_CHECKING

from rich.console import Console

from skewstream.errors import InputError, SweepStopped
from skewstream.evaluation.loop import Outcome
from skewstream.store.status import run_name
from skewstream.sweep import tasks
from skewstream.sweep.display import Meter
from skewstream.sweep.plan import Plan, Run
from skewstream.workers.clusters import Cluster
from skewstream.workers.failure import Failure

if TYPE_CHECKING:
    from distributed import Client

POLL_SECONDS = 1.0
CHUNKS_AHEAD = 6  # that a lone run with a preparation keeps busy


def compute(
    plan: Plan, runs: list[Run], cluster: Cluster, console: Console
) -> Generator[tuple[Run, Outcome], None, None]:
    """Each run as it ends, with its `status` in the summary."""
    if not runs:
        return
    workspace = cluster.workspace(plan.modules)
    if not workspace.isolated and any(run.timeout for run in runs):
        raise InputError("run_timeout cannot stop a thread, so it needs cluster.isolated=true")
    useful_threads = sum(CHUNKS_AHEAD if run.preparation else 1 for run in runs)
    with cluster.connect(workspace, useful_threads, tasks.__name__) as client:
        # Imported only now, while the processes start.
        from skewstream.sweep.graph import TaskGraph
        from skewstream.workers.inspection import require_fit_workers

        console.print(f"Dashboard: {client.dashboard_link}")
        census = _Census(client, cluster, console)
        if cluster.is_elsewhere:
            while not census.threads():
                time.sleep(POLL_SECONDS / 4)
            require_fit_workers(client, plan.files)
        graph = TaskGraph(client, workspace, runs, cluster.slice_seconds)
        with Meter(len(runs), console) as meter:
            while graph:
                threads = census.threads()
                for run, share, result in graph.step(
                    max(threads, cluster.most_threads), POLL_SECONDS
                ):
                    meter.shares += share
                    if isinstance(result, Failure):
                        meter.failed += 1
                        name = run_name(plan.rows[run.id])
                        console.print(f"{name} failed: {result.error}", style="red")
                        facts = {"error": result.error, "traceback": result.traceback}
                        yield run, Outcome({"status": "failed"} | facts, {})
                    elif result:
                        yield run, result._replace(summary=result.summary | {"status": "ok"})
                        meter.done += 1  # only now is it stored
                meter.show(threads)


class _Census:
    """Counts the cluster's threads, asking the scheduler only now and then."""

    def __init__(self, client: "Client", cluster: Cluster, console: Console) -> None:
        self._client, self._cluster, self._console = client, cluster, console
        self._threads, self._asked, self._empty_since = 0, -math.inf, math.inf

    def threads(self) -> int:
        now = time.monotonic()
        if self._client.status != "running":
            raise SweepStopped("the connection to the Dask scheduler was lost")
        if self._threads and now < self._asked + POLL_SECONDS:
            return self._threads
        try:
            self._threads, self._asked = sum(self._client.nthreads().values()), now
        except (OSError, AttributeError) as fault:  # a client that reconnects has no scheduler
            raise SweepStopped("the connection to the Dask scheduler was lost") from fault
        if self._threads:
            self._empty_since = math.inf
        elif self._empty_since == math.inf:
            self._empty_since = now
            self._console.print(f"Waiting for a worker: {self._cluster.waiting_hint}")
        elif reason := self._cluster.reason_to_give_up(now - self._empty_since):
            raise SweepStopped(reason)
        return self._threads
