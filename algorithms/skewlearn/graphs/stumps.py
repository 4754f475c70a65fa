"""Where a boosting round gets its best stumps: from mined patterns, or from a search."""

from typing import Protocol

import numpy as np

from skewlearn.arrays import Floats
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.bounds import LEADER, Goal
from skewlearn.graphs.dfs_code import MAX_EDGES
from skewlearn.graphs.index import SearchIndex
from skewlearn.graphs.patterns import PatternSet
from skewlearn.graphs.search import Search

# Small patterns raise the bar cheaply, and are the ones to have if the budget runs out.
DEEPENING = (0, 1, 2, 4, 8)


class Stumps(Protocol):
    def strongest(self, gains: Floats, count: int, floor: float) -> PatternSet:
        """The `count` best patterns by equation (6). Those below `floor` may be left out."""

    def shortfall(self) -> tuple[str, str] | None:
        """An event to report if the patterns were not all that they should be."""


def stump_scores(patterns: PatternSet, gains: Floats) -> Floats:
    """Equation (6) with π = 1, where `gains` is yμ. The other stump scores the negative."""
    return np.asarray(2 * patterns.totals(gains) - gains.sum())


class FrequentStumps:
    def __init__(self, patterns: PatternSet) -> None:
        self._patterns = patterns

    def strongest(self, gains: Floats, count: int, floor: float) -> PatternSet:
        order = np.argsort(-np.abs(stump_scores(self._patterns, gains)), kind="stable")
        return self._patterns.select(order[:count])

    def shortfall(self) -> tuple[str, str] | None:
        if not self._patterns.complete:
            return "budget reached", budget_message(self._patterns)
        if not len(self._patterns):
            return "no pattern", "no pattern reaches min_support; lower it, or set it to 0"
        return None


class SearchedStumps:
    """Algorithm 2. The explored tree is kept, so later rounds mostly score it again."""

    def __init__(
        self, graphs: GraphBatch, index: SearchIndex, max_edges: int | None, budget: int
    ) -> None:
        self._search = Search(graphs, index, 1, budget)
        deepest = MAX_EDGES if max_edges is None else max_edges
        self._depths = [*(depth for depth in DEEPENING if depth < deepest), deepest]
        self._singled_out = np.zeros(len(graphs), bool)
        vertices = self._search.patterns()
        self._singled_out[
            vertices.graph_lists[vertices.codes["first_graph"][vertices.codes["support"] == 1]]
        ] = True

    def strongest(self, gains: Floats, count: int, floor: float) -> PatternSet:
        leaders = np.zeros(count, LEADER)
        leaders["score"] = floor
        for depth in self._depths:
            self._search.explore(depth, Goal(gains, gains.sum(), leaders, self._singled_out))
        return self._search.patterns(leaders["node"][leaders["node"] > 0])

    def shortfall(self) -> tuple[str, str] | None:
        advice = "the search spent its budget; raise budget, or set min_support or max_edges"
        return None if self._search.complete else ("budget reached", advice)


def budget_message(patterns: PatternSet) -> str:
    return (
        f"mining spent its budget, so patterns stop at {patterns.sizes.max(initial=0)} edges; "
        "raise min_support or budget, or set max_edges"
    )
