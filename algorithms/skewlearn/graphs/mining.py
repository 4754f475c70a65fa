"""Frequent subgraph mining, as a function and as a preparation that learners share."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeGuard

from skewlearn.graphs.batch import GraphBatch, as_batch
from skewlearn.graphs.dfs_code import MAX_EDGES
from skewlearn.graphs.index import search_index
from skewlearn.graphs.patterns import PatternSet
from skewlearn.graphs.search import Search
from skewlearn.graphs.stumps import FrequentStumps, SearchedStumps, Stumps, budget_message
from skewlearn.settings import require_count, require_number

if TYPE_CHECKING:
    import networkx as nx

CHUNK_BUDGET = 100_000


def frequent_subgraphs(
    graphs: GraphBatch | Iterable[nx.Graph],
    min_support: float,
    min_edges: int = 0,
    max_edges: int | None = None,
    budget: int = 1_000_000,
) -> PatternSet:
    """Find every connected subgraph that at least `min_support` of the graphs hold, with gSpan.

    `min_support` is a share if it is a float and a count if it is an int. Patterns of no edges are
    single vertices. `budget` bounds the steps examined for each graph; if it runs out, the result
    holds the patterns up to the largest size that fitted, and its `complete` is false.

    >>> import networkx as nx
    >>> patterns = frequent_subgraphs([nx.path_graph(3), nx.cycle_graph(3)], 2, min_edges=1)
    >>> [len(pattern.edges) for pattern in patterns], patterns.supports.tolist()
    ([1, 2], [2, 2])
    """
    require_count("min_edges", min_edges, low=0)
    patterns = Mining(min_support, max_edges, budget).patterns(as_batch(graphs))
    if not patterns.complete:
        warnings.warn(budget_message(patterns), stacklevel=2)
    patterns = patterns.select(patterns.sizes >= min_edges)
    if not len(patterns):
        warnings.warn(f"no pattern reaches min_support={min_support}", stacklevel=2)
    return patterns


@dataclass(frozen=True)
class Mining:
    """The label-free preparation of a chunk. Learners with equal settings share its result."""

    min_support: float
    max_edges: int | None = None
    budget: int = CHUNK_BUDGET

    def __post_init__(self) -> None:
        if isinstance(self.min_support, Integral):
            require_count("min_support", self.min_support, low=0)
        else:
            require_number("min_support, as a share,", self.min_support, high=1)
        if self.max_edges is not None:
            require_count("max_edges", self.max_edges, low=0, high=MAX_EDGES)
        require_count("budget", self.budget, high=10**12)

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)  # a support of 1 is one graph, but 1.0 is all of them

    def __hash__(self) -> int:
        return hash(repr(self))

    def __call__(self, graphs: GraphBatch) -> PreparedGraphs:
        """With no minimum support the search needs labels, so only its index is made here."""
        if is_prepared(graphs, self):
            return graphs
        found = self.patterns(graphs).distinct() if self.min_support else search_index(graphs, 1)
        return prepared(graphs, self, found)

    def stumps(self, graphs: GraphBatch) -> Stumps:
        found = self(graphs).found
        if isinstance(found, PatternSet):
            return FrequentStumps(found)
        return SearchedStumps(graphs, found, self.max_edges, self.budget)

    def min_count(self, graphs: int) -> int:
        if isinstance(self.min_support, Integral):
            return max(int(self.min_support), 1)
        return max(math.ceil(round(self.min_support * graphs, 9)), 1)  # 0.07 * 100 is not 7

    def patterns(self, graphs: GraphBatch) -> PatternSet:
        min_count = self.min_count(len(graphs))
        index = search_index(graphs, min_count)
        search = Search(graphs, index, min_count, self.budget)
        if search.explore(MAX_EDGES if self.max_edges is None else self.max_edges):
            found = search.patterns()
            cut_off = self.max_edges is None and found.sizes.max(initial=0) == MAX_EDGES
            return replace(found, complete=not cut_off)
        # Cut short, a depth-first search has seen one corner of the tree. Small patterns from all
        # of it are worth more, so start again and go level by level.
        search, edges = Search(graphs, index, min_count, self.budget), 0
        while edges < (self.max_edges or MAX_EDGES) and search.explore(edges + 1):
            edges += 1
        found = search.patterns()
        return found.select(found.sizes <= edges)


@dataclass(frozen=True, eq=False, repr=False)
class PreparedGraphs(GraphBatch):
    """A batch with what a preparation found in it."""

    preparation: object
    found: Any


def prepared(graphs: GraphBatch, preparation: object, found: Any) -> PreparedGraphs:
    arrays = {field.name: getattr(graphs, field.name) for field in fields(GraphBatch)}
    return PreparedGraphs(**arrays, preparation=preparation, found=found)


def is_prepared(graphs: GraphBatch, preparation: object) -> TypeGuard[PreparedGraphs]:
    return isinstance(graphs, PreparedGraphs) and graphs.preparation == preparation
