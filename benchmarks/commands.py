"""Whole commands, as users type them."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from timing import command, heading, row, side_by_side


def wall_seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], capture_output=True)
    return time.perf_counter() - start


def start_up() -> None:
    lines = ["--help", "list", "run nosie=0.1", "run learner=gebost", "run learner.vv=1"]
    lines += ["run stream=file stream.path=absent.csv", "run learner=geboost learner.v=7"]
    pandas, *ours = side_by_side(
        partial(wall_seconds, "-c", "import pandas"),
        *(partial(wall_seconds, "-m", "skewstream", *line.split()) for line in lines),
    )
    heading("Start-up", "Command", "Seconds", "Times `import pandas`")
    for line, seconds in zip(lines, ours, strict=True):
        row(line, seconds, seconds / pandas)


def quickstart() -> None:
    heading("Quickstart, s", "With an empty cache", "Into a new folder", "Repeated")
    with tempfile.TemporaryDirectory() as top, patch.dict(os.environ, SKEWSTREAM_CACHE=top):
        line = ("-m", "skewstream", "run", "experiment=quickstart")
        row(*(wall_seconds(*line, f"out={top}/{name}") for name in ("first", "next", "next")))


def others(data: Path) -> None:
    hiv = ["stream=file", f"stream.path={data}/graphs/HIV.csv", "stream.label=HIV_active"]
    boosters = ["learner=geboost,gboost", "noise=0,0.15", "ensemble_size=5,10"]
    rows = ["stream=difficulty", "stream.scenario=Split5+Im1"]
    bayes = ["run", *rows, "learner=naive_bayes", "report=false"]
    heading("Commands", "Command", "Seconds", "Largest process, MB")
    with tempfile.TemporaryDirectory() as top:
        out, kept = f"out={top}/sweep", f"out={top}/kept"
        for name, line in {
            "run: HIV, 8 boosters, with the report": ["run", *hiv, *boosters, out],
            "The same again": ["run", *hiv, *boosters, out],
            "report": ["report", f"{top}/sweep"],
            "status": ["status", f"{top}/sweep"],
            "run: HIV, auto, keeping the model": [
                "run",
                *hiv,
                kept,
                "save_model=true",
                "report=false",
            ],
            "predict: HIV, with subgraphs": ["predict", f"{top}/kept", f"{data}/graphs/HIV.csv"],
            "run: naive Bayes, 1 million rows": [*bayes, "stream.length=1_000_000", out],
            "The same, 10 million": [*bayes, "stream.length=10_000_000", out],
            "export: 1 million rows as CSV": [
                "export",
                f"{top}/x.csv",
                *rows,
                "stream.length=1_000_000",
            ],
        }.items():
            usage = command(*line)
            row(name, usage.seconds, usage.largest_process_mb)


def main(data: Path) -> None:
    start_up()
    quickstart()
    others(data)
