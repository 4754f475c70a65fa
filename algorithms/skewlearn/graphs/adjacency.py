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
    proper = one != other
    return (one + offset)[proper], (other + offset)[proper], label[proper]


def adjacency(vertices: int, one: Ints, other: Ints, tag: Ints, reverse_tag: Ints) -> Adjacency:
    """List each edge from both ends, with `tag` leaving `one` and `reverse_tag` leaving `other`."""
    tails = np.concatenate([one, other])
    first_arc = np.zeros(vertices + 1, np.uint32)
    first_arc[1:] = np.cumsum(np.bincount(tails, minlength=vertices))
    lists = Adjacency(first_arc, np.empty(len(tails), np.uint32), np.empty(len(tails), np.uint32))
    tags = np.concatenate([tag, reverse_tag], dtype=np.int64)
    _place_arcs(lists, first_arc.copy(), tails, np.concatenate([other, one]), tags)
    return lists


@kernel
def _place_arcs(lists: Adjacency, free: Ints, tails: Ints, heads: Ints, tags: Ints) -> None:
    for arc in range(len(tails)):
        place = free[tails[arc]]
        free[tails[arc]] += 1
        lists.head[place] = heads[arc]
        lists.tag[place] = tags[arc]
