import signal
from pathlib import Path

import psutil
import pytest

from real_processes import assert_same_results, compute_processes, is_gone, wait_for
from skewlearn.graphs.mining import Mining
from skewstream import load_runs, run_sweep
from skewstream.workers.clusters import Cluster

SMALL = ("stream.length=800", "chunk_size=100", "window_size=100")


def test_each_kind_of_failure_is_named_and_takes_no_other_run_along(sweep):
    faults = "learner.fault=hang,exit,kill,segfault,memory,chatter,null"
    real = ("cluster=local", "cluster.workers=2", "cluster.memory=900MB", "run_timeout=6")
    status, output = sweep(*SMALL, "learner=unruly,geboost", "learner.mines=true", faults, *real)
    runs = load_runs("out").fillna({"learner.fault": "none", "error": ""})
    errors = dict(zip(runs["learner.fault"], runs["error"], strict=True))
    assert (status, "3/8 runs done, 5 failed" in output) == (1, True)
    assert errors == {
        "hang": "Timeout: the run took longer than run_timeout",
        "exit": "Crash: the worker's process exited with status 7",
        "kill": "Crash: the worker's process was killed by SIGKILL, perhaps for lack of memory",
        "segfault": "Crash: the worker's process was killed by SIGSEGV",
        "memory": "Out of memory: the run went past 858.31 MiB",
        "chatter": "",
        "none": "",
    }
    located = runs["learner.fault"].isin(["hang", "segfault"])
    assert runs["traceback"][located].str.contains("doubles.py.* in _learn").all()
    assert not compute_processes(psutil.Process())

    status, output = sweep("out", command="status")
    assert (status, output.splitlines()[0]) == (1, "3 done, 5 failed, 0 missing")
    assert "SIGSEGV\n  unruly(fault=segfault, mines=true) on motifs(length=800) [" in output


def test_the_time_limit_adds_up_over_a_runs_tasks(sweep):
    slow = ("learner=unruly", "learner.mines=true", "learner.pause=0.5", "run_timeout=2.5")
    assert "Timeout" in sweep(*SMALL, *slow, "cluster=local", "cluster.workers=1")[1]


def test_fail_fast_leaves_the_rest_missing(sweep):
    grid = (*SMALL, "learner=spy", "learner.fail_after=0", "seed=range(30)")
    assert sweep(*grid, "fail_fast=true")[0] == 1
    assert sweep("out", command="status")[1].startswith("0 done, 1 failed, 29 missing")


def test_ctrl_c_keeps_finished_runs_and_leaves_no_process(processes, sweep, tmp_path):
    grid = (*SMALL, "learner=unruly", "learner.fault=null,hang", "learner.trace=trace")
    command = processes.sweep(*grid, "cluster.workers=2")
    wait_for(lambda: list(tmp_path.glob("out/.journal/*.json")))
    children = command.children(recursive=True)
    command.send_signal(signal.SIGINT)
    output, _ = command.communicate(timeout=60)
    assert (command.returncode, "Traceback" in output) == (130, False)
    assert len(children) == 2
    assert all(map(is_gone, children))
    assert sweep("out", command="status")[1].startswith("1 done, 0 failed, 1 missing")
    threads = {line.split()[2] for line in Path("trace").read_text().splitlines()}
    assert threads == {"1"}


def test_a_dry_run_lists_the_runs_and_writes_nothing(sweep):
    status, output = sweep(*SMALL, "learner=spy", "--dry-run")
    assert (status, Path("out").exists()) == (0, False)
    sweep(*SMALL, "learner=spy")
    _, output = sweep(*SMALL, "learner=spy", "seed=0,1", "--dry-run")
    assert output.splitlines()[:2] == [
        "stored  spy on motifs(length=800) [chunk_size=100, seed=0]",
        "compute spy on motifs(length=800) [chunk_size=100, seed=1]",
    ]
    assert sweep("out", command="status") == (0, "1 done, 0 failed, 0 missing\n")


def test_a_run_that_is_cut_into_slices_gives_the_same_result(sweep, monkeypatch):
    grid = ("stream=sea", "stream.length=100_000", "learner=oob,awe", "noise=0.1", "label_delay=7")
    sweep(*grid, "chunk_size=20_000")
    monkeypatch.setattr(Cluster, "slice_seconds", 0)
    sweep(*grid, "chunk_size=20_000", "out=sliced")
    assert_same_results("out", "sliced")


@pytest.mark.parametrize(("gigabytes", "mined_again"), [("1", False), ("1e-9", True)])
def test_a_later_sweep_finds_mined_chunks_in_a_bounded_cache(
    sweep, monkeypatch, gigabytes, mined_again
):
    monkeypatch.setenv("SKEWSTREAM_CACHE_GB", gigabytes)
    sweep(*SMALL, "learner=geboost")
    mined, mine = [], Mining.patterns
    monkeypatch.setattr(Mining, "patterns", lambda *a: mined.append(a) or mine(*a))
    runs = run_sweep(*SMALL, "learner=geboost", "cluster.isolated=false", "out=later", quiet=True)
    assert (len(runs), bool(mined)) == (1, mined_again)
    assert_same_results("out", "later")
