"""The figures of a comparison. Each function returns a matplotlib `Figure`."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from skewstream.analysis.comparison import TITLES, Comparison, condition_names
from skewstream.analysis.statistics import ALPHA, Friedman
from skewstream.analysis.style import add_legend, looks, panels, styled

MOST_POINTS = 50  # along a stream; more windows are averaged in runs, to keep lines apart
SWEEPABLE = ("noise", "chunk_size", "ensemble_size", "window_size", "delay")


@styled
def along_stream(comparison: Comparison, condition: str, metrics: Sequence[str]) -> Figure:
    """A line for each contender, a band of one deviation over seeds, and the known drifts."""
    windows = comparison.windows[comparison.windows["condition"] == condition]
    joined = -(-windows["window"].nunique() // MOST_POINTS)
    windows = windows.assign(
        point=windows["window"] // joined, end=windows["start"] + windows["examples"] / 2
    )
    by_seed = windows.groupby(["contender", "point", "seed"])[["end", *metrics]].mean()
    figure, axes = panels(
        len(metrics), condition + (f" (means of {joined} windows)" if joined > 1 else "")
    )
    for ax, metric in zip(axes, metrics, strict=True):
        _draw_means(ax, comparison, by_seed, "end", metric)
        _mark_stream(ax, comparison, condition)
    add_legend(figure)
    return figure


@styled
def features_kept(comparison: Comparison, events: pd.DataFrame, condition: str) -> Figure:
    runs = comparison.runs[comparison.runs["condition"] == condition]
    kept = events[events["event"] == "features kept"].merge(runs[["run_id", "contender"]])
    figure, (ax,) = panels(1, condition)
    _draw_means(ax, comparison, kept.set_index(["contender", "window", "seed"]), "example", "value")
    ax.set(ylabel="Features kept", ylim=(0, 1.1 * kept["value"].max()))
    ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    _mark_stream(ax, comparison, condition)
    add_legend(figure)
    return figure


def swept_keys(comparison: Comparison) -> dict[str, list[str]]:
    """Each numeric key that was swept, with the settings of all else under which it was."""
    runs, found = comparison.runs, {}
    for key in runs.select_dtypes("number"):
        if (
            (key in SWEEPABLE or "." in key)
            and key != "learner.n_estimators"
            and runs[key].nunique() > 1
        ):
            counts = _apart_from(runs, key).groupby(["rest", "line"])[key].nunique()
            if rests := list(counts[counts > 1].index.unique("rest")):
                found[key] = rests
    return found


@styled
def against_key(comparison: Comparison, key: str, rest: str, metrics: Sequence[str]) -> Figure:
    """`rest` is one of the settings that `swept_keys` gives for the key."""
    runs = _apart_from(comparison.runs, key)
    runs = runs[runs["rest"] == rest].dropna(subset=key)
    stand_ins = runs.groupby("line")["contender"].min()
    by_seed = runs.assign(point=runs[key]).set_index(["line", "point", "seed"])
    figure, axes = panels(len(metrics), rest)
    for ax, metric in zip(axes, metrics, strict=True):
        _draw_means(ax, comparison, by_seed, key, metric, stand_ins)
        ax.set_xlabel(key)
        if runs[key].nunique() < 7:
            ax.set_xticks(runs[key].unique())
    add_legend(figure)
    return figure


@styled
def quality_against_time(comparison: Comparison, metric: str) -> Figure:
    scores, seconds = comparison.scores(metric).dropna(), comparison.scores("learner_seconds")
    figure, (ax,) = panels(
        1, f"Means over {len(scores)} conditions" if len(scores) > 1 else "".join(scores.index)
    )
    for name, look in looks(scores.columns).items():
        time = max(seconds.loc[scores.index, name].mean(), 1e-4)
        ax.plot(time, scores[name].mean(), linestyle="", markersize=8, gid=name, **look)
    ax.set(xscale="log", xlabel="CPU seconds for a run", ylabel=TITLES[metric])
    ax.margins(0.15)
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    narrow = np.divide(*ax.get_xlim()[::-1]) < 12
    ax.xaxis.set_minor_formatter(StrMethodFormatter("{x:g}" if narrow else ""))
    add_legend(figure)
    return figure


@styled
def critical_difference(test: Friedman) -> Figure:
    """A bar joins learners that Nemenyi's test cannot tell apart."""
    from scikit_posthocs import critical_difference_diagram  # slow to import

    figure = Figure(figsize=(8, 1.3 + 0.17 * len(test.ranks)), layout="constrained")
    ax = figure.add_subplot()
    critical_difference_diagram(
        test.ranks,
        test.nemenyi,
        alpha=ALPHA,
        ax=ax,
        label_fmt_left="{label} ({rank:.2f})  ",
        label_fmt_right="  ({rank:.2f}) {label}",
        crossbar_props={"color": "#333333", "linewidth": 3, "gid": "bar"},
        color_palette={name: look["color"] for name, look in looks(test.ranks.index).items()},
    )
    ax.grid(False)
    figure.suptitle(
        f"Mean ranks; the critical difference is {test.critical_difference:.2f}", fontsize=10
    )
    return figure


def _draw_means(
    ax: Axes, comparison: Comparison, by_seed: pd.DataFrame, x: str, y: str, stand_ins: Any = None
) -> None:
    """`by_seed` is indexed by line, point and seed. A line looks like its stand-in contender."""
    styles, points = looks(comparison.runs["contender"]), by_seed.groupby(level=[0, 1])
    table = pd.DataFrame({"x": points[x].mean(), "mean": points[y].mean(), "sd": points[y].std()})
    for name, line in table.dropna(subset="mean").groupby(level=0):
        look = styles[name if stand_ins is None else stand_ins[name]]
        ax.plot(line["x"], line["mean"], gid=name, markevery=-(-len(line) // 12), **look)
        low, high = line["mean"] - line["sd"], line["mean"] + line["sd"]
        ax.fill_between(line["x"], low, high, color=look["color"], alpha=0.13, linewidth=0)
    ax.set_ylabel(TITLES.get(y, y))


def _mark_stream(ax: Axes, comparison: Comparison, condition: str) -> None:
    run = comparison.runs[comparison.runs["condition"] == condition].iloc[0]
    for start, end in zip(run["drift_starts"], run["drift_ends"], strict=True):
        ax.axvline(start, color="#777777", linestyle=":", linewidth=1)
        ax.axvspan(start, end, color="#777777", alpha=0.1, linewidth=0)
    ax.set_xlabel("Example" + " (dotted: a drift starts)" * bool(len(run["drift_starts"])))
    ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _apart_from(runs: pd.DataFrame, key: str) -> pd.DataFrame:
    """Each run's contender and condition, named without this key."""
    group, _, name = key.rpartition(".")

    def without(names: pd.Series) -> pd.Series:
        setting = re.escape(name) + r"=[^,)]*"
        return names.str.replace(rf"\({setting}\)|(?<=\(){setting}, |, {setting}", "", regex=True)

    streams = without(runs["stream_id"]) if group == "stream" else runs["stream_id"]
    line = runs["contender"] if group == "stream" else without(runs["contender"])
    if key == "noise":  # a run without noise belongs to the line of every kind
        kinds = runs["noise_kind"].dropna().unique()
        clean = [runs[runs["noise"] == 0].assign(noise_kind=kind) for kind in kinds]
        runs = pd.concat([runs[runs["noise"] > 0], *clean])
    rest = condition_names(
        runs.reset_index(drop=True), streams[runs.index].reset_index(drop=True), skip=key
    )
    return runs.assign(line=line[runs.index].to_numpy(), rest=rest.to_numpy())
