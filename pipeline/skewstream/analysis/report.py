"""`skewstream report`: which tables, tests and figures a page of results gets."""

import json
import os
import shutil
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from skewlearn.graphs.patterns import Pattern
from skewstream.analysis import figures, findings, statistics
from skewstream.analysis.comparison import TITLES, Comparison, compare, lower_is_better
from skewstream.analysis.page import Page
from skewstream.analysis.statistics import TooFewBlocks
from skewstream.analysis.subgraphs import strongest_subgraphs, subgraph_figure
from skewstream.analysis.summary import event_warnings
from skewstream.analysis.tables import Table
from skewstream.errors import InputError, blaming, choices_hint
from skewstream.store.results import Folder, Results
from skewstream.streams.fragments import edges_in_words

TELLING_CONDITIONS = 4
SETTINGS_FOR_A_KEY = 2
OWN_FILES = ("index.html", "figures", "tables")
SIGNATURE = '<meta name="generator" content="skewstream">'


def write_report(
    out: Folder | Sequence[Folder],
    to: Folder | None = None,
    metric: str | None = None,
    against: str | None = None,
    draw: Sequence[str] = (),
) -> Path:
    """Report on one or more results folders, and return the page's path.

    `to` defaults to `report` in the first folder, `metric` to the usual one for these streams, and
    `against`, the learner that others are tested against, to the best. `draw` holds patterns of
    conditions to draw besides the few that are chosen.
    """
    stores = [Results(each) for each in ([out] if isinstance(out, str | os.PathLike) else out)]
    runs, windows, events, subgraphs = (
        _load(stores, name) for name in ("runs", "windows", "events", "subgraphs")
    )
    comparison = compare(_marked_across_folders(runs) if len(stores) > 1 else runs, windows)
    metric = metric or comparison.usual_metric()
    order = findings.standings(comparison, metric).index
    if against is not None and against not in order:
        raise InputError(f"--against: no learner is {against!r}. {choices_hint(against, order)}")
    conditions, folder = (
        _telling_conditions(comparison, metric, draw),
        Path(to or stores[0].folder / "report"),
    )
    _require_ours(folder)
    with blaming(f"cannot write the report to {folder}", OSError):
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder) as draft:
        page = Page(Path(draft))
        _add_scores(page, comparison, metric)
        _add_tests(page, comparison, metric, against or order[0])
        _add_figures(page, comparison, metric, conditions)
        _add_insights(page, comparison, metric, conditions, events, subgraphs)
        notes = _add_runs(page, runs, [row for store in stores for row in store.missing()])
        incomplete = comparison.scores(metric).isna().any(axis=1).sum()
        notes += [
            f"{incomplete} conditions lack a score for some learner, so ranks and tests omit them."
        ] * bool(incomplete)
        page.write(
            title="skewstream report on "
            + ", ".join(store.folder.resolve().name for store in stores),
            answer=findings.headline(comparison, metric),
            notes=notes
            + comparison.notes
            + event_warnings(events[events["run_id"].isin(comparison.runs["run_id"])]),
        )
        for name in OWN_FILES:
            shutil.rmtree(folder / name, ignore_errors=True)
            if Path(draft, name).exists():
                Path(draft, name).replace(folder / name)
    return folder / "index.html"


def _load(stores: list[Results], name: str) -> pd.DataFrame:
    """A run that is in several folders counts once."""
    tables, seen = [], set[str]()
    for store in stores:
        table = store.load(name)
        tables.append(table[~table["run_id"].isin(seen)])
        seen |= set(
            (table[table["status"] == "ok"] if name == "runs" else table)["run_id"].unique()
        )
    return pd.concat(tables, ignore_index=True)


def _marked_across_folders(runs: pd.DataFrame) -> pd.DataFrame:
    fresh = runs[~runs["stale"]].sort_values("finished")
    for key, digest in (("code_key", "code_digest"), ("data_key", "data_digest")):
        runs = runs.assign(
            stale=runs["stale"] | (runs[digest] != runs[key].map(fresh.groupby(key)[digest].last()))
        )
    namesakes = (
        runs["data_digest"].mask(runs["stale"]).groupby(runs["stream_id"]).transform("nunique") > 1
    )
    return runs.assign(
        stream_id=runs["stream_id"].mask(
            namesakes, runs["stream_id"] + " #" + runs["data_digest"].str[:6]
        )
    )


def _require_ours(folder: Path) -> None:
    index = folder / "index.html"
    is_report = index.is_file() and SIGNATURE.encode() in index.read_bytes()[:1000]
    if not is_report and any((folder / name).exists() for name in OWN_FILES):
        raise InputError(
            f"{folder} holds files that a report would replace; choose another with --to"
        )


def _telling_conditions(comparison: Comparison, metric: str, patterns: Sequence[str]) -> list[str]:
    """Of many: where learners differ most, the hardest, a middling one and the easiest."""
    scores = comparison.scores(metric)
    chosen = list(scores.index)
    if len(scores) > TELLING_CONDITIONS:
        by_score, gaps = (
            scores.mean(axis=1).sort_values().index,
            scores.max(axis=1) - scores.min(axis=1),
        )
        chosen = [gaps.fillna(0).idxmax(), by_score[0], by_score[len(by_score) // 2], by_score[-1]]
    for pattern in patterns:
        if not (
            found := [
                name
                for name in scores.index
                if fnmatchcase(name, pattern) or name.startswith(f"{pattern},")
            ]
        ):
            raise InputError(
                f"--draw: no condition is {pattern!r}. {choices_hint(pattern, scores.index)}"
            )
        chosen += found
    return [
        name for name in dict.fromkeys(chosen) if (comparison.windows["condition"] == name).any()
    ]


def _add_scores(page: Page, comparison: Comparison, metric: str) -> None:
    page.section("Scores")
    standings = findings.standings(comparison, metric)
    others = {
        title: comparison.scores(name).dropna().mean()
        for name, title in TITLES.items()
        if name != metric
    }
    page.table(
        "standings",
        f"Mean rank by {TITLES[metric]}, and means over conditions",
        Table(standings.assign(**others)),
    )
    if "stream.scenario" in comparison.runs and comparison.runs["stream.scenario"].nunique() > 1:
        families = findings.ranks_by_family(comparison, metric)[standings.index]
        page.table(
            "ranks_by_family", "Mean ranks by family of scenario", Table(families, best="min")
        )
    over = "mean ± deviation over seeds" if comparison.runs["seed"].nunique() > 1 else "one seed"
    page.text(
        "A condition is a stream with its noise and other test settings. Unless a note says "
        "otherwise, a run's score is its mean over windows."
    )
    for name in dict.fromkeys([metric, *TITLES]):
        means, deviations = (
            comparison.scores(name, kind)[standings.index] for kind in ("mean", "std")
        )
        table = Table(means, deviations, "min" if lower_is_better(name) else "max")
        page.table(name, f"{TITLES[name]} by condition ({over})", table, folded=name != metric)


def _add_tests(page: Page, comparison: Comparison, metric: str, learner: str) -> None:
    scores, lower = comparison.scores(metric), lower_is_better(metric)
    if scores.shape[1] == 1:
        return
    page.section("Tests")
    if comparison.runs["stream_id"].nunique() < len(scores):
        page.text(
            "Conditions on one stream are not independent, so tests across them are optimistic."
        )
    try:
        test = statistics.friedman(scores, lower)
        p_value = f"= {test.p_value:.2g}" if test.p_value > 1e-15 else "< 1e-15"
        page.text(
            f"Friedman's test, {test.blocks} conditions: χ² = {test.statistic:.1f}, p {p_value}."
        )
        page.figure(
            "critical_difference",
            "Nemenyi's test: a bar joins learners that it cannot tell apart",
            figures.critical_difference(test),
        )
        page.table(
            "nemenyi", "Nemenyi's p-values", Table(test.nemenyi.rename_axis("learner")), folded=True
        )
    except TooFewBlocks as reason:
        page.text(f"{reason}.")
    record, caption = (
        statistics.wins_ties_losses(scores, learner, lower),
        f"{learner} against each other learner",
    )
    try:
        record = record.join(statistics.wilcoxon_holm(scores, learner, lower))
        caption += ", with Wilcoxon's test and the rank-biserial effect size"
    except TooFewBlocks as reason:
        page.text(f"{reason}.")
    page.table("wins_ties_losses", caption, Table(record.rename_axis("against")))
    try:
        tests = findings.window_tests(comparison, metric, learner)
        caption = f"{learner} against each, by the paired t-test over windows, with Cohen's d"
        page.table("t_tests", caption, Table(tests), folded=len(tests) > 12)
    except TooFewBlocks as reason:
        page.text(f"{reason}.")


def _add_figures(page: Page, comparison: Comparison, metric: str, conditions: list[str]) -> None:
    page.section("Along the stream")
    if len(conditions) < comparison.runs["condition"].nunique():
        page.text(
            "Drawn here: where learners differ most, the hardest, a middling and the easiest "
            "condition. Add others with --draw."
        )
    for condition in conditions:
        page.figure(
            f"{metric}_{condition}",
            f"{TITLES[metric]} on {condition}",
            figures.along_stream(comparison, condition, [metric]),
        )
        page.figure(
            f"all_{condition}",
            "Every metric",
            figures.along_stream(comparison, condition, list(TITLES)),
            folded=True,
        )
    page.section("Swept keys")
    for key, rests in figures.swept_keys(comparison).items():
        asked = [
            rest
            for rest in rests
            if any(name.startswith(rest) for name in conditions[TELLING_CONDITIONS:])
        ]
        for rest in dict.fromkeys(rests[:SETTINGS_FOR_A_KEY] + asked):
            page.figure(
                f"{key}_{rest}",
                f"Every metric against {key}, on {rest}",
                figures.against_key(comparison, key, rest, list(TITLES)),
            )
    if len(comparison.scores(metric).dropna()) and not lower_is_better(metric):
        page.section("Cost")
        page.figure(
            "quality_against_time",
            f"{TITLES[metric]} against time",
            figures.quality_against_time(comparison, metric),
        )


def _add_insights(
    page: Page,
    comparison: Comparison,
    metric: str,
    conditions: list[str],
    events: pd.DataFrame,
    subgraphs: pd.DataFrame,
) -> None:
    page.section("What the models found")
    if len(detection := findings.drift_detection(comparison)):
        page.table(
            "drift_detection", "Drift detection, with the delay in windows", Table(detection)
        )
    ranked = comparison.runs.sort_values(metric, ascending=lower_is_better(metric))
    selecting = ranked[
        ranked["run_id"].isin(events.loc[events["event"] == "features kept", "run_id"])
    ]
    if len(selecting):
        kept = events[events["event"] == "features kept"].merge(
            selecting[["run_id", "condition", "contender"]]
        )
        page.table(
            "features_kept",
            "Mean number of features kept",
            Table(kept.groupby(["condition", "contender"])["value"].mean().unstack()),
        )
    for condition in selecting.loc[selecting["condition"].isin(conditions), "condition"].unique():
        page.figure(
            f"features_{condition}",
            f"Features kept on {condition}",
            figures.features_kept(comparison, events, condition),
        )
    mining = ranked[
        ranked["run_id"].isin(subgraphs["run_id"]) & ranked["condition"].isin(conditions)
    ]
    for run in mining.sort_values("noise", kind="stable").drop_duplicates("stream_id").itertuples():
        found, title = (
            subgraphs[subgraphs["run_id"] == run.run_id],
            f"{run.contender} on {run.condition}, seed {run.seed}",
        )
        caption = f"The strongest subgraphs; a weight above 0 speaks for class {run.positive}"
        page.figure(f"subgraphs_{run.stream_id}", caption, subgraph_figure(found, title))
        table = strongest_subgraphs(found, 20)
        names = table.pop("smarts").fillna(
            table.pop("pattern").map(lambda text: edges_in_words(Pattern(*json.loads(text))))
        )
        page.table(
            f"subgraphs_{run.stream_id}",
            "The same and more, molecules as SMARTS",
            Table(table.set_axis(names).rename_axis("subgraph")),
            folded=True,
        )


def _add_runs(page: Page, runs: pd.DataFrame, missing: list[dict[str, object]]) -> list[str]:
    page.section("Runs")
    failed, keys = runs[runs["status"] != "ok"], ["stream_id", "learner_id", "noise", "seed"]
    page.text(
        f"{len(runs) - len(failed):,} finished, {len(failed):,} failed and "
        f"{len(missing):,} missing. Made by:"
    )
    for command in runs["command"].dropna().unique():
        page.text(command, "code")
    for note in dict.fromkeys(
        line for notes in runs["notes"].dropna().unique() for line in notes.splitlines()
    ):
        page.text(note)
    absent = pd.concat(
        [failed[[*keys, "error"]], pd.DataFrame(missing, columns=keys).assign(error="missing")]
    )
    if absent.empty:
        return []
    page.table("failed_runs", "Failed and missing runs", Table(absent.set_index([*keys, "error"])))
    return [
        f"{len(failed)} runs failed and {len(missing)} are missing; they are listed under Runs."
    ]
