import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from skewlearn import AWE, ECFD, BalancedGBoost, LearnPPCDS, LearnPPNIE, NaiveBayes
from skewlearn.chunked.smote import balanced_by_smote
from skewstream import FeatureDrift, Motifs, Sea


def accuracy(model, stream):
    right = [model.test_then_train(X, y).argmax(axis=1) == y for X, y in stream.chunks()]
    return np.mean(right[1:])


def test_awes_weights_and_vote_follow_the_paper():
    (X1, y1), (X2, y2), (X3, _) = Sea(3000, drifts=0, seed=100).chunks()
    model = AWE(base="naive_bayes", folds=2).partial_fit(X1, y1).partial_fit(X2, y2)
    old, new = NaiveBayes().fit(X1, y1), NaiveBayes().fit(X2, y2)
    halves = slice(500), slice(500, None)
    held_out = np.vstack(
        [NaiveBayes().fit(X2[b], y2[b]).predict_proba(X2[a]) for a, b in (halves, halves[::-1])]
    )
    random = sum(share * (1 - share) ** 2 for share in (y2.mean(), 1 - y2.mean()))
    weights = [
        random - np.mean((1 - p[range(1000), y2]) ** 2) for p in (old.predict_proba(X2), held_out)
    ]
    expected = np.average([old.predict_proba(X3), new.predict_proba(X3)], axis=0, weights=weights)
    assert model.predict_proba(X3) == pytest.approx(expected)


def test_awe_votes_evenly_when_every_weight_is_zero():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 60)), np.arange(400) % 40 == 0
    model = AWE(base="naive_bayes").fit(X, y)
    assert not model.member_weights_.any()
    assert model.predict_proba(X) == pytest.approx(NaiveBayes().fit(X, y).predict_proba(X))


@pytest.mark.parametrize("selector", ["uff", "fcbf"])
def test_ecfd_finds_the_relevant_features_and_their_drifts(selector):
    stream, model = (
        FeatureDrift(12_000, features=60, drifts=2, seed=100),
        ECFD(4, selector, random_state=0),
    )
    assert accuracy(model, stream) > accuracy(AWE(4), stream)
    assert [e.example for e in model.events_ if e.kind == "drift signalled"] == [4000, 8000]
    assert [e.example for e in model.events_ if e.kind == "member replaced"] == [4000, 8000]
    assert model.critical_set_.tolist() == stream.relevant[-1].tolist()


def test_learnpp_weights_follow_the_error_history():
    model, X = LearnPPCDS(base=DummyClassifier(strategy="constant", constant=0)), np.zeros((10, 1))
    for positives in (1, 2, 8):
        model.partial_fit(X, np.arange(10) < positives)
    # The ensemble errs on the positives, which weigh 1; the others weigh its error rate.
    errors = np.array([1 / (1 + 9 * 0.1), 2 / (2 + 8 * 0.2), 0.5]).clip(max=0.5)
    assert model.error_odds_[0] == pytest.approx(errors / (1 - errors))
    history, recency = [0.1, 0.5], 1 / (1 + np.exp(-0.5 * (np.arange(2) - 10)))
    assert model._vote_weight(history) == pytest.approx(np.log(recency.sum() / (recency @ history)))
    assert model._vote_weight([0.0]) == pytest.approx(np.log(100))


def test_nie_bags_all_the_minority_with_a_share_of_the_majority():
    y = (np.arange(100) < 7).astype(int)
    samples = LearnPPNIE(random_state=0).fit(y[:, None], y)._samples(y)
    assert [np.bincount(y[rows]).tolist() for rows in samples] == [[20, 7]] * 5
    assert len({tuple(sorted(rows)) for rows in samples}) == 5


def test_smote_balances_along_lines_between_neighbours():
    line = np.arange(40.0)
    X, y = np.column_stack([line, 2 * line, line % 2]), (line < 8).astype(int)
    values, codes = balanced_by_smote(X, y, 2, np.random.default_rng(0))
    assert np.bincount(codes).tolist() == [32, 32]
    new = values[40:]
    assert new[:, 1] == pytest.approx(2 * new[:, 0])
    assert (new[:, 0].max() <= 7, set(new[:, 2]), len(set(new[:, 0]))) == (True, {0, 1}, 24)


@pytest.mark.parametrize("learner", [BalancedGBoost, LearnPPCDS, LearnPPNIE])
def test_the_baselines_learn_motifs(learner):
    from sklearn.metrics import roc_auc_score

    *seen, (X, y) = Motifs(2000, positive_rate=0.25, drifts=0, seed=100).chunks()
    model = learner(random_state=0)
    for chunk in seen:
        model.partial_fit(*chunk)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.72
