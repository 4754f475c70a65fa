"""Which graphs hold which patterns, found in one walk of the patterns' shared prefix tree."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from skewlearn.arrays import Bools, Ints, Records
from skewlearn.compiled import inlined, kernel
from skewlearn.graphs.adjacency import Adjacency, adjacency, edge_ends
from skewlearn.graphs.batch import GraphBatch, as_batch
from skewlearn.graphs.patterns import Pattern

if TYPE_CHECKING:
    import networkx as nx

NONE = -1

PREFIX = np.dtype(
    [
        ("parent", "i4"),
        ("first_child", "i4"),
        ("next_sibling", "i4"),
        ("source", "i4"),  # the last edge
        ("target", "i4"),
        ("forward", "i4"),  # whether that edge brings in its target
        ("tag", "u4"),  # its label and its target's
        ("column", "i4"),  # of the pattern that ends here, or NONE
        ("patterns", "i4"),  # that end here or below
        ("cursor", "u4"),  # the next arc to try
    ]
)


class Walk(NamedTuple):
    prefixes: Records
    missing: Ints  # for each prefix, the patterns at or below it not yet found in this graph
    image: Ints  # the graph's vertex for each of the pattern's
    used: Bools  # for each vertex of the batch


def match_subgraphs(graphs: GraphBatch | Iterable[nx.Graph], patterns: Iterable[Pattern]) -> Bools:
    """A matrix with a row for each graph, true in the column of each pattern that it holds."""
    batch = as_batch(graphs)
    column_of: dict[Pattern, int] = {}
    columns = [column_of.setdefault(pattern, len(column_of)) for pattern in patterns]
    if len(batch.vertex_names) * len(batch.edge_names) >= 2**32:
        raise ValueError("vertex labels times edge labels exceed 4 billion; use smaller batches")
    prefixes, roots = _prefix_tree(list(column_of), batch)
    one, other, label = edge_ends(batch)
    labels, base = batch.vertex_labels, label.astype(np.int64) * len(batch.vertex_names)
    arcs = adjacency(len(labels), one, other, base + labels[other], base + labels[one])
    walk = Walk(
        prefixes,
        np.empty(len(prefixes), np.int32),
        np.empty(prefixes["target"].max(initial=0) + 1, np.uint32),
        np.zeros(len(labels), bool),
    )
    found = np.zeros((len(batch), len(column_of)), bool)
    _match(arcs, batch.vertex_start, roots[labels], walk, found)
    return found[:, columns]


def _prefix_tree(patterns: Sequence[Pattern], batch: GraphBatch) -> tuple[Records, Ints]:
    """The tree, and its root for each vertex label. Patterns with unknown labels are left out."""
    vertex_code = {name: code for code, name in enumerate(batch.vertex_names)}
    edge_code = {name: code for code, name in enumerate(batch.edge_names)}
    node_of: dict[tuple[int, ...], int] = {}
    ends = {}
    for column, pattern in enumerate(patterns):
        steps = _steps(pattern, vertex_code, edge_code)
        node = NONE
        for step in steps:
            node = node_of.setdefault((node, *step), len(node_of))
        if steps:
            ends[node] = column

    prefixes = np.zeros(len(node_of), PREFIX)
    roots = np.full(len(vertex_code), NONE, np.int32)
    first_child, next_sibling = [NONE] * len(node_of), [NONE] * len(node_of)
    below = [int(node in ends) for node in range(len(node_of))]
    for (parent, source, target, forward, tag), node in reversed(node_of.items()):
        if parent == NONE:
            roots[tag] = node
        else:
            next_sibling[node], first_child[parent] = first_child[parent], node
            below[parent] += below[node]
        links = parent, first_child[node], next_sibling[node]
        prefixes[node] = (
            *links,
            source,
            target,
            forward,
            tag,
            ends.get(node, NONE),
            below[node],
            0,
        )
    return prefixes, roots


def _steps(
    pattern: Pattern, vertex_code: dict[str, int], edge_code: dict[str, int]
) -> list[tuple[int, int, int, int]]:
    """(source, target, forward, tag) for the first vertex and each edge."""
    labels = [vertex_code.get(label, NONE) for label in pattern.vertices]
    if NONE in labels or any(label not in edge_code for _, _, label in pattern.edges):
        return []
    steps, size = [(0, 0, 1, labels[0])], 1
    for source, target, label in pattern.edges:
        if not (0 <= source < size and 0 <= target <= size):
            raise ValueError(f"the edges of {pattern} do not meet its vertices in order")
        tag = edge_code[label] * len(vertex_code) + labels[target]
        steps.append((source, target, target == size, tag))
        size += target == size
    if size != len(labels):
        raise ValueError(f"{pattern} is not connected")
    return steps


@kernel
def _match(arcs: Adjacency, vertex_start: Ints, root_of: Ints, walk: Walk, found: Bools) -> None:
    for graph in range(len(vertex_start) - 1):
        for node in range(len(walk.prefixes)):
            walk.missing[node] = walk.prefixes[node]["patterns"]
        for vertex in range(vertex_start[graph], vertex_start[graph + 1]):
            if root_of[vertex] != NONE and walk.missing[root_of[vertex]]:
                walk.image[0], walk.used[vertex] = vertex, True
                _backtrack(arcs, root_of[vertex], walk, found[graph])
                walk.used[vertex] = False


@inlined
def _backtrack(arcs: Adjacency, root: int, walk: Walk, found: Bools) -> None:
    """Try every way to grow the root's vertex into a pattern that is still missing."""
    node, embedded = root, True
    while True:
        prefix = walk.prefixes[node]
        if embedded:
            _record(walk, node, found)
        following = prefix["first_child"] if embedded else prefix["next_sibling"]
        while following != NONE and not walk.missing[following]:
            following = walk.prefixes[following]["next_sibling"]
        if following != NONE:
            node, prefix = following, walk.prefixes[following]
            prefix["cursor"] = arcs.first_arc[walk.image[prefix["source"]]]
        else:
            node = node if embedded else prefix["parent"]
            if node == root:
                return
            prefix = walk.prefixes[node]
            if prefix["forward"]:
                walk.used[walk.image[prefix["target"]]] = False
        embedded = walk.missing[node] > 0 and _take_next_arc(arcs, walk, node)


@inlined
def _take_next_arc(arcs: Adjacency, walk: Walk, node: int) -> bool:
    prefix = walk.prefixes[node]
    for arc in range(prefix["cursor"], arcs.first_arc[walk.image[prefix["source"]] + 1]):
        if arcs.tag[arc] != prefix["tag"]:
            continue
        head = arcs.head[arc]
        if not walk.used[head] if prefix["forward"] else head == walk.image[prefix["target"]]:
            prefix["cursor"] = arc + 1
            walk.image[prefix["target"]], walk.used[head] = head, True
            return True
    return False


@inlined
def _record(walk: Walk, node: int, found: Bools) -> None:
    column = walk.prefixes[node]["column"]
    if column != NONE and not found[column]:
        found[column] = True
        while node != NONE:
            walk.missing[node] -= 1
            node = walk.prefixes[node]["parent"]
