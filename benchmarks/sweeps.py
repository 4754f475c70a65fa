"""Whole commands, as users type them."""

import tempfile
from pathlib import Path

from timing import command, heading, row


def main(data: Path) -> None:
    hiv = ["stream=file", f"stream.path={data}/graphs/HIV.csv", "stream.label=HIV_active"]
    rows = ["stream=difficulty", "stream.scenario=Split5+Im1", "learner=naive_bayes"]
    heading("Commands", "Sweep", "Seconds", "Repeated, s", "Largest process, MB")
    for name, overrides in {
        "Quickstart": ["experiment=quickstart"],
        "HIV, 8 runs": [*hiv, "learner=geboost,gboost", "noise=0,0.15", "ensemble_size=5,10"],
        "Naive Bayes, 1 million rows": [*rows, "stream.length=1_000_000"],
        "Naive Bayes, 10 million rows": [*rows, "stream.length=10_000_000"],
    }.items():
        with tempfile.TemporaryDirectory() as out:
            first, again = (command("run", *overrides, f"out={out}") for _ in range(2))
        row(name, first.seconds, again.seconds, first.largest_process_mb)
