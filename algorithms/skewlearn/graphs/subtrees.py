"""Weisfeiler-Lehman subtrees (Shervashidze et al. 2011), with edge labels, named by hashes.

A name depends only on the labels' texts, so it is the same in every batch and process.
"""

import hashlib
from functools import lru_cache

import numpy as np

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.graphs.adjacency import edge_ends
from skewlearn.graphs.batch import GraphBatch


def subtree_names(graphs: GraphBatch, depth: int) -> Array:
    """[depth, vertex]: the name of all that lies within so many steps of the vertex."""
    one, other, label = edge_ends(graphs)
    tails, heads = np.concatenate([one, other]), np.concatenate([other, one])
    arcs = np.tile(text_hashes(graphs.edge_names)[label], 2)
    names = np.empty((depth + 1, len(graphs.vertex_labels)), np.uint64)
    names[0] = text_hashes(graphs.vertex_names)[graphs.vertex_labels]
    for level in range(depth):
        around = mixed(names[level])
        np.add.at(around, tails, mixed(3 * names[level][heads] + arcs))  # a sum ignores the order
        names[level + 1] = mixed(around)
    return names


def subtree_counts(graphs: GraphBatch, depth: int, columns: int) -> Floats:
    """[graph, column], where each subtree has the column that its name hashes to."""
    places = (subtree_names(graphs, depth) % np.uint64(columns)).astype(np.int64)
    cells = (owners(graphs) * columns + places).ravel()
    return np.bincount(cells, minlength=len(graphs) * columns).reshape(-1, columns).astype(float)


def owners(graphs: GraphBatch) -> Ints:
    """The graph of each vertex."""
    return np.repeat(np.arange(len(graphs)), np.diff(graphs.vertex_start))


def mixed(bits: Array) -> Array:
    """SplitMix64's finaliser."""
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ bits >> 31)


def text_hashes(texts: Array) -> Array:
    return np.fromiter(map(_text_hash, texts), np.uint64, len(texts))


@lru_cache(maxsize=2**16)
def _text_hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "little")
