from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skewstream.analysis import statistics
from skewstream.analysis.figures import critical_difference

# Demšar (2006), Table 6: the ranks of four variants of C4.5 on 14 data sets.
DEMSAR = pd.DataFrame(
    [
        [4, 3, 2, 1], [1, 2, 3, 4], [4, 1, 2, 3], [4, 1, 3, 2], [4, 2, 3, 1], [1, 2.5, 4, 2.5],
        [3, 2, 4, 1], [2.5, 2.5, 4, 1], [4, 3, 2, 1], [2.5, 2.5, 2.5, 2.5], [4, 2.5, 1, 2.5],
        [3, 2, 4, 1], [4, 1, 2, 3], [3, 1, 4, 2],
    ],
    columns=["C4.5", "m", "cf", "m+cf"],
)  # fmt: skip


@pytest.fixture
def scores():
    return pd.DataFrame(
        np.random.default_rng(0).normal([0, 0.3, 1, 1.2], 1, (25, 4)), columns=list("abcd")
    )


def test_friedman_and_nemenyi_match_demsars_worked_example():
    test = statistics.friedman(DEMSAR, lower_is_better=True)
    assert test.ranks[DEMSAR.columns].round(3).tolist() == [3.143, 2.000, 2.893, 1.964]
    assert test.critical_difference == pytest.approx(1.25, abs=0.005)
    tie_correction = 1 - (3 * 6 + 60) / (14 * 60)  # scipy applies it, and the paper does not
    assert test.statistic * tie_correction == pytest.approx(9.28, abs=0.01)
    assert (test.nemenyi > 0.05).all(axis=None)


def test_tests_equal_direct_scipy_calls(scores):
    test = statistics.friedman(scores)
    assert test[:2] == pytest.approx(tuple(stats.friedmanchisquare(*scores.T.to_numpy())))
    gap = abs(test.ranks["a"] - test.ranks["d"]) / np.sqrt(4 * 5 / (12 * 25))
    assert test.nemenyi.loc["a", "d"] == pytest.approx(stats.studentized_range.sf(gap, 4, np.inf))
    for function, direct in [
        (statistics.wilcoxon_holm, stats.wilcoxon),
        (statistics.paired_t_tests, stats.ttest_rel),
    ]:
        table = function(scores, "d")
        a, b, c = (direct(scores["d"], scores[name]).pvalue for name in "abc")
        assert a < b < c
        assert table["p_value"].tolist() == pytest.approx([a, b, c])
        assert table["p_holm"].tolist() == pytest.approx(np.maximum.accumulate([3 * a, 2 * b, c]))
    assert table["effect_size"]["a"] == pytest.approx(
        stats.ttest_rel(scores.d, scores.a).statistic / 5
    )


def test_ranks_and_tests_follow_the_metrics_direction(scores):
    assert (
        statistics.mean_ranks(scores).index[0]
        == statistics.mean_ranks(scores, True).index[-1]
        == "d"
    )
    record, reverse = (statistics.wins_ties_losses(scores, "d", lower) for lower in (False, True))
    assert (
        record["wins"].tolist()
        == reverse["losses"].tolist()
        == [(scores.d > scores[n]).sum() for n in "abc"]
    )
    assert (statistics.wilcoxon_holm(scores, "d", True)["effect_size"][:2] < 0).all()


def test_too_few_complete_blocks_give_a_reason_and_no_p_value(scores):
    scores.loc[4:, "a"] = np.nan
    with pytest.raises(statistics.TooFewBlocks, match=r"needs 5 conditions .* there are 4"):
        statistics.friedman(scores)
    with pytest.raises(statistics.TooFewBlocks, match="needs 6"):
        statistics.wilcoxon_holm(scores, "d")


@pytest.mark.parametrize("spacing", [0, 0.3, 100])
def test_the_bars_of_the_diagram_agree_with_the_p_values(spacing):
    scores = pd.DataFrame(
        np.random.default_rng(1).normal(spacing * np.arange(5), 1, (60, 5)), columns=list("abcde")
    )
    test = statistics.friedman(scores)
    lines = critical_difference(test).axes[0].lines
    bars = [
        (min(line.get_xdata()), max(line.get_xdata())) for line in lines if line.get_gid() == "bar"
    ]
    assert {0: len(bars) == 1, 0.3: len(bars) > 1, 100: not bars}[spacing]
    for pair in combinations(scores, 2):
        joined = any(test.ranks[list(pair)].between(*bar).all() for bar in bars)
        assert joined == (test.nemenyi.loc[pair] >= 0.05)
