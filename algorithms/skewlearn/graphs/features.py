"""Graphs as rows of a table, for learners that take only tables."""

from dataclasses import dataclass

import numpy as np

from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.mining import CHUNK_BUDGET, Mining, PreparedGraphs, is_prepared, prepared
from skewlearn.settings import require_count

FIRST_SUPPORT = 0.3


@dataclass(frozen=True)
class MostFrequent:
    """A preparation that finds a chunk's `count` most frequent distinct subgraphs."""

    count: int
    budget: int = CHUNK_BUDGET

    def __post_init__(self) -> None:
        require_count("n_subgraphs", self.count, high=20_000)

    def __call__(self, graphs: GraphBatch) -> PreparedGraphs:
        if is_prepared(graphs, self):
            return graphs
        support = max(int(FIRST_SUPPORT * len(graphs)), 2)
        while True:
            patterns = Mining(support, budget=self.budget).patterns(graphs).distinct()
            if len(patterns) >= self.count or support == 2 or not patterns.complete:
                order = np.argsort(-patterns.supports, kind="stable")
                return prepared(graphs, self, patterns.select(order[: self.count]))
            support = max(int(0.6 * support), 2)
