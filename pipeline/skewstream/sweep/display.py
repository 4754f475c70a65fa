"""What a sweep says while it runs: a live line on a terminal, and now and then a line in a log."""

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from skewstream.sweep.plan import Plan, Run

STREAMS_DESCRIBED = 6
LOG_SECONDS = 30


def describe(plan: Plan, missing: Sequence[Run], console: Console) -> None:
    for name, info in list(plan.streams.items())[:STREAMS_DESCRIBED]:
        console.print(f"{name}: {info.describe()}")
    if len(plan.streams) > STREAMS_DESCRIBED:
        console.print(f"and {len(plan.streams) - STREAMS_DESCRIBED:,} more streams")
    for note in dict.fromkeys(note for info in plan.streams.values() for note in info.notes):
        console.print(note, style="yellow")
    stored = len(plan.runs) - len(missing)
    console.print(f"Runs: {len(missing):,} to compute, {stored:,} already stored")


class Meter:
    def __init__(self, runs: int, console: Console) -> None:
        self._runs, self._console = runs, console
        self._progress = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            console=console,
            refresh_per_second=2,
            disable=not console.is_terminal,
        )
        self._line = self._progress.add_task("starting", total=runs)
        self._started = self._logged = time.monotonic()
        self._first: tuple[float, float] | None = None  # start-up says nothing of the pace
        self.done, self.failed, self.shares = 0, 0, 0.0

    def __enter__(self) -> Self:
        self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._progress.stop()
        if not self._console.is_terminal:
            self._console.print(self._text(time.monotonic()))

    def show(self, threads: int) -> None:
        now = time.monotonic()
        if self.shares and not self._first:
            self._first = now, self.shares
        text = self._text(now)
        if self._first and self._first[1] < self.shares and self.done + self.failed < self._runs:
            pace = (now - self._first[0]) / (self.shares - self._first[1])
            text += f", about {_clock(pace * (self._runs - self.shares))} left on {threads} workers"
        self._progress.update(self._line, completed=self.shares, description=text)
        if now > self._logged + LOG_SECONDS and not self._console.is_terminal:
            self._console.print(text)
            self._logged = now

    def _text(self, now: float) -> str:
        elapsed = _clock(now - self._started)
        return f"{self.done:,}/{self._runs:,} runs done, {self.failed:,} failed, in {elapsed}"


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(max(seconds, 0)))
