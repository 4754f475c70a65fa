import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest

from naive_graphs import all_subgraphs, holds, invariant, isomorphic, random_graphs
from skewlearn import GraphBatch, Pattern, frequent_subgraphs, match_subgraphs
from skewlearn.graphs.mining import Mining
from skewstream import read_stream


@pytest.mark.parametrize("seed", range(24))
def test_patterns_and_supports_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, 8, edges=8, vertex_labels=1 + seed % 3, edge_labels=1 + seed % 2)
    count = 1 + seed % 4
    expected = [pair for pair in all_subgraphs(graphs) if len(pair[1]) >= count]
    patterns = frequent_subgraphs(graphs, count)
    assert len(patterns) == len(expected)
    found = [(invariant(p.to_networkx()), p.to_networkx()) for p in patterns]
    for subgraph, holders in expected:
        key = invariant(subgraph)
        (place,) = [i for i, (k, g) in enumerate(found) if k == key and isomorphic(g, subgraph)]
        assert patterns.graphs(place).tolist() == sorted(holders)
        assert patterns.supports[place] == len(holders)


def test_connected_graphs_up_to_six_vertices_are_each_found_once_in_a_clique():
    atlas = [g for g in nx.graph_atlas_g()[1:] if len(g) <= 6 and nx.is_connected(g)]
    assert len(frequent_subgraphs([nx.complete_graph(6)], 1)) == len(atlas) == 143


def test_graphs_of_over_64_vertices():
    patterns = frequent_subgraphs([nx.cycle_graph(130), nx.path_graph(150)], 1, budget=10**7)
    assert len(patterns) == 151  # the paths of 1 to 150 vertices, and the ring
    assert np.count_nonzero(patterns.supports == 2) == 130


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("formats/Chemical_340.txt", {170: 34, 68: 190, 34: 844, 17: 3608}),
        ("graphs/NCI-H23-sample.zip", {225: 679, 0.15: 679, 75: 6198, 0.02: 43080}),
    ],
)
def test_counts_equal_those_of_gbolt_and_gaston(shared, file, counts):
    graphs = read_stream(shared / "data" / file).X[:1500]
    assert {s: len(frequent_subgraphs(graphs, s, min_edges=1)) for s in counts} == counts


def test_support_is_a_share_or_a_count_of_graphs():
    graphs = [nx.star_graph(5)] * 7 + [nx.empty_graph(1)] * 93
    assert len(frequent_subgraphs(graphs, 0.07)) == len(frequent_subgraphs(graphs, 1)) == 6
    assert len(frequent_subgraphs(graphs, 8)) == len(frequent_subgraphs(graphs, 1.0)) == 1
    assert frequent_subgraphs(graphs, 7, min_edges=2, max_edges=3).sizes.tolist() == [2, 3]
    assert Mining(1) != Mining(1.0)
    with pytest.raises(ValueError, match="min_support"):
        frequent_subgraphs(graphs, 15.0)


@pytest.mark.parametrize("graphs", [[], [nx.Graph()], [nx.path_graph(2)]])
def test_a_support_that_leaves_no_pattern_is_reported(graphs):
    with pytest.warns(UserWarning, match="no pattern reaches min_support=2"):
        assert len(frequent_subgraphs(graphs, 2)) == 0


def test_a_budget_ends_an_explosion_with_all_the_small_patterns():
    graphs = [nx.complete_graph(12)] * 3
    with pytest.warns(UserWarning, match="budget"):
        patterns = frequent_subgraphs(graphs, 3, budget=100_000)
    assert not patterns.complete
    assert list(patterns) != []
    assert set(patterns) == set(frequent_subgraphs(graphs, 3, max_edges=patterns.sizes.max()))


def test_distinct_keeps_the_smallest_pattern_for_each_set_of_graphs():
    patterns = frequent_subgraphs(random_graphs(np.random.default_rng(1), 12), 2)
    smallest = {}
    for place in np.argsort(-patterns.sizes):
        smallest[tuple(patterns.graphs(place))] = patterns.sizes[place]
    distinct = patterns.distinct()
    assert len(distinct) == len(smallest) < len(patterns)
    assert {tuple(distinct.graphs(i)): size for i, size in enumerate(distinct.sizes)} == smallest


@pytest.mark.parametrize("seed", range(6))
def test_matching_equals_networkx(seed):
    rng = np.random.default_rng(seed)
    seen = random_graphs(rng, 10, edges=9, vertex_labels=1 + seed % 3, edge_labels=1 + seed % 2)
    unseen = random_graphs(rng, 12, vertices=(1, 9), edges=16)
    mined = frequent_subgraphs(seen, 1)
    assert (match_subgraphs(seen, mined) == mined.matrix().toarray()).all()
    patterns = [mined[place] for place in rng.integers(len(mined), size=40)]
    expected = [[holds(graph, pattern.to_networkx()) for pattern in patterns] for graph in unseen]
    assert match_subgraphs(unseen, patterns).tolist() == expected


def test_a_malformed_pattern_is_refused():
    graphs = GraphBatch.from_networkx([nx.path_graph(3)])
    for edges in [(), ((1, 0, ""),), ((0, 2, ""),)]:
        with pytest.raises(ValueError, match="Pattern"):
            match_subgraphs(graphs, [Pattern(("", ""), edges)])


@pytest.mark.parametrize("environment", [{}, {"NUMBA_DISABLE_JIT": "1"}])
def test_kernels_work_from_a_warm_cache_and_without_the_compiler(environment):
    program = """
import networkx as nx, skewlearn
patterns = skewlearn.frequent_subgraphs([nx.complete_graph(5)], 1)
print(len(patterns), skewlearn.match_subgraphs([nx.cycle_graph(5)], patterns).sum())"""
    frequent_subgraphs([nx.path_graph(2)], 1)
    output = subprocess.check_output([sys.executable, "-c", program], env=os.environ | environment)
    assert output.split() == [b"31", b"6"]
