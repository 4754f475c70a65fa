"""Neighbour lists over a whole batch. An arc is an edge seen from one of its ends."""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Ints
from skewlearn.compiled import kernel
from skewlearn.graphs.batch import GraphBatch


class Adjacency(NamedTuple):
    """Vertices are numbered across the batch. Indices are unsigned, which numba reads faster."""

    first_arc: Ints  # vertex v's arcs are first_arc[v] to first_arc[v + 1]
    head: Ints  # the vertex that each arc leads to
    tag: Ints  # what the caller attached to each arc


def edge_ends(graphs: GraphBatch) -> tuple[Ints, Ints, Ints]:
    """Both ends and the label of every edge but the loops, which no pattern holds."""
    offset = np.repeat(graphs.vertex_start[:-1], np.diff(graphs.edge_start))
    one, other, label = graphs.edges.T
    proper = one != other if (one == other).any() else slice(None)
    return (one + offset)[proper], (other + offset)[proper], label[proper]


def adjacency(vertices: int, one: Ints, other: Ints, tag: Ints, reverse_tag: Ints) -> Adjacency:
    """List each edge from both ends, with `tag` leaving `one` and `reverse_tag` leaving `other`."""
    arcs = np.array([one, other, tag, reverse_tag], np.uint32)
    heads, tags = np.empty((2, 2 * len(one)), np.uint32)
    lists = Adjacency(np.zeros(vertices + 1, np.uint32), heads, tags)
    _place_arcs(lists, arcs)
    return lists


@kernel
def _place_arcs(lists: Adjacency, arcs: Ints) -> None:
    """A counting sort, which fills each vertex's list from its end."""
    for side in range(2):
        for tail in arcs[side]:
            lists.first_arc[tail] += 1
    for vertex in range(1, len(lists.first_arc)):
        lists.first_arc[vertex] += lists.first_arc[vertex - 1]
    for side in (1, 0):
        for edge in range(arcs.shape[1] - 1, -1, -1):
            lists.first_arc[arcs[side, edge]] -= 1
            place = lists.first_arc[arcs[side, edge]]
            lists.head[place], lists.tag[place] = arcs[1 - side, edge], arcs[2 + side, edge]
