from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from river import forest, linear_model, naive_bayes, preprocessing, tree
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from skewlearn import (
    AWE,
    Featurised,
    NaiveBayes,
    RiverLearner,
    SklearnLearner,
    check_learner,
    frequent_subgraphs,
)
from skewlearn.graphs.subtrees import owners, subtree_names
from skewstream import Motifs, Sea


@pytest.mark.parametrize(
    "model",
    [
        SGDClassifier(),
        GaussianNB(),
        LinearSVC(),
        HistGradientBoostingClassifier(max_iter=2),
        make_pipeline(StandardScaler(), LogisticRegression()),
        tree.HoeffdingTreeClassifier(),
        preprocessing.StandardScaler() | linear_model.LogisticRegression(),
        Featurised(NaiveBayes(), featuriser_size=64),
        Featurised(AWE(), "subgraphs", 20),
    ],
    ids=lambda model: type(model).__name__,
)
def test_adapted_learners_hold_the_invariants(model):
    check_learner(model)


def test_a_regressor_is_refused():
    with pytest.raises(ValueError, match="must be a classifier"):
        check_learner(LinearRegression())


def test_scikit_learn_gets_what_a_plain_loop_would_give_it():
    stream = Sea(length=4000)
    X, y, plain = stream.X.to_numpy(), stream.y, GaussianNB()
    incremental, refitted = SklearnLearner(GaussianNB()), SklearnLearner(LogisticRegression(), 1500)
    for stop in (1000, 2000, 3000):
        seen, window = slice(stop - 1000, stop), slice(max(stop - 1500, 0), stop)
        twins = (
            plain.partial_fit(X[seen], y[seen], [0, 1]),
            LogisticRegression().fit(X[window], y[window]),
        )
        for ours, twin in zip((incremental, refitted), twins, strict=True):
            scores = ours.partial_fit(X[seen], y[seen]).predict_proba(X[stop:])
            assert scores == pytest.approx(twin.predict_proba(X[stop:]))


@pytest.mark.parametrize("delay", [0, 20])
def test_river_gets_what_a_plain_loop_would_give_it(delay):
    stream = Sea(length=600)
    plain, rows, expected = forest.ARFClassifier(2, seed=1), stream.X.to_dict("records"), []
    scores = RiverLearner(plain).test_then_train(stream.X, stream.y, delay)
    for step, row in enumerate(rows):
        expected.append(plain.predict_proba_one(row).get(1, 0))
        if step >= delay:
            plain.learn_one(rows[step - delay], int(stream.y[step - delay]))
    assert scores[50:, 1] == pytest.approx(expected[50:])


@pytest.mark.parametrize(
    "model",
    [SklearnLearner(SGDClassifier(random_state=0)), RiverLearner(naive_bayes.BernoulliNB())],
)
def test_late_classes_and_many_late_categories_are_learned(model):
    rng = np.random.default_rng(0)
    for kinds in (2, 2, 60, 60, 60):
        kind = rng.integers(kinds, size=500)
        y = np.array(["m", "z", "a"])[kind % 3]
        scores = model.test_then_train(pd.DataFrame({"kind": kind.astype(str)}), y)
    assert (model.classes_[scores.argmax(axis=1)] == y).mean() > 0.95


def test_subtrees_are_equal_exactly_when_networkx_says_so():
    graphs = Motifs(length=60).X
    names = subtree_names(graphs, 3)
    theirs = [
        hashes
        for graph in graphs
        for hashes in nx.weisfeiler_lehman_subgraph_hashes(graph, "label", "label", 3).values()
    ]
    for depth in (1, 2, 3):
        own, other = names[depth].tolist(), [hashes[depth - 1] for hashes in theirs]
        assert len(set(own)) == len(set(other)) == len(set(zip(own, other, strict=True)))
    assert Counter(subtree_names(graphs[7:8], 3).ravel()) == Counter(
        names[:, owners(graphs) == 7].ravel()
    )


def test_subgraph_features_are_the_first_blocks_most_frequent():
    stream = Motifs(length=400)
    model = Featurised(NaiveBayes(), "subgraphs", 10).partial_fit(stream.X[:200], stream.y[:200])
    supports = (
        model.partial_fit(stream.X[200:], stream.y[200:])._inputs(stream.X[:200], False).sum(0)
    )
    mined = frequent_subgraphs(stream.X[:200], 0.2).distinct()
    assert supports.tolist() == sorted(mined.supports, reverse=True)[:10]
