"""The table that a sweep prints when it ends."""

import pandas as pd
from rich import box
from rich.table import Table
from rich.text import Text

from skewstream.analysis.comparison import TITLES

CONDITIONS = [
    "stream_id",
    "noise",
    "noise_kind",
    "chunk_size",
    "window_size",
    "warmup",
    "label_delay",
]
SHOWN = ["auc", "pr_auc", "g_mean", "recall", "accuracy", "learner_seconds"]
HEADINGS = {"stream_id": "stream", "learner_id": "learner", **TITLES}
MOST_ROWS = 60


def summary_table(runs: pd.DataFrame) -> Table:
    """Means over seeds. For a large sweep, each learner's mean over everything else."""
    ok = runs[runs["status"] == "ok"]
    varied = [key for key in CONDITIONS if ok[key].nunique() > 1]
    if "chunk_size" in varied and "warmup" in varied and (ok["warmup"] == ok["chunk_size"]).all():
        varied.remove("warmup")
    keys = [*varied, "learner_id"]
    means = ok.groupby(keys, dropna=False)[SHOWN].mean().reset_index()
    caption = f"Means over {ok['seed'].nunique()} seeds" if ok["seed"].nunique() > 1 else None
    if len(means) > MOST_ROWS:
        keys, caption = (
            ["learner_id"],
            "Each learner's mean over all its runs",
        )
        means = means.groupby("learner_id")[SHOWN].mean().reset_index()
    table = Table(box=box.SIMPLE_HEAD, caption=caption, caption_justify="left", pad_edge=False)
    for key in keys + SHOWN:
        table.add_column(
            HEADINGS.get(key, key), justify="left" if key in keys else "right", overflow="fold"
        )
    for row in means.to_dict("records"):
        table.add_row(
            *(Text(_cell(row[key], "g" if key in keys else ".3f")) for key in keys + SHOWN)
        )
    return table


def event_warnings(events: pd.DataFrame) -> list[str]:
    """A line for each kind of event that weakens a result."""
    serious = events[events["event"].isin(["budget reached", "no pattern"])]
    return [
        f"{learner} on {stream}: {found['detail'].iloc[0]} ({len(found)} of its chunks)"
        for (learner, stream, _), found in serious.groupby(["learner_id", "stream_id", "event"])
    ]


def _cell(value: object, form: str) -> str:
    return "-" if pd.isna(value) else value if isinstance(value, str) else format(value, form)
