import os
from pathlib import Path

from distributed import Security

from real_processes import (
    assert_same_results,
    compute_processes,
    listening_addresses,
    wait_for,
)
from skewstream import load_runs
from skewstream.workers import inspection

GRID = ("stream.length=800", "chunk_size=100", "learner=geboost,unruly", "noise=0.1", "seed=0,1")


def test_one_worker_two_and_a_remote_cluster_agree_and_listen_on_loopback(processes, sweep):
    scheduler, address = processes.scheduler()
    workers = [processes.worker(address) for _ in range(2)]
    assert sweep(*GRID, "cluster=remote", f"cluster.address={address}")[0] == 0
    assert not [found for worker in workers for found in compute_processes(worker)]
    assert listening_addresses(scheduler, *workers) == {"127.0.0.1"}
    for count in (1, 2):
        command, addresses = (
            processes.sweep(*GRID, f"cluster.workers={count}", f"out={count}"),
            set(),
        )
        wait_for(lambda c=command, a=addresses: a.update(listening_addresses(c)) or c.poll() == 0)
        assert addresses == {"127.0.0.1"}
        assert_same_results("out", str(count))
    assert load_runs("out")["auc"].nunique() == 4  # the seed changes each learner's result


def test_what_a_worker_lacks_is_named_before_any_work(processes, sweep, monkeypatch):
    _, address = processes.scheduler()
    remote = ("cluster=remote", f"cluster.address={address}", "learner=unruly")
    status, output = sweep(*remote, "cluster.patience=1")
    assert (status, "has had no worker for 1 s" in output) == (1, True)

    processes.worker(address, barred=["private"])
    Path("private").mkdir()
    sweep("private/rows.csv", "stream=sea", "stream.length=3000", command="export")
    status, output = sweep(*remote, "stream=file", "stream.path=private/rows.csv")
    assert (status, f"cannot see {Path('private/rows.csv').absolute()}" in output) == (2, True)

    here = os.getpid()
    monkeypatch.setattr(inspection, "version", lambda _, pid=os.getpid: f"0.{int(pid() == here)}")
    status, output = sweep(*remote)
    assert (status, "has skewstream 0.0, but this command has 0.1" in output) == (2, True)
    assert sweep("out", command="status")[1].startswith("0 done, 0 failed, 2 missing")


def test_an_edited_learner_reaches_a_tls_cluster_that_stays_up(processes, sweep, monkeypatch):
    security, options = Security.temporary(), []
    for part, key in {"ca-file": "ca_file", "cert": "client_cert", "key": "client_key"}.items():
        (file := Path(key).absolute()).write_text(getattr(security, f"tls_{key}"))
        setting = key.upper().replace("CLIENT_", "CLIENT__")
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{setting}", str(file))
        options += [f"--tls-{part}", file]
    _, address = processes.scheduler(*options)
    processes.worker(address, *options)
    assert address.startswith("tls://")

    Path("conf/learner").mkdir(parents=True)
    Path("conf/learner/mine.yaml").write_text("_target_: mine.Mine")
    Path("mine.py").write_text(
        "import numpy, skewlearn\n"
        "class Mine(skewlearn.StreamClassifier):\n"
        "    def _learn(self, rows, codes): pass\n"
        "    def _score(self, rows):\n"
        "        from opinion import CHANCES\n"
        "        return numpy.tile(CHANCES, (len(rows), 1))\n"
    )
    grid = ("learner=mine", "stream=sea", "stream.length=3000", "cluster=remote")
    for recall in (0, 1):
        Path("opinion.py").write_text(f"CHANCES = [0.5 - {recall} / 4, 0.5 + {recall} / 4]")
        command = processes.sweep(*grid, f"cluster.address={address}")
        assert "1 to compute" in command.communicate(timeout=120)[0]
        assert load_runs("out")["recall"].tolist() == [recall]
    assert len(list(Path("out/replaced").iterdir())) == 1
    status, output = sweep(*grid, "seed=1", f"cluster.address={address.replace('tls', 'tcp')}")
    assert (status, "cannot reach a Dask scheduler" in output) == (2, True)
