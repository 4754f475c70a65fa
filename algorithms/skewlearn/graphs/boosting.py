"""LP boosting over subgraph stumps in one chunk: Algorithm 1 of Pan et al. (2015)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Bools, Floats, Ints
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.margin_lp import MarginLP
from skewlearn.graphs.matching import match_subgraphs
from skewlearn.graphs.patterns import Pattern
from skewlearn.graphs.stumps import Stumps, stump_scores

# Bounds on μ that sum to 1 or less leave the LP no freedom, so they are scaled up to this sum.
RESCUED_BOUND_SUM = 2.0
NEGLIGIBLE = 1e-7
SMOOTHING = 0.8  # the share of the best weights so far in those that stumps are sought at
SMALLEST_EPSILON = 1e-5  # above GLOP's tolerance, or a stump in the LP could be added for ever


class BoostingSettings(NamedTuple):
    v: float  # C = 1/(vn) in (3)
    epsilon: float  # ε: how far a stump must violate the LP for boosting to go on
    stumps_per_round: int  # l
    decay: float  # τ in (4); 0 gives every graph a membership of 1


class Member(NamedTuple):
    """One chunk's classifier, equation (2)."""

    patterns: tuple[Pattern, ...]
    weights: Floats  # πw for each pattern; their absolute values sum to 1

    def margins(self, holds: Bools) -> Floats:
        """H in [−1, 1], from a matrix of which graphs hold which of the patterns."""
        return np.asarray(np.where(holds, self.weights, -self.weights).sum(axis=1))


class Boosted(NamedTuple):
    member: Member
    margins: Floats  # on the chunk that it was trained on
    edge: float  # the last γ


def boost(stumps: Stumps, y: Floats, costs: Floats, settings: BoostingSettings) -> Boosted:
    """Column generation. `y` is ±1 and `costs` is βδ; a graph of cost 0 takes no part."""
    rows = np.flatnonzero(costs)
    lp = MarginLP(y[rows])
    graph_weights, edge, stump_weights = costs / costs.sum(), 0.0, np.empty(0)
    patterns: list[Pattern] = []
    signs: list[float] = []
    columns: list[Bools] = []
    squared_distance = np.zeros(len(rows))
    pricing = _Pricing(stumps, y, graph_weights.copy(), settings.stumps_per_round)

    while violated := pricing.violated(
        graph_weights, edge, max(settings.epsilon, SMALLEST_EPSILON)
    ):
        for pattern, graphs, sign in violated:
            holds = np.zeros(len(y), bool)
            holds[graphs] = True
            patterns.append(pattern)
            signs.append(sign)
            columns.append(holds)
            lp.add_stump(holds[rows], sign)
            squared_distance += offset_from_class_centre(holds[rows], y[rows]) ** 2
        bounds = (
            costs[rows] * membership(squared_distance, settings.decay) / (settings.v * len(rows))
        )
        if bounds.sum() <= 1 + NEGLIGIBLE:
            bounds *= RESCUED_BOUND_SUM / bounds.sum()
        edge, graph_weights[rows], stump_weights = lp.solve(bounds)

    kept = np.flatnonzero(stump_weights > NEGLIGIBLE)
    weights = (stump_weights * signs)[kept] / stump_weights[kept].sum()
    member = Member(tuple(patterns[stump] for stump in kept), weights)
    return Boosted(member, member.margins(np.reshape(columns, (-1, len(y)))[kept].T), edge)


class _Pricing:
    """Lines 6 to 9: the top l stumps, until none beats γ by more than ε.

    The paper's interior-point solver returns a well-spread μ. A simplex method returns an extreme
    one, which single graphs violate for round after round. So stumps are sought at a blend of μ and
    the best weights so far (Wentges 1997). The best score at any feasible weights bounds the full
    LP's optimum from above, so the stopping rule keeps its guarantee.
    """

    def __init__(self, stumps: Stumps, y: Floats, first_weights: Floats, count: int) -> None:
        self._stumps, self._y, self._count = stumps, y, count
        self._centre, self._upper_bound = first_weights, np.inf

    def violated(
        self, weights: Floats, edge: float, epsilon: float
    ) -> list[tuple[Pattern, Ints, float]]:
        """Each stump's pattern, the graphs that hold it, and its π. None when boosting is done."""
        while self._upper_bound > edge + epsilon:
            blend = SMOOTHING * self._centre + (1 - SMOOTHING) * weights
            best = self._stumps.strongest(self._y * blend, self._count, edge)
            scores = stump_scores(best, self._y * blend)
            if (top := np.abs(scores).max(initial=0)) < self._upper_bound:
                self._centre, self._upper_bound = blend, top
            signs = np.sign(scores)
            cutting = np.flatnonzero(
                signs * stump_scores(best, self._y * weights) > edge + SMALLEST_EPSILON / 2
            )
            if len(cutting) and self._upper_bound > edge + epsilon:
                return [
                    (best[place], best.graphs(place), float(signs[place]))
                    for place in cutting.tolist()
                ]
        return []


def offset_from_class_centre(holds: Bools, y: Floats) -> Floats:
    positive = y > 0
    shares = [
        np.count_nonzero(holds & own) / np.count_nonzero(own) for own in (positive, ~positive)
    ]
    return np.asarray(holds - np.where(positive, *shares))


def membership(squared_distance: Floats, decay: float) -> Floats:
    """φ, equation (4): a graph far from its class's centre is likely to be mislabelled."""
    return np.asarray(2 / (1 + np.exp(decay * np.sqrt(squared_distance))))


def vote_shares(members: Sequence[Member], member_weights: Floats) -> list[tuple[Pattern, float]]:
    """Each member's patterns with their weights in the whole ensemble's margin."""
    shares = member_weights if member_weights.any() else np.ones(len(members))
    return [
        (pattern, weight)
        for member, share in zip(members, shares / (shares.sum() or 1), strict=True)
        for pattern, weight in zip(member.patterns, (share * member.weights).tolist(), strict=True)
    ]


def member_margins(members: Sequence[Member], graphs: GraphBatch) -> Floats:
    """A column of margins for each member, from one pass of matching."""
    if not members:
        return np.empty((len(graphs), 0))
    holds = match_subgraphs(graphs, [pattern for member in members for pattern in member.patterns])
    parts = np.split(
        holds, np.cumsum([len(member.patterns) for member in members[:-1]], dtype=int), axis=1
    )
    return np.column_stack([m.margins(part) for m, part in zip(members, parts, strict=True)])
