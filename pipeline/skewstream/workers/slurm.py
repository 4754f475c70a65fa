"""Workers as SLURM jobs, through dask-jobqueue."""

import logging
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skewlearn.folders import cache_folder
from skewlearn.settings import require, require_count
from skewstream.errors import InputError
from skewstream.workers.clusters import ANY_LOOPBACK_PORT, LOOPBACK, Cluster, memory_size

if TYPE_CHECKING:
    from distributed import Client

WALLTIME = re.compile(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)")
QUEUE_SECONDS = 45  # between looks at the queue, and more than Dask takes to replace a job
MOST_MARGIN = 300  # seconds between a worker's retirement and its time limit


class Slurm(Cluster):
    """As many jobs as the waiting runs can use. Each retires before its time limit.

    Parameters
    ----------
    jobs : the most at once.
    cores, memory, walltime : of each job. The time is written HH:MM:SS or D-HH:MM:SS.
    queue, account : SLURM's partition and account.
    interface : the network, such as ib0, on which nodes reach this machine. Traffic there is
        encrypted, and needs a certificate that is made for the sweep. Without it, loopback.
    directives : more options for sbatch, such as [--qos=long].
    prologue : shell lines to run before each worker, such as ["module load python"].
    """

    def __init__(
        self,
        jobs: int = 10,
        cores: int = 1,
        memory: str = "2GB",
        walltime: str = "01:00:00",
        queue: str | None = None,
        account: str | None = None,
        interface: str | None = None,
        directives: Sequence[str] = (),
        prologue: Sequence[str] = (),
    ) -> None:
        require_count("jobs", jobs, high=10_000)
        require_count("cores", cores, high=1024)
        memory_size(memory)
        for name, lines in {"directives": directives, "prologue": prologue}.items():
            require(name, lines, isinstance(lines, list | tuple), "a list")
        seconds = _seconds(walltime)
        margin = min(seconds / 3, MOST_MARGIN)
        self._jobs, self._interface, self._logs = jobs, interface, cache_folder() / "slurm"
        self._next_look = 0.0
        self.most_threads = jobs * cores
        self.slice_seconds = min(Cluster.slice_seconds, margin / 2)
        self.waiting_hint = f"see squeue, and the jobs' logs in {self._logs}"
        # The stagger keeps workers that started together from all leaving together.
        lifetime = [
            "--lifetime",
            f"{seconds - margin:.0f}s",
            "--lifetime-stagger",
            f"{margin / 4:.0f}s",
        ]
        self._job: dict[str, Any] = {
            "job_name": f"skewstream-{uuid.uuid4().hex[:6]}",
            "cores": cores,
            "processes": 1,
            # As the job's own process, a worker that hangs in closing cannot slip SLURM's kill.
            "python": f"exec {shlex.quote(sys.executable)}",
            "nanny": False,  # compute processes take the crashes
            "memory": memory,
            "walltime": walltime,
            "queue": queue,
            "account": account,
            "job_extra_directives": list(directives),
            "job_script_prologue": list(prologue),
            "worker_extra_args": [
                *lifetime,
                *("--dashboard-address", ANY_LOOPBACK_PORT, "--no-dashboard"),
                *(() if interface else ("--host", LOOPBACK)),
            ],
        }

    def reason_to_give_up(self, waited: float) -> str | None:
        """Dask does not replace a job that ends before its worker has connected."""
        if (
            waited < QUEUE_SECONDS
            or time.monotonic() < self._next_look
            or not shutil.which("squeue")
        ):
            return None
        self._next_look = time.monotonic() + QUEUE_SECONDS
        line = ["squeue", "--noheader", "--name", self._job["job_name"]]
        queue = subprocess.run(line, capture_output=True, text=True)
        if queue.returncode or queue.stdout.strip():
            return None
        logs = sorted(self._logs.glob(f"{self._job['job_name']}-*.err"))
        words = logs[-1].read_text(errors="replace").strip().splitlines()[-1:] if logs else []
        said = f" ({logs[-1]} ends with {words[0]!r})" if words else ""
        return f"the jobs ended without a worker that connected{said}"

    @contextmanager
    def _client(self, useful_threads: int) -> Iterator["Client"]:
        self._require_reachable_nodes()
        from dask_jobqueue import SLURMCluster
        from distributed import Client

        self._logs.mkdir(mode=0o700, parents=True, exist_ok=True)
        place = {} if self._interface else {"host": LOOPBACK}
        with ExitStack() as stack:
            try:
                cluster = SLURMCluster(
                    **self._job,
                    interface=self._interface or "",
                    security=True,
                    shared_temp_directory=str(self._logs),
                    log_directory=str(self._logs),
                    scheduler_options={"dashboard_address": ANY_LOOPBACK_PORT, **place},
                    silence_logs=logging.CRITICAL,
                )
                stack.enter_context(cluster)
                _require_accepted(cluster.job_script())
            except ValueError as fault:
                raise InputError(f"cluster: {fault}") from fault
            most = min(self._jobs, -(-useful_threads // self._job["cores"]))
            cluster.adapt(minimum_jobs=1, maximum_jobs=most, wait_count=30)
            yield stack.enter_context(Client(cluster, set_as_default=False))

    def _require_reachable_nodes(self) -> None:
        if not (find_spec("dask_jobqueue") and find_spec("cryptography")):
            raise InputError('cluster=slurm needs the slurm extra: pip install ".[slurm]"')
        if not shutil.which("sbatch"):
            raise InputError("cluster=slurm needs sbatch; run this on the cluster's login node")
        if self._interface is None and shutil.which("sinfo"):
            nodes = subprocess.run(["sinfo", "-hNo", "%N"], capture_output=True, text=True).stdout
            if len(set(nodes.split())) > 1:
                raise InputError(
                    "other nodes cannot reach this machine on loopback; name its network with "
                    "cluster.interface, such as ib0 or eth0"
                )


def _require_accepted(script: str) -> None:
    """Adaptive scaling would only log a refused job, and try again for ever."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "job.sh")).write_text(script)
        trial = subprocess.run(["sbatch", "--test-only", file], capture_output=True, text=True)
    if trial.returncode:
        raise InputError(f"SLURM refuses the job: {' '.join(trial.stderr.split())}")


def _seconds(walltime: object) -> int:
    parts = WALLTIME.fullmatch(str(walltime))
    days, hours, minutes, seconds = map(int, parts.groups("0")) if parts else (0, 0, 0, 0)
    total = ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    require("walltime", walltime, total >= 30, "quoted text such as '02:00:00', of 30 s or more")
    return total
