"""Runs the compiled search: gives it memory as it asks, within a budget, and reads its tree."""

import numpy as np

from skewlearn.arrays import Array, Ints
from skewlearn.graphs import gspan
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.bounds import Goal, no_goal
from skewlearn.graphs.dfs_code import empty_code
from skewlearn.graphs.embeddings import empty_stack
from skewlearn.graphs.index import SearchIndex
from skewlearn.graphs.patterns import CODE_NODE, PatternSet

# A budget counts steps for each graph, so a large batch is not cut short for its size alone.
# Memory follows it: a step on the stack takes about 40 bytes, and so does a node of the tree.
SMALLEST_BUDGETED_BATCH = 1000
BUDGET_PER_STACK_STEP = 40
BUDGET_PER_NODE = 200
BUDGET_PER_LISTED_GRAPH = 8


class Search:
    """The explored part of one batch's DFS code tree."""

    def __init__(self, graphs: GraphBatch, index: SearchIndex, min_count: int, budget: int) -> None:
        self._graphs, self._index, self._min_count = graphs, index, min_count
        self._max_work = budget * max(len(graphs), SMALLEST_BUDGETED_BATCH)
        self._stack = empty_stack(2**16 + 16 * len(index.arcs.head))
        self._code = empty_code()
        self._tree = _single_vertices(index, min_count)
        self.complete = True

    def explore(self, max_edges: int, goal: Goal | None = None) -> bool:
        """Grow the tree to patterns of `max_edges`. False if the budget has run out."""
        path = np.zeros(len(self._stack.levels), np.int64)
        # With a goal, a pattern that only one graph holds is a leaf, so it is not passed down.
        min_count, goal = (2, goal) if goal else (self._min_count, no_goal())
        while True:
            limits = gspan.Limits(
                min_count, max_edges, self._max_work * self.complete, len(goal.leaders) > 0
            )
            outcome = gspan.explore(
                self._index, self._tree, self._stack, self._code, path, limits, goal
            )
            if outcome == gspan.DONE:
                return self.complete
            self.complete = self._make_room(outcome)

    def patterns(self, members: Ints | None = None) -> PatternSet:
        """These nodes of the tree, or all."""
        tally = self._tree.tally[0]
        nodes = self._tree.nodes[: tally["nodes"]]
        codes = np.zeros(len(nodes), CODE_NODE)
        for field in ("first_graph", "support", "parent", "edges", "source", "target"):
            codes[field] = nodes[field]
        vertices = 1 + nodes[0]["children"]
        kinds = self._index.kinds[nodes["kind"][vertices:]]
        codes["edge_label"][vertices:] = kinds["edge_label"]
        codes["target_label"] = np.concatenate([nodes["kind"][:vertices], kinds["head_label"]])
        return PatternSet(
            codes,
            np.arange(1, len(codes)) if members is None else members.copy(),
            self._tree.graphs[: tally["graphs"]],
            len(self._graphs),
            self._graphs.vertex_names,
            self._graphs.edge_names,
            self.complete,
        )

    def _make_room(self, outcome: int) -> bool:
        nodes, graphs, tally = self._tree
        if outcome == gspan.STACK_FULL:
            size = min(4 * len(self._stack.steps), self._max_work // BUDGET_PER_STACK_STEP, 2**31)
            if size <= len(self._stack.steps):
                return False
            self._stack = empty_stack(size)
        elif outcome == gspan.NODES_FULL and len(nodes) < self._max_work // BUDGET_PER_NODE:
            self._tree = gspan.Tree(_enlarged(nodes), graphs, tally)
        elif (
            outcome == gspan.LISTS_FULL and len(graphs) < self._max_work // BUDGET_PER_LISTED_GRAPH
        ):
            self._tree = gspan.Tree(nodes, _enlarged(graphs), tally)
        else:
            return False
        return True


def _enlarged(array: Array) -> Array:
    larger = np.empty(2 * len(array), array.dtype)
    larger[: len(array)] = array
    return larger


def _single_vertices(index: SearchIndex, min_count: int) -> gspan.Tree:
    """A tree with a node for each frequent vertex label."""
    label = np.repeat(np.arange(len(index.first_vertex) - 1), np.diff(index.first_vertex))
    graph = index.graph_of[index.vertices]
    first_in_graph = np.diff(label << 32 | graph, prepend=-1) != 0
    supports = np.bincount(label[first_in_graph])
    frequent = np.flatnonzero(supports >= min_count)
    listed = graph[first_in_graph]

    nodes = np.zeros(2**13 + 2 * len(frequent), gspan.NODE)
    nodes[0]["first_child"], nodes[0]["children"] = 1, len(frequent)
    roots = nodes[1 : 1 + len(frequent)]
    roots["kind"], roots["support"], roots["first_child"] = (
        frequent,
        supports[frequent],
        gspan.UNEXPANDED,
    )
    roots["first_graph"] = (np.cumsum(supports) - supports)[frequent]
    graphs = np.empty(2**16 + 16 * len(graph), np.uint32)
    graphs[: len(listed)] = listed
    return gspan.Tree(nodes, graphs, np.array([(1 + len(frequent), len(listed), 0)], gspan.TALLY))
