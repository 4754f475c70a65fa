"""Slow, plain twins of the graph kernels, on networkx alone."""

from collections import defaultdict
from itertools import combinations

import networkx as nx
from networkx.algorithms.isomorphism import GraphMatcher


def random_graphs(rng, count, vertices=(1, 7), edges=7, vertex_labels=2, edge_labels=2):
    graphs = []
    for _ in range(count):
        size = int(rng.integers(*vertices))
        graph = nx.gnm_random_graph(size, rng.integers(edges + 1), seed=int(rng.integers(2**31)))
        for vertex in graph:
            graph.nodes[vertex]["label"] = f"v{rng.integers(vertex_labels)}"
        for edge in graph.edges:
            graph.edges[edge]["label"] = f"e{rng.integers(edge_labels)}"
        graphs.append(graph)
    return graphs


def same_label(one, other):
    return one["label"] == other["label"]


def isomorphic(one, other):
    return nx.is_isomorphic(one, other, node_match=same_label, edge_match=same_label)


def holds(graph, pattern):
    return GraphMatcher(graph, pattern, same_label, same_label).subgraph_is_monomorphic()


def invariant(graph):
    ends = {v: (label, graph.degree[v]) for v, label in graph.nodes(data="label")}
    edges = [(*sorted([ends[a], ends[b]]), label) for a, b, label in graph.edges(data="label")]
    return tuple(sorted(ends.values())), tuple(sorted(edges))


def connected_subgraphs(graph):
    yield from (graph.subgraph([vertex]).copy() for vertex in graph)
    for size in range(1, graph.number_of_edges() + 1):
        for edges in combinations(graph.edges, size):
            if nx.is_connected(subgraph := graph.edge_subgraph(edges).copy()):
                yield subgraph


def all_subgraphs(graphs):
    """Every connected pattern once, with the set of graphs that hold it."""
    found = defaultdict(list)
    for place, graph in enumerate(graphs):
        for subgraph in connected_subgraphs(graph):
            alike = found[invariant(subgraph)]
            holders = next((held for known, held in alike if isomorphic(known, subgraph)), None)
            if holders is None:
                alike.append((subgraph, {place}))
            else:
                holders.add(place)
    return [pair for alike in found.values() for pair in alike]
