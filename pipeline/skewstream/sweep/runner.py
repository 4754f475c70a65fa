"""A sweep from end to end: plan it, compute what is missing, store it and show it."""

import time
from collections.abc import Sequence
from typing import Any

import pandas as pd
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from skewstream.errors import InputError, blaming, choices_hint
from skewstream.store.results import Results
from skewstream.sweep.components import parameters, target
from skewstream.sweep.graph import Failure, TaskGraph
from skewstream.sweep.jobs import Job
from skewstream.sweep.plan import Plan, Run, make_plan, present_digests

MERGE_SECONDS = 60  # between updates of the tables, at least
MERGE_TIME_SHARE = 0.02  # of the sweep, at most
STREAMS_DESCRIBED = 6


def run_jobs(jobs: list[Job], command: str, console: Console) -> pd.DataFrame:
    """Returns the rows of the jobs' runs, whether they were computed now or earlier."""
    cluster, results = _cluster(jobs[0].config["cluster"]), Results(str(jobs[0].config["out"]))
    done = {row["run_id"] for row in results.rows() if row["status"] == "ok"}
    plan = make_plan(jobs)
    results.expect(plan.rows.values())
    missing = [run for run in plan.runs if run.id not in done]
    _describe(plan, missing, console)
    try:
        if missing:
            _compute(plan, missing, cluster, results, command, console)
    finally:
        results.merge(present_digests(plan.rows.values()))
    runs = results.load("runs")
    return runs[runs["run_id"].isin(plan.rows)].reset_index(drop=True)


def _cluster(config: dict[str, Any]) -> Any:
    settings = dict(config)
    name = settings.pop("_target_")
    for key in settings.keys() - parameters(name).keys():
        raise InputError(f"unknown key cluster.{key}. {choices_hint(key, parameters(name))}")
    with blaming("cluster"):
        return target(name)(**settings)


def _describe(plan: Plan, missing: Sequence[Run], console: Console) -> None:
    for name, info in list(plan.streams.items())[:STREAMS_DESCRIBED]:
        console.print(f"{name}: {info.describe()}")
    if len(plan.streams) > STREAMS_DESCRIBED:
        console.print(f"and {len(plan.streams) - STREAMS_DESCRIBED:,} more streams")
    for note in dict.fromkeys(note for info in plan.streams.values() for note in info.notes):
        console.print(note, style="yellow")
    stored = len(plan.runs) - len(missing)
    console.print(f"Runs: {len(missing):,} to compute, {stored:,} already stored")


def _compute(
    plan: Plan, runs: list[Run], cluster: Any, results: Results, command: str, console: Console
) -> None:
    columns = (
        BarColumn(),
        TextColumn("{task.description}"),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    useful_workers = len(runs) + sum(run.preparation is not None for run in runs)
    with Progress(*columns, console=console) as bar, cluster.connect(useful_workers) as client:
        line = bar.add_task(f"0/{len(runs)} runs", total=len(runs))
        graph, finished, next_merge = TaskGraph(client, runs), 0, time.monotonic() + MERGE_SECONDS
        for run, share, result in graph:
            bar.advance(line, share)
            if result is None:
                continue
            row = plan.rows[run.id] | {"command": command}
            if isinstance(result, Failure):
                results.add(row | {"status": "failed"} | result._asdict(), {})
                console.print(
                    f"{row['learner_id']} on {row['stream_id']} failed: {result.error}", style="red"
                )
            else:
                results.add(row | {"status": "ok"} | result.summary, result.tables)
            finished += 1
            bar.update(line, description=f"{finished}/{len(runs)} runs")
            if (start := time.monotonic()) > next_merge:
                results.merge({})
                next_merge = start + max(
                    MERGE_SECONDS, (time.monotonic() - start) / MERGE_TIME_SHARE
                )
        bar.update(line, completed=len(runs))
    if graph.prepared_chunks:
        console.print(
            f"Prepared {graph.prepared_chunks:,} chunks, each once for all runs that use it"
        )
