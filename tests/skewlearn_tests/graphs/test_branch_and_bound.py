import networkx as nx
import numpy as np
import pytest

from naive_graphs import all_subgraphs, holds, random_graphs
from skewlearn import GEBoost, GraphBatch, frequent_subgraphs
from skewlearn.graphs.mining import Mining
from skewlearn.graphs.stumps import stump_scores


def clique(words):
    graph = nx.complete_graph(len(words))
    nx.set_node_attributes(graph, dict(enumerate(words)), "label")
    nx.set_edge_attributes(graph, "", "label")
    return graph


def assert_finds_the_best(graphs, graph_sets, rng):
    stumps = Mining(0).stumps(GraphBatch.from_networkx(graphs))
    for count in (1, 5, 3, 1):  # the tree is kept between rounds
        gains = rng.normal(size=len(graphs)) * (rng.random(len(graphs)) < 0.8)
        scores = sorted(abs(2 * gains[list(held)].sum() - gains.sum()) for held in graph_sets)
        best = stumps.strongest(gains, count, 0.0)
        assert np.abs(stump_scores(best, gains)) == pytest.approx(scores[::-1][:count])
        held = [place for place, graph in enumerate(graphs) if holds(graph, best[0].to_networkx())]
        assert best.graphs(0).tolist() == held
    assert stumps.shortfall() is None


@pytest.mark.parametrize("seed", range(20))
def test_the_best_scores_equal_exhaustive_enumeration(seed):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, 9, (3, 7), vertex_labels=1 + seed % 5, edge_labels=1 + seed % 2)
    assert_finds_the_best(graphs, {frozenset(held) for _, held in all_subgraphs(graphs)}, rng)


@pytest.mark.parametrize("seed", range(40))
def test_pruning_loses_no_set_among_near_copies_with_repeated_labels(seed):
    rng = np.random.default_rng(seed)
    template = clique([f"w{word}" for word in rng.integers(2 + seed % 7, size=6)])
    graphs = [
        template.edge_subgraph(e for e in template.edges if rng.random() < 0.6) for _ in range(7)
    ]
    graphs += graphs[:2]
    everything = frequent_subgraphs(graphs, 1)
    assert_finds_the_best(
        graphs, {tuple(everything.graphs(i)) for i in range(len(everything))}, rng
    )


@pytest.mark.parametrize("repeats", [0, 2])
def test_identical_titles_with_opposite_labels_do_not_exhaust_the_budget(repeats):
    rng = np.random.default_rng(0)
    titles = [list(rng.choice(300, 6, replace=False)) for _ in range(100)]
    titles += [[*range(12 - repeats), *range(repeats)]] * 2
    model = GEBoost(min_support=0, epsilon=0.001, budget=3000)
    assert model.fit(list(map(clique, titles)), [0, 1] * 51).events_ == []


def test_a_spent_budget_is_recorded_and_still_gives_a_model():
    graphs = [nx.complete_graph(12), nx.complete_graph(12), nx.path_graph(9)] * 10
    model = GEBoost(min_support=0).fit(graphs, [1, 0, 0] + [1, 1, 0] * 9)
    assert [event.kind for event in model.events_] == ["budget reached"]
    assert model.predict(graphs[1:3]).tolist() == [1, 0]
