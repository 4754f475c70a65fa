import pickle
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.special import log_softmax, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score

from skewlearn import (
    Auto,
    CostSensitiveARF,
    GEBoost,
    GraphBatch,
    GraphStack,
    TableStack,
    match_subgraphs,
)
from skewlearn.graphs.subtrees import owners, subtree_names
from skewlearn.stacked.fingerprints import BUCKETS, fingerprints
from skewlearn.stacked.kernel_ridge import KernelRidge
from skewlearn.stacked.linear import Linear, SparseRows
from skewlearn.stacked.nearness import Nearness
from skewlearn.stacked.stacker import Stacker
from skewlearn.table import Lesson
from skewstream import Difficulty, Motifs, read_stream


def lesson(rows, labels):
    return Lesson(rows, rows, np.asarray(labels, np.int64), 0, True)


def min_max_kernel(graphs):
    names = subtree_names(graphs, 2)[[0, 0, 1, 2]] % BUCKETS
    bags = [
        Counter(names[:, owners(graphs) == place].ravel().tolist()) for place in range(len(graphs))
    ]
    return np.array([[(a & b).total() / (a | b).total() for b in bags] for a in bags])


def test_the_kernel_learner_stays_near_the_exact_solution_on_its_memory():
    stream = Motifs(length=260, positive_rate=0.3, drifts=0)
    rows, y, kernel = fingerprints(stream.X, 2), stream.y, min_max_kernel(stream.X)
    learner = KernelRidge(100, 2)
    learner.run(lesson(rows[:200], y[:200]), np.ones(200))
    memory = learner._memory
    kept = memory.arrivals - 1
    assert sorted(kept) == sorted(
        np.concatenate([np.flatnonzero(y[:200] == c)[-n:] for c, n in enumerate(memory.held)])
    )
    assert abs(memory.held[0] - memory.held[1]) <= 2
    system = kernel[np.ix_(kept, kept)] + np.eye(100)
    assert memory.residuals[1] == pytest.approx(y[kept] - system @ memory.duals[1], abs=1e-4)

    bordered = np.block([[system, np.ones((100, 1))], [np.ones((1, 100)), 0]])
    *duals, constant = np.linalg.solve(bordered, np.append(y[kept], 0))
    scoring = Lesson(rows[200:], rows[:0], np.empty(0, np.int64), 0, False)
    scores = pickle.loads(pickle.dumps(learner)).run(scoring, np.empty(0))[:, 1]
    assert scores == pytest.approx(kernel[200:, kept] @ duals + constant, abs=0.06)


def test_nearness_equals_a_plain_search():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 3)) * [1, 10, 100], rng.integers(2, size=300)
    measures = Nearness(32, 3, 3, 2).run(lesson(X, y))
    for step in range(100, 300):
        for label in (0, 1):
            earlier = np.flatnonzero(y[:step] == label)
            distances = ((X[earlier] - X[step]) ** 2 / X[:step].var(axis=0)).mean(axis=1) + 1e-3
            latest = 9 + (len(earlier) - 1) % 8
            parts = (
                np.append(distances[-16 - latest :], [np.inf] * (16 - latest))
                .reshape(4, 8)
                .min(axis=0)
            )
            expected = [
                np.log(parts.min()),
                np.log(parts).mean(),
                np.log(distances[-latest:].min()),
            ]
            assert -measures[step, label] == pytest.approx(expected)


def test_the_linear_expert_equals_a_plain_loop():
    rng = np.random.default_rng(0)
    X, y, priors = rng.normal(size=(200, 4)), rng.integers(3, size=200), rng.normal(size=(200, 3))
    rows = SparseRows(np.tile(np.arange(4, dtype=np.int32), (200, 1)), X)
    found = Linear(4, 3, 0.3, 0.9).run(lesson(X, y), rows, rows, priors)
    weights, faded = np.zeros((5, 3)), 0
    for step, row in enumerate(np.column_stack([X, np.ones(200)])):
        assert found[step] == pytest.approx(log_softmax(row @ weights), abs=1e-6)
        gradient = np.outer(row, softmax(row @ weights + priors[step]) - np.eye(3)[y[step]])
        faded = 0.9 * faded + np.sum(gradient**2)
        weights -= 0.3 * gradient / np.sqrt(faded)


def test_the_stacker_tends_to_balanced_logistic_regression():
    rng = np.random.default_rng(0)
    y = (rng.random(30_000) < 0.1).astype(int)
    evidence = rng.normal(size=(len(y), 2, 2)) + y[:, None, None] * [[-0.5, 0], [1, 0.3]]
    priors = np.tile(np.log([0.9, 0.1]), (len(y), 1))
    chances = Stacker([0.0, 0.0], 0).run(lesson(np.empty((len(y), 0)), y), evidence, priors)
    flat = evidence.reshape(len(y), -1)
    expected = LogisticRegression(class_weight="balanced").fit(flat, y).predict_proba(flat)
    assert np.abs(chances - expected)[-2000:].mean() < 0.03


def test_the_table_learner_beats_csarf_on_rare_examples():
    stream = Difficulty("StaticIm10_Split5+Im1+Rare80", length=60_000, seed=3)
    g_means = [
        np.sqrt(recall_score(stream.y, scores.argmax(axis=1), average=None).prod())
        for learner in (TableStack, CostSensitiveARF)
        for scores in [learner(random_state=0).test_then_train(stream.X, stream.y)]
    ]
    assert g_means[0] > g_means[1] + 0.01


def test_the_graph_learner_recovers_from_a_drift_sooner_than_geboost():
    stream, lost = Motifs(length=6000, seed=3), []
    for model in (GraphStack(), GEBoost()):
        aucs = [roc_auc_score(y, model.test_then_train(X, y)[:, 1]) for X, y in stream.chunks()]
        lost.append(np.mean(aucs[3:6]) - np.mean(aucs[6:9]))
    assert lost[0] < lost[1]


def test_it_shows_the_planted_motifs_and_only_subgraphs_that_a_graph_holds():
    stream = Motifs(length=3000, drifts=0, seed=3)
    model, graphs = Auto().fit(stream.X, stream.y), stream.X[:200]
    weighted, holds = model.strongest_subgraphs(graphs, 4)
    assert (holds <= match_subgraphs(graphs, [pattern for pattern, _ in weighted])).all()
    for (_, weight), holders in zip(weighted, holds.T, strict=True):
        assert (weight > 0) == (stream.y[:200][holders].mean() > 0.1)
    planted = GraphBatch.from_networkx(motif.to_networkx() for motif in stream.planted(0))
    assert match_subgraphs(planted, [pattern for pattern, weight in weighted if weight > 0]).any()
    for place, found in enumerate(model.explain(graphs[:20], 3)):
        assert len(found) == 3
        assert match_subgraphs(graphs[place : place + 1], [pattern for pattern, _ in found]).all()


def test_late_classes_and_empty_huge_or_dense_graphs():
    shapes = {
        "m": nx.path_graph(6),
        "z": nx.complete_graph(40),
        "a": nx.Graph(),
        "b": nx.gnm_random_graph(3000, 6000, 0),
    }
    model = GraphStack(memory=50)
    for labels in (["m", "z"] * 20, list(shapes) * 20):
        scores = model.test_then_train([shapes[label] for label in labels], labels)
    assert model.classes_[scores.argmax(axis=1)][-4:].tolist() == list(shapes)
    assert list(map(len, model.explain(list(shapes.values()), 1))) == [1, 1, 0, 1]


def test_auc_on_the_nci_sample(shared):
    stream, model = read_stream(shared / "data/graphs/NCI-H23-sample.zip"), Auto()
    aucs = [roc_auc_score(y, model.test_then_train(X, y)[:, 1]) for X, y in stream.chunks()]
    assert np.mean(aucs[1:]) > 0.84
