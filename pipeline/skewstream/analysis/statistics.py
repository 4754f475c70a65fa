"""Ranks and significance tests. `scores` has a row for each block and a column for each learner.

Blocks in which a learner has no score are left out.
"""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05
FRIEDMAN_BLOCKS = 5  # with fewer, its chi-squared approximation is poor
WILCOXON_BLOCKS = 6  # with fewer, no outcome is significant
T_TEST_WINDOWS = 3
TIE_DIGITS = 12


class TooFewBlocks(ValueError):
    """The message says what a test would need."""


class Friedman(NamedTuple):
    statistic: float
    p_value: float
    blocks: int
    ranks: pd.Series
    nemenyi: pd.DataFrame  # a p-value for each pair
    critical_difference: float


def mean_ranks(scores: pd.DataFrame, lower_is_better: bool = False) -> pd.Series:
    """Best first. Rank 1 is the best in a block."""
    return _oriented(scores, lower_is_better).rank(axis=1, ascending=False).mean().sort_values()


def wins_ties_losses(
    scores: pd.DataFrame, learner: str, lower_is_better: bool = False
) -> pd.DataFrame:
    """The blocks in which `learner` beats, equals and trails each other learner."""
    leads = _leads(scores, learner, lower_is_better)
    return pd.DataFrame(
        {"wins": (leads > 0).sum(), "ties": (leads == 0).sum(), "losses": (leads < 0).sum()}
    )


def friedman(scores: pd.DataFrame, lower_is_better: bool = False) -> Friedman:
    """Friedman's test, with Nemenyi's for each pair (Demšar 2006)."""
    complete = _oriented(scores, lower_is_better)
    blocks, learners = complete.shape
    if learners < 3:
        raise TooFewBlocks("Friedman's test needs at least 3 learners")
    _require_blocks("Friedman's test", blocks, FRIEDMAN_BLOCKS)
    from scikit_posthocs import posthoc_nemenyi_friedman  # slow to import

    all_tied = (complete.nunique(axis=1) == 1).all()
    statistic, p_value = (0.0, 1.0) if all_tied else stats.friedmanchisquare(*complete.T.to_numpy())
    pairs = posthoc_nemenyi_friedman(complete.to_numpy()).to_numpy()
    spread = np.sqrt(learners * (learners + 1) / (12 * blocks))
    return Friedman(
        float(statistic),
        float(p_value),
        blocks,
        mean_ranks(complete),
        pd.DataFrame(pairs, complete.columns, complete.columns),
        float(stats.studentized_range.ppf(1 - ALPHA, learners, np.inf) * spread),
    )


def wilcoxon_holm(
    scores: pd.DataFrame, learner: str, lower_is_better: bool = False
) -> pd.DataFrame:
    """`learner` against each other one. The effect size is the rank-biserial correlation."""
    leads = _leads(scores, learner, lower_is_better)
    _require_blocks("Wilcoxon's test", len(leads), WILCOXON_BLOCKS)
    ranks = leads.abs().where(leads != 0).rank()
    p_values = pd.Series(
        {name: stats.wilcoxon(lead).pvalue if lead.any() else 1.0 for name, lead in leads.items()},
        dtype=float,
    )
    effects = ((ranks * np.sign(leads)).sum() / ranks.sum()).fillna(0)
    return pd.DataFrame(
        {
            "lead": leads.mean(),
            "effect_size": effects,
            "p_value": p_values,
            "p_holm": _holm(p_values),
        }
    )


def paired_t_tests(
    scores: pd.DataFrame, learner: str, lower_is_better: bool = False
) -> pd.DataFrame:
    """The gEBoost paper's test, whose blocks are one stream's windows. The effect size is d_z."""
    leads = _leads(scores, learner, lower_is_better)
    _require_blocks("The t-test", len(leads), T_TEST_WINDOWS, "windows")
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # equal in every window
        p_values = pd.Series(stats.ttest_1samp(leads, 0).pvalue, leads.columns).fillna(1)
    effects = (leads.mean() / leads.std()).fillna(0)
    return pd.DataFrame(
        {
            "lead": leads.mean(),
            "effect_size": effects,
            "p_value": p_values,
            "p_holm": _holm(p_values),
        }
    )


def _oriented(scores: pd.DataFrame, lower_is_better: bool) -> pd.DataFrame:
    return (scores.dropna() * (-1 if lower_is_better else 1)).round(TIE_DIGITS)


def _leads(scores: pd.DataFrame, learner: str, lower_is_better: bool) -> pd.DataFrame:
    complete = _oriented(scores, lower_is_better)
    return complete.drop(columns=learner).rsub(complete[learner], axis=0).round(TIE_DIGITS)


def _holm(p_values: pd.Series) -> pd.Series:
    ordered = p_values.sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p_values.index)


def _require_blocks(test: str, found: int, needed: int, unit: str = "conditions") -> None:
    if found < needed:
        raise TooFewBlocks(
            f"{test} needs {needed} {unit} with a score for every learner, and there are {found}"
        )
