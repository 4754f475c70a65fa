"""The tables of a comparison, and its answer in a sentence."""

from contextlib import suppress

import pandas as pd

from skewstream.analysis import statistics
from skewstream.analysis.comparison import TITLES, Comparison, lower_is_better
from skewstream.analysis.statistics import ALPHA, TooFewBlocks
from skewstream.streams.generators.scenarios import family


def standings(comparison: Comparison, metric: str) -> pd.DataFrame:
    """Each contender's mean rank and mean score over the complete conditions, best first."""
    scores, lower = comparison.scores(metric), lower_is_better(metric)
    table = pd.DataFrame(
        {"mean rank": statistics.mean_ranks(scores, lower), TITLES[metric]: scores.dropna().mean()}
    )
    return table.sort_values(list(table.columns), ascending=[True, lower]).rename_axis("learner")


def ranks_by_family(comparison: Comparison, metric: str) -> pd.DataFrame:
    """Mean ranks within each family of difficulty scenarios, as in the bagging paper's tables."""
    names = comparison.runs.groupby("condition")["stream.scenario"].first().dropna()
    groups = comparison.scores(metric).loc[names.index].groupby(names.map(family))
    ranks = {
        f"{name or 'no factor'} ({len(scores)})": statistics.mean_ranks(
            scores, lower_is_better(metric)
        )
        for name, scores in sorted(groups, key=lambda group: (group[0].count("+"), group[0]))
    }
    return pd.DataFrame(ranks).T.rename_axis("family (scenarios)")


def window_tests(comparison: Comparison, metric: str, learner: str) -> pd.DataFrame:
    """Paired t-tests over the windows of each condition that has enough, with seeds averaged."""
    means = (
        comparison.windows.groupby(["condition", "window", "contender"])[metric].mean().unstack()
    )
    tests = {}
    for condition, scores in means.groupby("condition"):
        if learner in (present := scores.dropna(axis=1, how="all")):
            with suppress(TooFewBlocks):
                tests[condition] = statistics.paired_t_tests(
                    present, learner, lower_is_better(metric)
                )
    if not tests:
        raise TooFewBlocks(f"The t-test needs {statistics.T_TEST_WINDOWS} windows in one condition")
    return pd.concat(tests, names=["condition", "against"])


def drift_detection(comparison: Comparison) -> pd.DataFrame:
    columns = ["false_alarms", "false_alarm_rate", "missed_drifts", "drift_delay"]
    return comparison.runs.groupby(["condition", "contender"])[columns].mean().dropna(how="all")


def headline(comparison: Comparison, metric: str) -> str:
    """Who won, by how much, and whether that is significant."""
    title, complete = TITLES[metric], comparison.scores(metric).dropna()
    if complete.empty:
        return f"No condition has a score for every learner, so there is no winner by {title}."
    means = standings(comparison, metric)[title]
    over = f"over {len(complete)} conditions" if len(complete) > 1 else f"on {complete.index[0]}"
    if len(means) == 1:
        return (
            f"{means.index[0]}, the only learner, has a mean {title} of {means.iloc[0]:.3f} {over}."
        )
    (first, best), (second, next_best) = list(means.items())[:2]
    if (complete[first] == complete[second]).all():
        return (
            f"{first} and {second} tie for first place {over}, with a mean {title} of {best:.3f}."
        )
    return (
        f"{first} ranks first by {title} {over}, with a mean of {best:.3f} against "
        f"{next_best:.3f} for {second} ({best - next_best:+.3f}). "
    ) + _significance(comparison, metric, first, second)


def _significance(comparison: Comparison, metric: str, first: str, second: str) -> str:
    with suppress(TooFewBlocks):
        test = statistics.wilcoxon_holm(
            comparison.scores(metric), first, lower_is_better(metric)
        ).loc[second]
        verdict = (
            "significant"
            if test["p_holm"] < ALPHA and test["effect_size"] > 0
            else "not significant"
        )
        return f"The lead is {verdict} (Wilcoxon with Holm's correction, p = {test['p_holm']:.2g})."
    with suppress(TooFewBlocks, KeyError):
        tests = window_tests(comparison, metric, first).xs(second, level="against")
        ahead = ((tests["p_holm"] < ALPHA) & (tests["lead"] > 0)).sum()
        return (
            "There are too few conditions to test that across them; over windows, the lead is "
            f"significant in {ahead} of {len(tests)} (paired t-test, p < {ALPHA})."
        )
    return "There are too few conditions and windows to tell whether that is significant."
