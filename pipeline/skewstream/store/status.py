"""`skewstream status`: the runs that are done, have failed or are missing."""

from collections import defaultdict
from collections.abc import Sequence

from skewstream.errors import InputError
from skewstream.store.results import Folder, Results
from skewstream.store.runs_table import Row

MOST_LISTED = 20


def run_name(row: Row) -> str:
    settings = [f"{key}={row[key]:.10g}" for key in ("noise", "chunk_size") if row.get(key)]
    settings.append(f"seed={row['seed']}")
    return f"{row['learner_id']} on {row['stream_id']} [{', '.join(settings)}]"


def status_lines(out: Folder) -> tuple[list[str], bool]:
    """The text, and whether every run has succeeded."""
    results = Results(out)
    missing, rows = results.missing(), results.rows()
    if not rows and not missing:
        raise InputError(f"{results.folder} holds no results")
    awaited = {row["slot"] for row in missing}
    rows = [row for row in rows if row["slot"] not in awaited]
    by_cause: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row["status"] != "ok":
            by_cause[row["error"]].append(row)
    failed = sum(map(len, by_cause.values()))
    stale = [row for row in rows if row["stale"] and row["status"] == "ok"]
    lines = [f"{len(rows) - failed:,} done, {failed:,} failed, {len(missing):,} missing"]
    for cause, runs in list(by_cause.items())[:MOST_LISTED]:
        lines += _listing(f"Failed with {cause}", runs)
    if len(by_cause) > MOST_LISTED:
        lines.append(f"and {len(by_cause) - MOST_LISTED:,} more causes; see the error column")
    lines += _listing("Missing", missing) + _listing("Done, but with older code or data", stale)
    return lines, not failed and not missing


def _listing(heading: str, rows: Sequence[Row]) -> list[str]:
    lines = [f"  {run_name(row)}" for row in rows[:MOST_LISTED]]
    if len(rows) > MOST_LISTED:
        lines.append(f"  and {len(rows) - MOST_LISTED:,} more")
    return [heading, *lines] if rows else []
