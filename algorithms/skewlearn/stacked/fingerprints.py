"""A graph as a row of fixed width: its Weisfeiler-Lehman subtrees, each with its count.

An entry is a subtree's hashed column followed by its count. Zeros fill the rest of the row.
"""

import numpy as np

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.compiled import kernel, unsigned
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.subtrees import subtree_names

WIDTH = 512  # a graph with more distinct subtrees loses its deepest
COLUMNS = 2**18
BUCKETS = 2**14  # columns that are equal modulo this share an entry
COUNT_BITS = 7
MOST_COUNT = 2**COUNT_BITS - 1  # so that a graph's size fits 16 bits


def columns_of(names: Array) -> Ints:
    return (names % np.uint64(COLUMNS)).astype(np.int64)


def fingerprints(graphs: GraphBatch, depth: int) -> Floats:
    rows = np.zeros((len(graphs), WIDTH), np.uint32)
    # Bare labels count twice: in word graphs, few deeper subtrees ever recur.
    columns = columns_of(subtree_names(graphs, depth)[[0, *range(depth + 1)]])
    _fill(columns, graphs.vertex_start, np.zeros(BUCKETS, np.int64), rows)
    return rows.astype(float)


@kernel
def _fill(columns: Ints, vertex_start: Ints, places: Ints, rows: Array) -> None:
    for graph, row in enumerate(rows):
        size = 0
        for level in columns:
            for column in level[vertex_start[graph] : vertex_start[graph + 1]]:
                place = places[unsigned(column % BUCKETS)]  # left by an earlier graph, perhaps
                if place < size and (row[place] >> COUNT_BITS) % BUCKETS == column % BUCKETS:
                    row[place] += row[place] & MOST_COUNT < MOST_COUNT
                elif size < WIDTH:
                    places[unsigned(column % BUCKETS)], row[size] = size, column << COUNT_BITS | 1
                    size += 1
