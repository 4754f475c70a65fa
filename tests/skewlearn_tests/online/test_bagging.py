import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

import skewlearn
from skewlearn.online.poisson import PoissonWeights
from skewlearn.table import Lesson


def rates(learner, X, y):
    model = learner.partial_fit(X[:0], y[:0], classes=[0, 1])
    return model._rates(Lesson(X, X, y, 0, True))


def g_mean(y, scores):
    y, predicted = y.reshape(-1, 1000), scores.argmax(axis=1).reshape(-1, 1000)
    recalls = [((predicted == c) & (y == c)).sum(axis=1) / (y == c).sum(axis=1) for c in (0, 1)]
    return np.sqrt(recalls[0] * recalls[1]).mean()


@pytest.fixture
def skewed():
    rng = np.random.default_rng(0)
    y = (rng.random(700) < np.linspace(0.1, 0.9, 700)).astype(int)
    return rng.normal(y[:, None], 1, (700, 3)) * [1, 1000, 0.001], y


@pytest.mark.parametrize("rate", [0, 0.01, 1, 9, 3000])
def test_weights_follow_the_poisson_distribution(rate):
    draws = PoissonWeights(20, np.random.default_rng(0)).draw(np.full(5000, float(rate)))
    counts = np.unique(draws)
    assert [(draws <= c).mean() for c in counts] == pytest.approx(
        poisson.cdf(counts, rate), abs=0.005
    )


def test_oob_and_uob_rates_equal_moas_rule(skewed):
    X, y = skewed
    sizes, expected = np.array([0.5, 0.5]), []
    for label in y:
        sizes = 0.9 * sizes + 0.1 * (np.arange(2) == label)
        expected.append([sizes.max() / sizes[label], sizes.min() / sizes[label]])
    learners = skewlearn.OversamplingOnlineBagging(), skewlearn.UndersamplingOnlineBagging()
    assert np.transpose([rates(learner, X, y) for learner in learners]) == pytest.approx(
        np.array(expected)
    )


@pytest.mark.parametrize("k", [5, 11])
def test_noob_and_nuob_rates_equal_the_papers_formulas(skewed, k):
    X, y = skewed
    expected = []
    for row in range(100, len(y)):
        recent = slice(row - 100, row)
        distances = (((X[recent] - X[row]) / X[: row + 1].std(axis=0)) ** 2).sum(axis=1)
        counts = np.bincount(y[recent], minlength=2).clip(1)
        majority = counts.argmax()
        near = (y[recent][np.argsort(distances)[:k]] == majority).sum()
        over, under = (
            counts.max() / counts.min() * (near**2 / k + 1),
            counts.min() / counts.max() * (near / k) ** 2,
        )
        expected.append([1, under] if y[row] == majority else [over, 1])
    learners = (
        skewlearn.NeighbourhoodOversamplingBagging,
        skewlearn.NeighbourhoodUndersamplingBagging,
    )
    found = [rates(learner(neighbours=k, window=100), X, y)[100:] for learner in learners]
    assert np.transpose(found) == pytest.approx(np.array(expected))


def test_the_controls_count_and_repeat_labels():
    X, y = np.zeros((5, 1)), [1, 1, 0, 2, 0]
    assert skewlearn.Majority().test_then_train(X, y)[4].tolist() == [0.25, 0.5, 0.25]
    assert skewlearn.NoChange().test_then_train(X, y)[1:].argmax(axis=1).tolist() == y[:-1]
    assert skewlearn.NoChange().test_then_train(X, y, delay=2)[3:].argmax(axis=1).tolist() == y[:2]


def published_streams(shared):
    for file in sorted((shared / "data/difficulty").glob("*.parquet")):
        X = pd.read_parquet(file)
        yield file.stem, X, X.pop("class").to_numpy(int)


def test_g_means_are_those_published(shared):
    published = pd.read_csv(shared / "reference/published-averages.csv", index_col=[0, 1])["g_mean"]
    learners = {
        "ob": skewlearn.OnlineBagging,
        "oob": skewlearn.OversamplingOnlineBagging,
        "uob": skewlearn.UndersamplingOnlineBagging,
    }
    gaps = [
        abs(g_mean(y, learner(random_state=0).test_then_train(X, y)) - published[scenario, name])
        for scenario, X, y in published_streams(shared)
        for name, learner in learners.items()
    ]
    assert (len(gaps), max(gaps) < 0.03, np.mean(gaps) < 0.01) == (15, True, True)


@pytest.mark.parametrize("scenario", ["StaticIm1", "StaticIm10_Im1+Rare80"])
def test_hnob_follows_whichever_half_is_better(scenario):
    from skewstream import Difficulty

    stream = Difficulty(scenario, length=60_000, seed=100)
    over, under, hybrid = (
        g_mean(stream.y, learner(random_state=0).test_then_train(stream.X, stream.y))
        for learner in (
            skewlearn.NeighbourhoodOversamplingBagging,
            skewlearn.NeighbourhoodUndersamplingBagging,
            skewlearn.HybridNeighbourhoodBagging,
        )
    )
    assert abs(over - under) > 0.05
    assert hybrid > max(over, under) - 0.02
