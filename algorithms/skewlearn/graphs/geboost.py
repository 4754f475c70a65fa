"""gEBoost and gBoost on streams: Algorithm 3 of Pan et al. (2015)."""

from typing import Any

import numpy as np

from skewlearn.arrays import Bools, Floats, Ints
from skewlearn.base import Kind, StreamClassifier
from skewlearn.graphs.batch import GraphBatch, as_batch
from skewlearn.graphs.boosting import (
    Boosted,
    BoostingSettings,
    Member,
    boost,
    member_margins,
    vote_shares,
)
from skewlearn.graphs.evidence import PatternEvidence
from skewlearn.graphs.mining import CHUNK_BUDGET, Mining
from skewlearn.graphs.patterns import Pattern
from skewlearn.settings import require_count, require_flag, require_number, require_share

ERROR_RANGE = (0.01, 0.49)  # δ divides by the error, and favours the easy graphs above 0.5


class GEBoost(PatternEvidence, StreamClassifier):
    """Graph ensemble boosting for imbalanced, noisy, drifting streams of graphs.

    Each call to `partial_fit` or `test_then_train` is one chunk, and adds one boosted member.

    Parameters
    ----------
    n_estimators : k, the number of members kept.
    min_support : the share (float) or number (int) of a chunk's graphs that a pattern needs.
        With 0, each round searches all subgraphs by branch and bound.
    v : roughly the share of graphs that may fall inside the margin.
    epsilon : ε; boosting stops when no stump beats the LP's optimum by this much.
    stumps_per_round : l, the stumps added in each round.
    decay : τ, how fast membership falls with distance from the class centre.
    class_weight, membership, drift_weight : switches for β, φ and δ.
    max_edges, budget : limits on mining, as in `frequent_subgraphs`.
    random_state : unused, since the algorithm draws nothing at random.

    Examples
    --------
    >>> import networkx as nx
    >>> graphs = [nx.cycle_graph(3), nx.path_graph(4)] * 5
    >>> GEBoost().partial_fit(graphs, ["ring", "chain"] * 5).predict([nx.cycle_graph(3)])
    array(['ring'], dtype='<U5')

    References
    ----------
    Pan, Wu, Zhu and Zhang (2015). Graph ensemble boosting for imbalanced noisy graph stream
    classification. IEEE Transactions on Cybernetics 45(5).
    """

    takes = ("graphs",)
    max_classes = 2

    members_: list[Member]
    member_weights_: Floats  # α

    def __init__(
        self,
        n_estimators: int = 10,
        min_support: float = 0.15,
        v: float = 0.5,
        epsilon: float = 0.05,
        stumps_per_round: int = 25,
        decay: float = 0.1,
        class_weight: bool = True,
        membership: bool = True,
        drift_weight: bool = True,
        max_edges: int | None = None,
        budget: int = CHUNK_BUDGET,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.min_support = min_support
        self.v = v
        self.epsilon = epsilon
        self.stumps_per_round = stumps_per_round
        self.decay = decay
        self.class_weight = class_weight
        self.membership = membership
        self.drift_weight = drift_weight
        self.max_edges = max_edges
        self.budget = budget
        self.random_state = random_state

    def preparation(self, kind: Kind = "graphs") -> Mining:
        return Mining(self.min_support, self.max_edges, self.budget)

    def check_settings(self) -> None:
        self.preparation()
        require_count("n_estimators", self.n_estimators)
        require_share("v", self.v)
        require_number("epsilon", self.epsilon, high=1)
        require_count("stumps_per_round", self.stumps_per_round)
        require_number("decay", self.decay, high=1)
        for switch in ("class_weight", "membership", "drift_weight"):
            require_flag(switch, getattr(self, switch))

    def subgraph_weights(self) -> list[tuple[Pattern, float]]:
        return vote_shares(self.members_, self.member_weights_)

    def _start(self) -> None:
        self.members_, self.member_weights_ = [], np.empty(0)

    def _inputs(self, X: Any, learning: bool) -> GraphBatch:
        return as_batch(X)

    def _score(self, graphs: GraphBatch) -> Floats:
        return self._probabilities(member_margins(self.members_, graphs))

    def _learn(self, graphs: GraphBatch, codes: Ints) -> None:
        self._score_then_learn(graphs, codes)

    def _score_then_learn(self, graphs: GraphBatch, codes: Ints) -> Floats:
        margins = member_margins(self.members_, graphs)
        probabilities = self._probabilities(margins)
        if codes.min() == codes.max():
            self._report("one class", "a chunk with one class adds no member")
            return probabilities
        costs = self._costs(codes, wrong=probabilities.argmax(axis=1) != codes)
        (member, new_margins, _), shortfall = self.boost_chunk(graphs, codes, costs)
        if shortfall:
            self._report(*shortfall)
        if member.patterns:
            self.members_ = [*self.members_, member][-self.n_estimators :]
            margins = np.column_stack([margins, new_margins])[:, -self.n_estimators :]
        right = (margins > 0) == codes[:, None]
        self.member_weights_ = np.average(right, axis=0, weights=class_weight(codes))
        return probabilities

    def _costs(self, codes: Ints, wrong: Bools) -> Floats:
        """βδ: what each graph pays for falling inside the margin."""
        costs = np.ones(len(codes))
        if self.class_weight:
            costs *= class_weight(codes)
        if self.drift_weight and self.members_:
            costs *= drift_weight(wrong)
        return costs

    def boost_chunk(
        self, graphs: GraphBatch, codes: Ints, costs: Floats
    ) -> tuple[Boosted, tuple[str, str] | None]:
        """Algorithm 1 with these settings, and an event to report if mining fell short."""
        stumps, decay = self.preparation().stumps(graphs), self.decay if self.membership else 0.0
        settings = BoostingSettings(self.v, self.epsilon, self.stumps_per_round, decay)
        return boost(stumps, 2.0 * codes - 1, costs, settings), stumps.shortfall()

    def _probabilities(self, margins: Floats) -> Floats:
        """The weighted vote of line 19. If every weight is 0, the members count equally."""
        if not self.members_:
            return np.full((len(margins), len(self.classes_)), 1 / len(self.classes_))
        weights = self.member_weights_ if self.member_weights_.any() else None
        positive = np.clip((np.average(margins, axis=1, weights=weights) + 1) / 2, 0, 1)
        return np.column_stack([1 - positive, positive])


class GBoost(GEBoost):
    """gBoost+Stream: gEBoost's booster and ensemble with β = φ = δ = 1 (Saigo et al. 2009)."""

    def __init__(
        self,
        n_estimators: int = 10,
        min_support: float = 0.15,
        v: float = 0.05,
        epsilon: float = 0.05,
        stumps_per_round: int = 25,
        max_edges: int | None = None,
        budget: int = CHUNK_BUDGET,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            n_estimators,
            min_support,
            v,
            epsilon,
            stumps_per_round,
            class_weight=False,
            membership=False,
            drift_weight=False,
            max_edges=max_edges,
            budget=budget,
            random_state=random_state,
        )


class BalancedGBoost(GBoost):
    """gBoost-b+Stream: gBoost on each chunk's minority and as many of its other graphs."""

    def _start(self) -> None:
        super()._start()
        self.rng_ = np.random.default_rng(self.random_state)

    def _costs(self, codes: Ints, wrong: Bools) -> Floats:
        counts, costs = np.bincount(codes), np.ones(len(codes))
        majority = np.flatnonzero(codes == counts.argmax())
        costs[self.rng_.choice(majority, counts.max() - counts.min(), replace=False)] = 0
        return costs


def class_weight(codes: Ints) -> Floats:
    """β = negatives/positives for the rarer class, and 1 for the other."""
    counts = np.bincount(codes)
    return np.asarray(counts.max() / counts[codes])


def drift_weight(wrong: Bools) -> Floats:
    """δ, lines 10 to 12: more weight where the ensemble errs. Its mean is 1, not its sum."""
    error = np.clip(wrong.mean(), *ERROR_RANGE)
    weights = np.where(wrong, np.sqrt((1 - error) / error), np.sqrt(error / (1 - error)))
    return np.asarray(weights / weights.mean())
