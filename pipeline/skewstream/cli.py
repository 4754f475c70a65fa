"""The `skewstream` command. Heavy modules are imported by the commands that need them."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skewstream.errors import InputError, SweepStopped
from skewstream.sweep.catalogue import GROUPS, options, own_folders

if TYPE_CHECKING:
    from skewstream.sweep.jobs import Job

FAILED, MISTAKE, INTERRUPTED = 1, 2, 130
GO_ON = "Repeat the command to go on from the finished runs."

RUN_EXAMPLES = """examples:
  skewstream run experiment=quickstart
  skewstream run -m stream=file stream.path=HIV.csv stream.label=HIV_active \\
      learner=geboost,gboost noise=0,0.15 'seed=range(5)' out=outputs/hiv

keys: learner, learner.*, stream, stream.*, experiment, cluster, cluster.*, noise, noise_kind,
chunk_size, ensemble_size, window_size, warmup, label_delay, seed, out, data_dir, report,
save_model, run_timeout, fail_fast"""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    parser = _parser()
    parsed, rest = parser.parse_known_args(arguments)
    if rest and ("overrides" not in parsed or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    parsed.overrides = getattr(parsed, "overrides", []) + rest  # overrides may follow a flag
    parsed.typed = shlex.join(["skewstream", *arguments])
    try:
        return int(parsed.command(parsed))
    except InputError as mistake:
        print(f"error: {mistake}", file=sys.stderr)
        return MISTAKE
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except SweepStopped as cause:
        print(f"error: {cause}. {GO_ON}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print(f"Stopped. {GO_ON}", file=sys.stderr)
        return INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="skewstream",
        description="Compare classifiers on imbalanced, noisy, drifting streams.",
    )
    configured = argparse.ArgumentParser(add_help=False)
    configured.add_argument(
        "--config-dir",
        "-cd",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a folder of your learner/, stream/ or experiment/ files, besides . and conf",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser(
        "run",
        parents=[configured],
        help="compute one run or a sweep",
        epilog=RUN_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    run.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    run.add_argument("-m", "--multirun", action="store_true", help="optional: a,b always sweeps")
    run.add_argument("-n", "--dry-run", action="store_true", help="list the runs, and compute none")
    run.set_defaults(command=_run)

    status = commands.add_parser("status", help="show the runs done, failed and missing")
    status.add_argument("out", type=Path, metavar="OUT", help="a results folder")
    status.set_defaults(command=_status)

    report = commands.add_parser("report", help="write tables, tests, figures and a page")
    report.add_argument("out", nargs="+", type=Path, metavar="OUT", help="results folders")
    report.add_argument("--to", type=Path, metavar="DIR", help="default: report in the first OUT")
    report.add_argument("--metric", help="to rank by, such as auc, g_mean or learner_seconds")
    report.add_argument(
        "--against", metavar="LEARNER", help="to test others against; default: the best"
    )
    report.add_argument(
        "--draw", action="append", default=[], metavar="PATTERN", help="more streams to draw"
    )
    report.set_defaults(command=_report)

    export = commands.add_parser("export", parents=[configured], help="write a stream to a file")
    export.add_argument("file", type=Path, help="ending in .parquet, .csv, .arff or .gspan")
    export.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="such as stream=difficulty"
    )
    export.set_defaults(command=_export)

    predict = commands.add_parser(
        "predict", parents=[configured], help="score a file with a saved model"
    )
    predict.add_argument("model", type=Path, help="a model's file, or a results folder with one")
    predict.add_argument("file", type=Path, help="examples, in any format that a run reads")
    predict.add_argument("--to", "-o", type=Path, metavar="CSV", help="default: standard output")
    predict.add_argument("--trust", action="store_true", help="load a learner that is not built in")
    predict.set_defaults(command=_predict)

    listing = commands.add_parser("list", parents=[configured], help="show what can be chosen")
    listing.set_defaults(command=_list)
    return parser


def _sound_jobs(parsed: argparse.Namespace) -> "list[Job]":
    from skewstream.sweep.jobs import expand
    from skewstream.sweep.settings import require_sound

    jobs = expand(parsed.overrides, parsed.config_dir)
    require_sound(jobs)
    return jobs


def _run(parsed: argparse.Namespace) -> int:
    jobs = _sound_jobs(parsed)

    from skewstream.analysis.summary import event_warnings, summary_table
    from skewstream.console import plain_console
    from skewstream.store.results import Results, load_events
    from skewstream.sweep.runner import list_jobs, run_jobs

    console, out = plain_console(), str(jobs[0].config["out"])
    if parsed.dry_run:
        list_jobs(jobs, console)
        return 0
    runs = run_jobs(jobs, parsed.typed, console)
    failed = int((runs["status"] != "ok").sum())
    if failed < len(runs):
        console.print(summary_table(runs))
    events = load_events(out)
    for warning in event_warnings(events[events["run_id"].isin(runs["run_id"])]):
        console.print(warning, style="yellow")
    console.print(f"Results: {Path(out, 'runs.parquet')}")
    if any(job.config["save_model"] for job in jobs) and failed < len(runs):
        name = runs["run_id"].item() if len(runs) == 1 else "RUN_ID"
        console.print(f"Model: {Results(out).model_path(name)}")
    if jobs[0].config["report"] and failed < len(runs):
        page = Path(out, "report", "index.html").expanduser()
        if (
            not page.exists()
            or page.stat().st_mtime < (page.parents[1] / "runs.parquet").stat().st_mtime
        ):
            from skewstream.analysis.report import write_report

            write_report(out)
        console.print(f"Report: {page}")
    if failed:
        console.print(
            f"{failed} of {len(runs)} runs failed; see `skewstream status {out}`", style="red"
        )
    return FAILED if failed else 0


def _status(parsed: argparse.Namespace) -> int:
    from skewstream.store.status import status_lines

    lines, all_done = status_lines(parsed.out)
    sys.stdout.write("\n".join([*lines, ""]))
    return 0 if all_done else FAILED


def _report(parsed: argparse.Namespace) -> int:
    from skewstream.analysis.report import write_report

    print(
        f"Report: {write_report(parsed.out, parsed.to, parsed.metric, parsed.against, parsed.draw)}"
    )
    return 0


def _export(parsed: argparse.Namespace) -> int:
    jobs = _sound_jobs(parsed)

    from skewstream.sweep.export import export_stream

    info = export_stream(parsed.file, jobs).info
    print(*info.notes, f"Wrote {parsed.file}: {info.describe()}", sep="\n")
    return 0


def _predict(parsed: argparse.Namespace) -> int:
    from skewstream.models.prediction import write_scores

    own_folders(parsed.config_dir)
    write_scores(parsed.model, parsed.file, parsed.to, parsed.trust)
    return 0


def _list(parsed: argparse.Namespace) -> int:
    lines = []
    for group in GROUPS:
        found = options(group, own_folders(parsed.config_dir))
        lines += [f"{group}=", *(f"  {name:<22} {about}" for name, about in found.items())]
    sys.stdout.write("\n".join([*lines, ""]))  # in one piece, so that `| head` breaks no pipe
    return 0
