"""Lines runs up for comparing: who competes, under which conditions, and over which windows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from skewstream.errors import InputError, choices_hint, some
from skewstream.evaluation.metrics import METRICS

TITLES = {
    "auc": "AUC",
    "pr_auc": "PR AUC",
    "g_mean": "G-mean",
    "recall": "Recall",
    "f1": "F1",
    "kappa": "Kappa",
    "accuracy": "Accuracy",
    "learner_seconds": "CPU seconds",
}
CONDITION_KEYS = ("noise", "noise_kind", "window_size", "delay")


def lower_is_better(metric: str) -> bool:
    return metric == "learner_seconds"


@dataclass(frozen=True)
class Comparison:
    """`runs` has a row for each contender, condition and seed, and `windows` their common windows.

    A *condition* is a stream with all that sets its test: noise, window size and label delay. A
    *contender* is a learner with all its settings. Only seeds are ever averaged.
    """

    runs: pd.DataFrame
    windows: pd.DataFrame
    notes: list[str]

    def scores(self, metric: str, statistic: str = "mean") -> pd.DataFrame:
        """A row for each condition and a column for each contender, over seeds."""
        if metric not in TITLES:
            raise InputError(f"unknown metric {metric}. {choices_hint(metric, TITLES)}")
        table = self.runs.groupby(["condition", "contender"])[metric].agg(statistic).unstack()
        return table.loc[self.runs["condition"].unique()].rename_axis(columns=None)

    def usual_metric(self) -> str:
        """What the literature on these streams would report."""
        if (self.runs["classes"].map(len) > 2).any() or (self.runs["learner"] == "ecfd").any():
            return "accuracy"
        return "g_mean" if (self.runs["stream"] == "difficulty").all() else "auc"


def compare(runs: pd.DataFrame, windows: pd.DataFrame) -> Comparison:
    """Takes the tables of `load_runs` and `load_windows`."""
    notes = []
    if runs["stale"].any():
        notes.append(
            f"{runs['stale'].sum()} runs are left out: their code or data has changed since."
        )
    runs = runs[(runs["status"] == "ok") & ~runs["stale"]]
    if runs.empty:
        raise InputError("there is no finished run to report on")
    runs = _named(runs).sort_values(
        ["stream_id", "noise", "condition", "contender", "seed", "finished"]
    )
    repeated = runs.duplicated(["condition", "contender", "seed"], keep="last")
    if repeated.any():
        notes.append(f"{repeated.sum()} runs are left out for later ones with another warm-up.")
    runs = _with_common_seeds(runs[~repeated], notes)
    labels = runs.set_index("run_id")[["condition", "contender"]]
    columns = ["run_id", "seed", "window", "start", "examples", "in_warmup", *TITLES]
    windows = _common_windows(windows[columns].join(labels, on="run_id", how="inner"))
    if (runs.groupby("condition")["warmup"].nunique() > 1).any():
        notes.append("Warm-ups differ, so runs are compared over the windows that they all have.")
        means = windows.groupby("run_id")[list(METRICS)].mean().reindex(runs["run_id"])
        shared = runs["run_id"].isin(windows["run_id"]).to_numpy()
        runs.loc[shared, list(METRICS)] = means[shared].to_numpy()
        if not shared.all():
            notes.append("Some runs share no window, and keep their own means; lower window_size.")
    _pool_where_windows_fail(runs, notes)
    if (runs.groupby("condition")["chunk_size"].nunique(dropna=False) > 1).any():
        notes.append(
            "Learners got their labels at different times: online learners after each example, and "
            "the others at the end of each chunk. label_delay=chunk puts them on one footing."
        )
    return Comparison(runs.reset_index(drop=True), windows, notes)


def condition_names(runs: pd.DataFrame, streams: pd.Series, skip: str = "") -> pd.Series:
    names = streams.astype(object)
    for key in CONDITION_KEYS:
        varies = (
            runs[key].nunique() > 1
            if key != "window_size"
            else runs.groupby("stream_id")[key].nunique(dropna=False).max() > 1
        )
        if key != skip and varies:
            names = names + _suffix(key, runs[key])
    return names


def _named(runs: pd.DataFrame) -> pd.DataFrame:
    by_chunk = runs["label_delay"] == "chunk"
    runs = runs.assign(delay=runs["label_delay"].mask(by_chunk, "0").astype(int))
    runs["condition"] = condition_names(runs, runs["stream_id"])
    runs["contender"] = runs["learner_id"].astype(object) + np.where(by_chunk, ", by chunk", "")
    if (runs.groupby(["condition", "contender"])["chunk_size"].nunique(dropna=False) > 1).any():
        runs["contender"] += _suffix("chunk_size", runs["chunk_size"])
    return runs


def _suffix(key: str, values: pd.Series) -> pd.Series:
    texts = [
        f", {key}={value:.10g}" if isinstance(value, float) else f", {key}={value}"
        for value in values
    ]
    return pd.Series(texts, values.index, object).where(values.notna(), "")


def _with_common_seeds(runs: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A seed fixes the stream, so a learner must not gain from a seed that another lacks."""
    contenders = runs.groupby("condition")["contender"].transform("nunique")
    common = runs.groupby(["condition", "seed"])["contender"].transform("size") == contenders
    kept = common | ~common.groupby(runs["condition"]).transform("any")
    if not kept.all():
        notes.append(f"{(~kept).sum()} runs are left out: not every learner has their seeds.")
    return runs[kept].copy()


def _common_windows(windows: pd.DataFrame) -> pd.DataFrame:
    alike = windows.groupby(["condition", "seed", "window"], sort=False)
    same_span = alike["start"].transform("min") == alike["start"].transform("max")
    return windows[same_span & ~alike["in_warmup"].transform("max")]


def _pool_where_windows_fail(runs: pd.DataFrame, notes: list[str]) -> None:
    totals = runs.groupby("condition")[["one_class_windows", "windows"]].transform("sum")
    pooled = 2 * totals["one_class_windows"] > totals["windows"]
    for metric in METRICS:
        runs[metric] = runs[metric].mask(pooled, runs[f"pooled_{metric}"])
    if pooled.any():
        streams = some(runs.loc[pooled, "stream_id"].unique())
        notes.append(
            f"Most windows of {streams} hold one class, so its metrics are pooled over the run."
        )
