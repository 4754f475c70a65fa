import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from naive_trees import naive_tree_scores
from skewlearn import CVFDT, HoeffdingTree, NaiveBayes, OnlineBagging
from skewlearn.trees.statistics import MEAN, WEIGHT


class Weighted(HoeffdingTree):
    def _weights(self, lesson):
        return self.given[None]


@pytest.mark.parametrize(("classes", "features"), [(2, 2), (3, 9)])
def test_a_weighted_tree_equals_its_naive_twin(classes, features):
    rng = np.random.default_rng(classes)
    X = rng.random((500, features))
    y = (
        (classes * (X[:, 0] + X[:, -1] + rng.normal(0, 0.1, 500)) / 2)
        .astype(int)
        .clip(0, classes - 1)
    )
    # Whole weights never land on this grace period, where rounding would decide.
    tree = Weighted(grace_period=59.5, delta=0.1, tie_threshold=0.12)
    tree.given = rng.poisson(1.5, 500).astype(float)
    scores, expected = (
        tree.test_then_train(X, y),
        naive_tree_scores(X, y, tree.given, 59.5, 0.1, 0.12),
    )
    assert tree.forest_.leaf_counts[0] >= 3
    assert scores == pytest.approx(expected, abs=1e-4)


def test_naive_bayes_equals_the_textbook_with_missing_and_nominal_values():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=400)
    X = pd.DataFrame(rng.normal(y[:, None] / 4, 1 + y[:, None], (400, 11)))
    X["kind"] = pd.Categorical(rng.binomial(3, (1 + y) / 4))
    X = X.mask(rng.random(X.shape) < 0.2)
    scores = NaiveBayes().fit(X[:300], y[:300]).predict_proba(X[300:])
    logs = []
    for label in range(3):
        seen = X[:300][y[:300] == label]
        numbers, counts = seen.iloc[:, :11], seen["kind"].value_counts()
        gaussian = np.nansum(norm.logpdf(X.iloc[300:, :11], numbers.mean(), numbers.std()), axis=1)
        laplace = (counts + 1) / (counts.sum() + (counts > 0).sum() + 1)
        nominal = np.log(X["kind"][300:].map(laplace).astype(float).fillna(1))
        logs.append(np.exp(np.log(len(seen)) + gaussian + nominal))
    assert scores == pytest.approx(np.transpose(logs / np.sum(logs, axis=0)), abs=1e-6)


def test_a_nominal_feature_splits_into_all_its_values_and_missing_goes_to_the_heaviest():
    kinds = np.random.default_rng(0).choice(7, 1000, p=[0.1] * 5 + [0.4, 0.1])
    X = pd.DataFrame({"kind": pd.Categorical(kinds), "noise": np.arange(1000) % 2})
    tree = HoeffdingTree().fit(X, kinds % 2)
    assert tree.forest_.leaf_counts.tolist() == [7]
    assert (tree.predict(X) == kinds % 2).all()
    assert tree.predict(X[:1].assign(kind=None)).tolist() == [1]


def test_at_the_memory_cap_trees_stop_growing_and_go_on_learning():
    X = np.random.default_rng(0).random((60_000, 2))
    y = (X * 4).astype(int).sum(axis=1) % 2
    model = OnlineBagging(2, tie_threshold=0.3, memory_mb=0.02, random_state=0).fit(X, y)
    leaves, before = model.forest_.leaf_counts, model.predict(X[:500])
    assert 3 < leaves.max() <= 10
    assert (model.partial_fit(X, 0 * y + 1).predict(X[:500]) != before).any()
    assert (model.forest_.leaf_counts == leaves).all()
    assert OnlineBagging(2, tie_threshold=0.3).fit(X, y).forest_.leaf_counts.min() > 30


def drifting(length=30_000):
    X = np.random.default_rng(0).random((length, 4))
    a, b, c, d = (X > [0.5, 0.3, 0.5, 0.7]).T
    return X, np.where(np.arange(length) < length // 3, a & b, c | d)


def test_cvfdts_root_knows_exactly_the_window():
    X, y = drifting()
    forest = CVFDT(window=2000).fit(X, y).forest_.trees
    root = forest.pool.nodes[forest.pool.trees[0]["root"]]
    for label in (0, 1):
        moments, recent = (
            forest.stats.moments[root["slot"], label, 0],
            X[-2000:][y[-2000:] == label],
        )
        assert moments[WEIGHT] == len(recent)
        assert moments[MEAN : MEAN + 4] == pytest.approx(recent.mean(axis=0))


def features_tested(pool, place=None):
    place = pool.trees[0]["root"] if place is None else place
    feature, child = pool.nodes[place][["feature", "outside"]].item()
    return (
        set()
        if child == place
        else {feature} | features_tested(pool, child) | features_tested(pool, child + 1)
    )


def test_cvfdt_swaps_in_an_alternate_and_leaks_no_nodes():
    X, y = drifting()
    model = CVFDT(window=5000)
    right = model.test_then_train(X, y).argmax(axis=1) == y
    plain = HoeffdingTree().test_then_train(X, y).argmax(axis=1) == y
    pool, stats = model.forest_.trees[:2]
    before = CVFDT(window=5000).fit(X[:10_000], y[:10_000]).forest_.trees.pool
    assert {0, 1} <= features_tested(before)
    assert {2, 3} <= features_tested(pool) and not {0, 1} <= features_tested(pool)  # noqa: PT018
    assert right[15_000:20_000].mean() > max(0.95, plain[15_000:20_000].mean())
    waiting, slots = [pool.trees[0]["root"]], []
    while waiting:
        node = pool.nodes[place := waiting.pop()]
        slots += [node["slot"]] * int(node["slot"] >= 0)
        waiting += [node["alternate"]] * int(node["alternate"] >= 0)
        waiting += [node["outside"], node["outside"] + 1] * int(node["outside"] != place)
    assert sorted([*slots, *pool.free_slots[1 : 1 + pool.free_slots[0]]]) == list(
        range(len(stats.leaves))
    )


def test_the_forest_gives_the_same_scores_without_the_compiler():
    program = """
import numpy as np, skewlearn
X = np.random.default_rng(0).random((400, 3))
print(skewlearn.HoeffdingTree(grace_period=50).test_then_train(X, X[:, 0] > 0.3)[:, 1].sum())"""
    sums = [
        float(
            subprocess.check_output(
                [sys.executable, "-Wignore", "-c", program],
                env=os.environ | {"NUMBA_DISABLE_JIT": off},
            )
        )
        for off in "01"
    ]
    assert sums[0] == pytest.approx(sums[1])


def test_a_category_newer_than_a_split_takes_the_heavier_branch():
    kinds = np.tile([0, 0, 0, 0, 1], 300)
    tree = HoeffdingTree(categorical_features=[0]).fit(kinds[:, None], kinds)
    leaves, tree = tree.forest_.leaf_counts[0], tree.partial_fit([[2]], [0])
    assert (leaves, tree.forest_.trees.stats.leaves["seen"].argmax()) == (
        2,
        tree.forest_.trees.stats.counts[:, 0, 2].argmax(),
    )
