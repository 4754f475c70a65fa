"""Commands and Dask clusters as real processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from skewstream import load_runs, load_windows

CONF = Path(__file__).parent / "conf"
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
# Root ignores permissions, so this stands in for a file system that a worker lacks.
BAR = """
import os, sys
def refuse(event, arguments):
    touches = event in ("open", "os.mkdir", "os.scandir", "os.listdir")
    if touches and str(arguments[0]).startswith(tuple(os.environ["BARRED"].split(":"))):
        raise PermissionError(13, "Permission denied")
sys.addaudithook(refuse)
"""


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def compute_processes(parent):
    found = []
    for child in parent.children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * ("skewstream.workers.serving" in child.cmdline())
    return found


def listening_addresses(*parents):
    addresses = set()
    with suppress(psutil.Error):
        for member in [p for parent in parents for p in (parent, *parent.children(True))]:
            addresses |= {c.laddr.ip for c in member.net_connections() if c.status == "LISTEN"}
    return addresses


def assert_same_results(one, other):
    for load in (load_runs, load_windows):
        varying = ["learner_seconds", "finished", "command"]
        frames = [load(out).drop(columns=varying, errors="ignore") for out in (one, other)]
        pd.testing.assert_frame_equal(*frames, check_exact=True)


class Processes:
    def __init__(self, folder):
        self.folder, self.started = folder, []

    def start(self, *line, **options):
        options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.STDOUT} | options
        self.started.append(psutil.Popen(list(map(str, line)), text=True, **options))
        return self.started[-1]

    def sweep(self, *overrides, prelude=""):
        program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
{prelude}
from skewstream.cli import main
sys.exit(main())
"""
        line = ["run", "-cd", CONF, "out=out", "report=false", *overrides]
        return self.start(
            sys.executable, "-uc", program, *line, stdout=subprocess.PIPE, cwd=self.folder
        )

    def scheduler(self, *options):
        file = self.folder / f"scheduler{len(self.started)}.json"
        line = [*LOOPBACK, "--port", 0, "--scheduler-file", file, *options]
        process = self.start(sys.executable, "-m", "distributed.cli.dask_scheduler", *line)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        return process, json.loads(file.read_text())["address"]

    def worker(self, address, *options, barred=("out",)):
        """It has a folder and an import path of its own, without the tests' modules."""
        home = self.folder / "worker"
        home.mkdir(exist_ok=True)
        (home / "sitecustomize.py").write_text(BAR)
        paths = ":".join(str(self.folder / name) for name in barred)
        return self.start(
            *(sys.executable, "-m", "distributed.cli.dask_worker", address, *LOOPBACK),
            *("--nthreads", 1, "--no-nanny", *options),
            cwd=home,
            env=os.environ | {"PYTHONPATH": str(home), "BARRED": paths},
        )

    def stop_all(self):
        for process in self.started:
            with suppress(psutil.Error):
                for member in [*process.children(recursive=True), process]:
                    member.kill()
            process.wait()
