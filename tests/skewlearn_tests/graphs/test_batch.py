import pickle

import networkx as nx
import numpy as np
import pytest

from naive_graphs import random_graphs
from skewlearn import GraphBatch


def assert_same(graphs, expected):
    assert len(graphs) == len(expected)
    assert all(nx.utils.graphs_equal(*pair) for pair in zip(graphs, expected, strict=True))


def test_graphs_survive_a_round_trip_slicing_and_joining():
    graphs = [*random_graphs(np.random.default_rng(0), 30, vertex_labels=9), nx.Graph()]
    batch = pickle.loads(pickle.dumps(GraphBatch.from_networkx(graphs)))
    assert_same(batch.to_networkx(), graphs)
    assert_same(batch[5:20:3], graphs[5:20:3])
    assert_same(batch[[7, 2, 7]], [graphs[7], graphs[2], graphs[7]])
    assert_same(batch[np.arange(31) > 27], graphs[28:])
    assert_same([batch[-2]], [graphs[-2]])
    assert_same(GraphBatch.concatenate([batch[:3], batch[3:3], batch[3:]]), graphs)


def test_labels_are_compared_as_text():
    graph = nx.Graph()
    graph.add_nodes_from((v, {"label": x}) for v, x in enumerate([6, 6.0, "6", np.int8(6)]))
    assert GraphBatch.from_networkx([graph]).vertex_names.tolist() == ["6"]


def test_labels_under_another_name_are_not_silently_lost():
    graph = nx.Graph()
    graph.add_node(0, element="C")
    with pytest.raises(ValueError, match=r"element.*vertex_label"):
        GraphBatch.from_networkx([graph])
    assert GraphBatch.from_networkx([graph], vertex_label="element")[0].nodes[0]["label"] == "C"


@pytest.mark.parametrize(
    ("labels", "edges", "message"),
    [
        ([0, 0], [[0, 2, 0]], "vertex that it lacks"),
        ([0, 0], [[-1, 0, 0]], "vertex that it lacks"),
        ([0, 0], [[0, 1, 0], [1, 0, 1]], "different labels"),
        ([0, 5], [[0, 1, 0]], "no name"),
        ([0], [[0, 1, 0]], "do not add up"),
    ],
)
def test_bad_arrays_never_reach_a_kernel(labels, edges, message):
    with pytest.raises(ValueError, match=message):
        GraphBatch.from_arrays([2], labels, [len(edges)], edges, "a", "xy")
