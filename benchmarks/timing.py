"""Measuring, and printing what was measured as Markdown."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import psutil

from skewlearn.folders import cache_folder


def cpu_seconds(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def side_by_side(*measures: Callable[[], float], repeats: int = 3) -> list[float]:
    """The best of each, taking turns so that a busy moment of the machine hits all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all its processes
    own_cpu_seconds: float
    largest_process_mb: float


def command(*arguments: str) -> Usage:
    """Run `skewstream` with no mined chunks in the cache, and watch each of its processes."""
    shutil.rmtree(cache_folder() / "chunks", ignore_errors=True)
    start, peak, own = time.perf_counter(), 0, 0.0
    before = sum(os.times()[2:4])
    line = [sys.executable, "-m", "skewstream", *arguments]
    with psutil.Popen(line, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, *(member.memory_info().rss for member in family))
                own = sum(process.cpu_times()[:2])
            time.sleep(0.02 + (time.perf_counter() - start) / 200)
    if process.returncode:
        raise RuntimeError(f"{line} failed")
    return Usage(time.perf_counter() - start, sum(os.times()[2:4]) - before, own, peak / 1e6)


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
