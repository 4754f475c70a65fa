"""SKEWSTREAM_TEST_KILLS sets at how many random moments each kind of process is killed."""

import errno
import os
import random
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import psutil
import pytest

from real_processes import assert_same_results, compute_processes, is_gone, wait_for
from skewstream import load_runs, load_windows
from skewstream.store import atomic

KILLS = int(os.environ.get("SKEWSTREAM_TEST_KILLS", "1"))
GRID = (
    *("stream.length=500", "chunk_size=100", "window_size=100", f"seed=range({10 * KILLS + 6})"),
    *("learner=unruly", "learner.mines=true,false", "learner.pause=0.04"),
)
ALWAYS_MERGE = """
from skewstream.store import results
results.MERGE_SECONDS, results.MERGE_TIME_SHARE = 0, 1
"""


def finished_runs(before):
    """Checks that the tables open, and that no run of `before` is lost, redone or doubled."""
    for file in Path("out").glob("*.parquet"):
        assert len(pd.read_parquet(file)) == len(duckdb.read_parquet(str(file)))
    runs = load_runs("out")
    assert runs["run_id"].is_unique
    assert (runs["status"] == "ok").all()
    assert load_windows("out").groupby("run_id").size().to_dict() == dict.fromkeys(
        runs["run_id"], 5
    )
    now = dict(zip(runs["run_id"], runs["finished"], strict=True))
    assert before.items() <= now.items()
    return now


def wait_for_a_random_moment(command, rng):
    """Soon after a new run is stored, so that the sweep is under way."""
    start = time.time()

    def has_stored():
        assert command.poll() is None, command.communicate()[0]
        with suppress(FileNotFoundError):
            return Path("out/runs.parquet").stat().st_mtime > start

    wait_for(has_stored)
    time.sleep(rng.uniform(0, 0.6))


@pytest.fixture
def ends_undisturbed(sweep):
    yield
    assert sweep(*GRID)[0] == sweep(*GRID, "out=undisturbed", "cluster.workers=8")[0] == 0
    assert_same_results("out", "undisturbed")


@pytest.mark.usefixtures("ends_undisturbed")
@pytest.mark.parametrize("victim", ["client", "scheduler"])
def test_killing_the_client_or_the_scheduler_loses_nothing(processes, victim):
    rng, finished = random.Random(0), {}
    for _ in range(KILLS):
        if victim == "client":
            parent = doomed = command = processes.sweep(*GRID, prelude=ALWAYS_MERGE)
        else:
            doomed, address = processes.scheduler()
            parent = processes.worker(address, "--nthreads", 2)
            remote = ("cluster=remote", f"cluster.address={address}")
            command = processes.sweep(*GRID, *remote, prelude=ALWAYS_MERGE)
        wait_for_a_random_moment(command, rng)
        computing = compute_processes(parent)
        doomed.kill()
        output, _ = command.communicate(timeout=60)
        if victim == "scheduler":
            assert (command.returncode, "Traceback" in output) == (1, False), output
            assert "connection to the Dask scheduler was lost" in output
        wait_for(lambda left=computing: all(map(is_gone, left)))
        finished = finished_runs(finished)


@pytest.mark.usefixtures("ends_undisturbed")
def test_killing_workers_fails_no_run(processes):
    rng, (_, address) = random.Random(0), processes.scheduler()
    worker = processes.worker(address, "--nthreads", 2)
    remote = ("cluster=remote", f"cluster.address={address}")
    command = processes.sweep(*GRID, *remote, prelude=ALWAYS_MERGE)
    for _ in range(KILLS):
        wait_for_a_random_moment(command, rng)
        with suppress(psutil.NoSuchProcess):
            rng.choice(wait_for(partial(compute_processes, worker))).kill()
        time.sleep(rng.uniform(0, 0.3))
        assert command.poll() is None
        worker.kill()
        worker = processes.worker(address, "--nthreads", 2)
    output, _ = command.communicate(timeout=300)
    assert command.returncode == 0, output
    finished_runs({})


@pytest.mark.usefixtures("ends_undisturbed")
def test_a_full_disk_stops_the_sweep_and_loses_nothing(sweep, monkeypatch):
    finished = {}
    sweep(*GRID, "seed=0")
    for writes in (3, 4, 7, 9):  # among the journal's entries, and between the tables
        room = iter(range(writes))

        def sync(descriptor, room=room):
            if next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(atomic, "fsync", sync)
            status, output = sweep(*GRID, "seed=range(6)")
        assert (status, "cannot write to out: No space left on device" in output) == (1, True)
        finished = finished_runs(finished)
        if len(finished) == 12:
            break


@pytest.mark.usefixtures("ends_undisturbed")
def test_two_sweeps_can_write_to_one_folder_at_once(processes):
    halves = ("seed=range(0,10)", "seed=range(6,16)")
    commands = [
        processes.sweep(*GRID, "cluster=threads", half, prelude=ALWAYS_MERGE) for half in halves
    ]
    assert [command.wait(120) for command in commands] == [0, 0]
    assert len(finished_runs({})) == 32
