"""A sweep from end to end: plan it, compute what is missing and store it."""

import shlex
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

from skewstream.console import plain_console
from skewstream.errors import blaming
from skewstream.store.results import Results
from skewstream.store.status import run_name
from skewstream.sweep.computation import compute
from skewstream.sweep.display import describe
from skewstream.sweep.jobs import Job, expand
from skewstream.sweep.plan import Plan, Run, make_plan, present_digests
from skewstream.sweep.settings import require_sound
from skewstream.sweep.targets import target
from skewstream.workers.clusters import Cluster


def run_sweep(
    *overrides: str, config_dirs: Sequence[str | Path] = (), quiet: bool = False
) -> pd.DataFrame:
    """Do what `skewstream run` does with these overrides, but for the report.

    Returns the rows of the sweep's runs, whether they were computed now or earlier.
    """
    jobs = expand(overrides, [Path(folder) for folder in config_dirs])
    require_sound(jobs)
    return run_jobs(jobs, shlex.join(["skewstream", "run", *overrides]), plain_console(quiet))


def run_jobs(jobs: list[Job], command: str, console: Console) -> pd.DataFrame:
    config = jobs[0].config
    cluster, results, plan, missing = _planned(jobs)
    results.expect(plan.rows.values())
    describe(plan, missing, console)
    try:
        with closing(compute(plan, missing, cluster, console)) as outcomes:
            for run, outcome in outcomes:
                if outcome.model:
                    results.add_model(run.id, outcome.model)
                results.add(
                    plan.rows[run.id] | {"command": command} | outcome.summary, outcome.tables
                )
                if config["fail_fast"] and outcome.summary["status"] != "ok":
                    console.print("Stopping here, since fail_fast is set", style="red")
                    break
                results.merge_if_due()
    finally:
        results.merge(present_digests(plan.rows.values()))
    runs = results.load("runs")
    return runs[runs["run_id"].isin(plan.rows)].reset_index(drop=True)


def list_jobs(jobs: list[Job], console: Console) -> None:
    """The dry run, which writes no results."""
    *_, plan, missing = _planned(jobs)
    wanted = {run.id for run in missing}
    for run_id, row in plan.rows.items():
        print("compute" if run_id in wanted else "stored ", run_name(row))
    describe(plan, missing, console)


def _planned(jobs: list[Job]) -> tuple[Cluster, Results, Plan, list[Run]]:
    cluster, results = _cluster(jobs[0].config["cluster"]), Results(str(jobs[0].config["out"]))
    done = {row["run_id"] for row in results.rows() if row["status"] == "ok"}
    plan = make_plan(jobs)
    done -= {r.id for r in plan.runs if r.keeps_model and not results.model_path(r.id).exists()}
    return cluster, results, plan, [run for run in plan.runs if run.id not in done]


def _cluster(config: dict[str, Any]) -> Cluster:
    settings = dict(config)
    with blaming("cluster"):
        cluster: Cluster = target(settings.pop("_target_"))(**settings)
    return cluster
