"""The label-free index that a subgraph search runs on.

An arc's *kind* is its three labels: tail, edge and head. gSpan works with any fixed order on kinds.
Ranking the rarest first roots each pattern at its rarest edge, which leaves few rival DFS codes to
test and keeps rare edges out of the searches that start from common ones.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from skewlearn.arrays import Bools, Ints, Records
from skewlearn.graphs.adjacency import Adjacency, adjacency, edge_ends
from skewlearn.graphs.batch import GraphBatch

KIND = np.dtype(
    [
        ("edge_label", "i4"),
        ("head_label", "i4"),
        ("rank", "i4"),  # 2r and 2r + 1 for the two directions of the r-th rarest edge
        ("reverse", "i4"),  # the kind of the same edge seen from its other end
    ]
)


class SearchIndex(NamedTuple):
    arcs: Adjacency  # tagged with their kinds
    kinds: Records  # sorted by tail label, then rank
    first_kind: Ints  # of each tail label
    vertices: Ints  # sorted by label, then graph
    first_vertex: Ints  # of each label, in `vertices`
    graph_of: Ints  # for each vertex
    graph_size: Ints
    is_unique: Bools  # whether a vertex is the only one with its label in its graph


def search_index(graphs: GraphBatch, min_count: int) -> SearchIndex:
    """Index the graphs without the edges that occur fewer than `min_count` times."""
    labels, label_count = graphs.vertex_labels.astype(np.int64), len(graphs.vertex_names)
    one, other, edge_label = edge_ends(graphs)
    frequency = np.bincount(labels, minlength=label_count)
    by_rarity = np.argsort(frequency, kind="stable")
    rarity = np.argsort(by_rarity)[labels]
    swap = rarity[one] > rarity[other]
    one, other = np.where(swap, other, one), np.where(swap, one, other)

    shape = (label_count or 1, len(graphs.edge_names) or 1, label_count or 1)
    triples = np.ravel_multi_index((labels[one], edge_label, labels[other]), shape)
    triple_of, distinct = pd.factorize(triples, sort=True)  # by hashing, which beats np.unique
    counts = np.bincount(triple_of)
    ranked = np.argsort(counts, kind="stable")[np.count_nonzero(counts < min_count) :]
    tail, edge, head = np.unravel_index(distinct[ranked], shape)
    kinds, first_kind, kind_of_rank = _kinds(tail, edge, head, shape[0])

    rank = np.full(len(distinct), -1)
    rank[ranked] = 2 * np.arange(len(ranked))
    edge_rank = rank[triple_of]
    kept = np.flatnonzero(edge_rank >= 0)
    kind = kind_of_rank[edge_rank[kept]]
    sizes = np.diff(graphs.vertex_start)
    vertices = np.argsort(labels.astype(np.min_scalar_type(label_count)), kind="stable")  # by radix
    graph_of = np.repeat(np.arange(len(graphs), dtype=np.uint32), sizes)
    changes = np.diff(labels[vertices] << 32 | graph_of[vertices], prepend=-1, append=-1) != 0
    is_unique = np.empty(len(labels), bool)
    is_unique[vertices] = changes[:-1] & changes[1:]
    return SearchIndex(
        arcs=adjacency(len(labels), one[kept], other[kept], kind, kinds["reverse"][kind]),
        kinds=kinds,
        first_kind=first_kind,
        vertices=vertices.astype(np.uint32),
        first_vertex=np.concatenate([[0], np.cumsum(frequency)]),
        graph_of=graph_of,
        graph_size=sizes,
        is_unique=is_unique,
    )


def _kinds(tail: Ints, edge: Ints, head: Ints, label_count: int) -> tuple[Records, Ints, Ints]:
    """Number both directions of the ranked edges. Between equal labels there is only one."""
    tails, heads = np.column_stack([tail, head]).ravel(), np.column_stack([head, tail]).ravel()
    ranks = np.arange(len(tails))
    ranks = ranks[(ranks % 2 == 0) | (tails != heads)]
    ranks = ranks[np.argsort(tails[ranks], kind="stable")]
    kind_of_rank = np.zeros(len(tails), np.int64)
    kind_of_rank[ranks] = np.arange(len(ranks))
    kinds = np.empty(len(ranks), KIND)
    kinds["edge_label"], kinds["head_label"], kinds["rank"] = edge[ranks // 2], heads[ranks], ranks
    kinds["reverse"] = kind_of_rank[ranks ^ (tails != heads)[ranks]]
    return kinds, np.searchsorted(tails[ranks], np.arange(label_count + 1)), kind_of_rank
