import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from skewlearn import FCBF, UFF


def naive_uff(X, k):
    X = (X - X.mean(axis=0)) / X.std(axis=0)

    def log_distance(columns):
        distances = np.linalg.norm(columns[:, None] - columns[None], axis=2)
        return np.log(np.sort(distances, axis=1)[:, k]).mean()

    rest = X.shape[1] - 1
    return [
        log_distance(X[:, [j]]) + rest * log_distance(np.delete(X, j, 1)) for j in range(rest + 1)
    ]


@pytest.mark.parametrize(("features", "k"), [(2, 1), (9, 3), (90, 5)])
def test_uff_equals_a_naive_computation(features, k):
    X = np.random.default_rng(k).standard_t(8, (150, features))
    X[:, 1] += X[:, 0]
    assert UFF(k=k).fit(X).scores_ == pytest.approx(naive_uff(X, k), abs=1e-5)


def test_score_differences_agree_with_gaussian_mutual_information():
    covariance = np.array([[1, 0.9, 0.5, 0], [0.9, 1, 0.3, 0], [0.5, 0.3, 1, 0], [0, 0, 0, 1]])
    information = np.log(np.diag(np.linalg.inv(covariance))) / 2
    X = np.random.default_rng(0).multivariate_normal(np.zeros(4), covariance, 2000)
    scores = UFF().fit(X).scores_
    assert scores - scores[3] == pytest.approx(information, abs=0.08)


@pytest.mark.parametrize("selector", [UFF(n_features=2), FCBF()], ids=repr)
def test_discrete_nominal_constant_and_duplicated_features(selector):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    count = 2 * y + rng.integers(3, size=600)
    colour = pd.Categorical(np.where(rng.random(600) < 0.1 + 0.8 * y, "red", "blue"))
    X = pd.DataFrame({"colour": colour, "flat": 1, "count": count, "copy": count, "empty": np.nan})
    X = X.assign(die=rng.integers(6, size=600), noise=rng.normal(size=600))
    assert selector.fit(X, y).get_feature_names_out().tolist() == ["colour", "count"]


def test_fcbf_scores_are_symmetrical_uncertainty():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=500)
    X = rng.binomial(4, 0.3 + y[:, None] * [0, 0.1, 0.3])
    assert FCBF().fit(X, y).scores_ == pytest.approx(
        [normalized_mutual_info_score(c, y) for c in X.T]
    )


def test_a_selector_works_in_a_scikit_learn_pipeline():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 12))
    X[:, [3, 7]] += 2 * rng.normal(size=(800, 1))
    model = make_pipeline(UFF(), GaussianNB()).fit(X, X[:, 3] + X[:, 7] > 0)
    assert model[0].get_support(indices=True).tolist() == [3, 7]
    assert model.score(X, X[:, 3] + X[:, 7] > 0) > 0.95
