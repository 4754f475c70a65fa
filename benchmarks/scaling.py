"""How sweeps grow with workers and runs, and what share of their CPU time is useful."""

import tempfile
from pathlib import Path

from skewstream import Difficulty, load_runs
from skewstream.streams.generators.scenarios import scenario_sets
from timing import Usage, command, cpu_seconds, heading, row

TINY = ("stream=sea", "stream.length=200", "learner=majority", "window_size=100", "warmup=0")


def main(data: Path) -> None:
    workers(data)
    tiny_runs()
    with tempfile.TemporaryDirectory() as out:
        scenarios(out)


def workers(data: Path) -> None:
    hiv = ["stream=hiv", f"data_dir={data}", "stream.shuffle=true", "learner=geboost,gboost"]
    heading("Workers", "Sweep", "One worker, s", "Two, s", "Speed-up")
    for name, overrides in {
        "HIV, 16 runs": [*hiv, "noise=0,0.15", "seed=range(4)"],
        "Tables, 240 runs": ["stream=difficulty", "learner=ob,oob,hnob", "seed=range(80)"],
    }.items():
        one, two = (sweep(*overrides, f"cluster.workers={count}").seconds for count in (1, 2))
        row(name, one, two, one / two)


def tiny_runs() -> None:
    heading("Tiny runs", "Runs", "ms a run", "The command's CPU, ms a run", "Largest process, MB")
    for count in (2_000, 20_000):
        usage = sweep(*TINY, f"seed=range({count})")
        own = 1000 * usage.own_cpu_seconds / count
        row(f"{count:,}", 1000 * usage.seconds / count, own, usage.largest_process_mb)


def scenarios(out: str) -> None:
    line = ("run", "experiment=bagging_all", f"out={out}", "report=false")
    first, again = command(*line), command(*line)
    learning = load_runs(out)["learner_seconds"].sum()
    generating = sum(cpu_seconds(lambda s=s: Difficulty(s).X) for s in scenario_sets()["all"])
    heading("385 scenarios", "Seconds", "CPU seconds", "In learners and generators", "Repeated")
    useful = (learning + generating) / first.cpu_seconds
    row(first.seconds, first.cpu_seconds, f"{useful:.0%}", f"{again.seconds / first.seconds:.1%}")


def sweep(*overrides: str) -> Usage:
    with tempfile.TemporaryDirectory() as out:
        return command("run", *overrides, f"out={out}", "report=false")
