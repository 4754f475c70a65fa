"""Measuring, and printing what was measured as Markdown."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

REPEATS = 3


def cpu_seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def side_by_side(*measures: Callable[[], float]) -> list[float]:
    """The best of each, taking turns so that a busy moment of the machine hits all alike."""
    rounds = [[measure() for measure in measures] for _ in range(REPEATS)]
    return [min(times) for times in zip(*rounds, strict=True)]


class Usage(NamedTuple):
    seconds: float
    largest_process_mb: float
    output: str


def command(*arguments: str) -> Usage:
    """Run `skewstream`, watching the memory of each process that it starts."""
    start, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "skewstream", *arguments]
    with psutil.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, *(member.memory_info().rss for member in family))
            time.sleep(0.05)
        output = process.stdout.read()
    if process.returncode:
        raise RuntimeError(f"{line} failed:\n{output}")
    return Usage(time.perf_counter() - start, peak / 1e6, output)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: object) -> None:
    texts = [
        (f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}") if isinstance(cell, float) else str(cell)
        for cell in cells
    ]
    print("| " + " | ".join(texts) + " |", flush=True)
