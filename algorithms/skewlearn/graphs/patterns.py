"""Subgraph patterns, and sets of them with the graphs that hold each."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from skewlearn.arrays import Array, Floats, Ints, Records
from skewlearn.compiled import kernel
from skewlearn.graphs.batch import labelled_graph

if TYPE_CHECKING:
    import networkx as nx

CODE_NODE = np.dtype(
    [
        ("first_graph", "i8"),
        ("support", "i4"),
        ("parent", "i4"),
        ("edges", "i4"),
        ("source", "i4"),
        ("target", "i4"),
        ("edge_label", "i4"),
        ("target_label", "i4"),
    ],
    align=True,
)


class Pattern(NamedTuple):
    """A connected subgraph. Each edge starts at a vertex that is 0 or is on an earlier edge."""

    vertices: tuple[str, ...]  # their labels
    edges: tuple[tuple[int, int, str], ...]  # two vertices and a label
    closed: int = 0  # the first so many vertices have no other edges, which matching ignores

    def to_networkx(self) -> nx.Graph:
        return labelled_graph(self.vertices, self.edges)


@dataclass(frozen=True, eq=False, repr=False)
class PatternSet:
    """Patterns found in a batch of graphs. It is a sequence of `Pattern`."""

    codes: Records  # a prefix tree of DFS codes
    members: Ints  # the nodes of that tree that are in the set
    graph_lists: Ints
    graph_count: int
    vertex_names: Array
    edge_names: Array
    complete: bool = True  # false if a budget ended the search

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Pattern]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} patterns in {self.graph_count} graphs>"

    def __getitem__(self, position: int) -> Pattern:
        node, vertices, edges = self.members[position], {}, []
        while node:
            _, _, node, size, source, target, edge_label, target_label = self.codes[node].item()
            vertices[target] = self.vertex_names[target_label]
            if size:
                edges.append((source, target, self.edge_names[edge_label]))
        return Pattern(tuple(vertices[v] for v in range(len(vertices))), tuple(reversed(edges)))

    @property
    def supports(self) -> Ints:
        """How many graphs hold each pattern."""
        return self.codes["support"][self.members]

    @property
    def sizes(self) -> Ints:
        """How many edges each pattern has."""
        return self.codes["edges"][self.members]

    def graphs(self, position: int) -> Ints:
        """The places in the batch of the graphs that hold one pattern."""
        first, support = self.codes[self.members[position]].item()[:2]
        return np.sort(self.graph_lists[first : first + support])

    def matrix(self) -> sparse.csc_array:
        """A boolean matrix with a row for each graph and a column for each pattern."""
        rows = np.concatenate([np.empty(0, np.int32), *map(self.graphs, range(len(self)))])
        starts = np.concatenate([[0], np.cumsum(self.supports)])
        shape = self.graph_count, len(self)
        return sparse.csc_array((np.ones(len(rows), bool), rows, starts), shape=shape)

    def select(self, positions: Array) -> PatternSet:
        return replace(self, members=self.members[positions])

    def totals(self, weights: Floats) -> Floats:
        """For each pattern, the sum of the weights of the graphs that hold it."""
        totals = np.empty(len(self))
        _sum_over_graphs(self.codes, self.members, self.graph_lists, weights, totals)
        return totals

    def distinct(self) -> PatternSet:
        """Of patterns held by the same graphs, only the smallest; sorted by size."""
        # Whole numbers this small add up exactly in any order, so two sums name a set of graphs.
        tokens = np.random.default_rng(0).integers(
            2**53 // (self.graph_count + 1), size=(2, self.graph_count)
        )
        names = self.totals(tokens[0].astype(float)) + 1j * self.totals(tokens[1].astype(float))
        by_size = np.argsort(self.sizes, kind="stable")
        _, first = np.unique(names[by_size], return_index=True)
        return self.select(by_size[np.sort(first)])


@kernel
def _sum_over_graphs(
    codes: Records, members: Ints, graph_lists: Ints, weights: Floats, totals: Floats
) -> None:
    for position in range(len(members)):
        node, total = codes[members[position]], 0.0
        for graph in graph_lists[node["first_graph"] : node["first_graph"] + node["support"]]:
            total += weights[graph]
        totals[position] = total
