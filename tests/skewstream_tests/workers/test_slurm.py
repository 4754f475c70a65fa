"""A real SLURM of one node, started for the test on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from real_processes import assert_same_results, listening_addresses, wait_for

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={folder}/munge
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
KillWait=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES
"""


def output_of(*line):
    return subprocess.run(line, capture_output=True, text=True).stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def slurm(processes, monkeypatch):
    if os.geteuid() or not all(map(shutil.which, ["munged", "slurmctld", "slurmd", "sbatch"])):
        pytest.skip("needs root, and Debian's slurmctld, slurmd and slurm-client")
    host = socket.gethostname().partition(".")[0]
    with tempfile.TemporaryDirectory() as name:  # a socket's path must be short
        folder, config = Path(name), Path(name, "slurm.conf")
        config.write_text(CONFIG.format(host=host, folder=folder, ports=[free_port(), free_port()]))
        (folder / "key").write_bytes(os.urandom(128))
        monkeypatch.setenv("SLURM_CONF", str(config))
        files = [f"--{part}-file={folder / part}" for part in ("key", "pid", "seed")]
        processes.start("munged", "--foreground", "--force", f"--socket={folder}/munge", *files)
        wait_for((folder / "munge").exists)
        daemons = [processes.start(daemon, "-D") for daemon in ("slurmctld", "slurmd")]
        wait_for(lambda: "idle" in output_of("sinfo"))
        yield daemons
        subprocess.run(["scancel", "--me"])
        processes.stop_all()


def test_a_run_outlives_its_jobs_time_limit(slurm, processes, sweep, monkeypatch):
    monkeypatch.setattr("skewstream.workers.slurm.QUEUE_SECONDS", 3)
    status, output = sweep(
        "cluster=slurm", "learner=unruly", "cluster.prologue=['ls absent','exit']"
    )
    assert (status, "ended without a worker" in output, "absent" in output) == (1, True, True)
    status, output = sweep("cluster=slurm", "learner=unruly", "cluster.queue=nowhere")
    assert (status, "SLURM refuses the job" in output, "partition" in output) == (2, True, True)

    grid = ("stream=sea", "stream.length=26000", "learner=unruly", "learner.trace=trace", "out=run")
    grid += ("learner.pause=1",)
    command = processes.sweep(*grid, "cluster=slurm", "cluster.walltime=00:00:30")
    wait_for(Path("trace").exists)
    assert listening_addresses(command, *slurm) == {"127.0.0.1"}
    output, _ = command.communicate(timeout=240)
    assert command.returncode == 0, output
    steps = [line.split()[:2] for line in Path("trace").read_text().splitlines()]
    assert len({worker for worker, _ in steps}) > 1
    assert [examples for _, examples in steps].count("0") == 1  # it went on from a checkpoint
    wait_for(lambda: not output_of("squeue", "--noheader"))
    wait_for(lambda: not any(psutil.pid_exists(int(worker)) for worker, _ in steps), seconds=20)
    monkeypatch.setattr("doubles.sleep", lambda _: None)
    sweep(*grid, "out=local")
    assert_same_results("run", "local")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [("cluster.walltime=90", "walltime must be"), ("cluster.prologue=ls", "must be a list")],
)
def test_a_mistake_in_the_job_is_named(sweep, mistake, message):
    status, output = sweep("cluster=slurm", mistake)
    assert (status, message in output) == (2, True)
