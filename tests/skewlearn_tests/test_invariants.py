import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import skewlearn
from skewlearn import HoeffdingTree, NaiveBayes, OnlineBagging, check_learner
from skewstream.sweep.catalogue import options, own_settings
from skewstream.sweep.targets import target

LEARNERS = {
    name: target(own_settings("learner", name, ())["_target_"]) for name in options("learner")
}
TABLE_LEARNERS = [name for name, learner in LEARNERS.items() if "table" in learner.takes]
CONTROLS = ("majority", "no_change")


@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_holds_the_invariants(name):
    check_learner(LEARNERS[name]())


@pytest.mark.parametrize(
    "learner",
    [
        skewlearn.GEBoost(min_support=0),
        skewlearn.LearnPPCDS(base="naive_bayes"),
        skewlearn.LearnPPNIE(
            base=make_pipeline(SimpleImputer(), LogisticRegression()), bags=2, error="f1"
        ),
    ],
    ids=repr,
)
def test_so_do_other_settings(learner):
    check_learner(learner)


class Peeking(NaiveBayes):
    def _score_then_learn(self, rows, codes):
        self._learn(rows, codes)
        return self._score(rows)


class Unseeded(OnlineBagging):
    def _rates(self, lesson):
        return np.random.default_rng().random(len(lesson.labels))


class Batching(HoeffdingTree):
    def _score_then_learn(self, rows, codes):
        scores = self._score(rows)
        self._learn(rows, codes)
        return scores


class Meddling(NaiveBayes):
    def partial_fit(self, X, y, classes=None):
        y[0] = 1 - y[0]
        return super().partial_fit(X, y, classes)


class Unpicklable(NaiveBayes):
    def _start(self):
        super()._start()
        self.hook_ = lambda: None


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (Peeking(), "neither that example's label"),
        (Unseeded(), "random_state"),
        (Batching(), "cut into blocks"),
        (Meddling(), "are not changed"),
        (Unpicklable(), "pickled.*raised"),
    ],
)
def test_a_broken_learner_is_told_what_is_wrong(learner, message):
    with pytest.raises(AssertionError, match=message):
        check_learner(learner)


@pytest.mark.parametrize("name", sorted(set(TABLE_LEARNERS) - set(CONTROLS)))
def test_late_classes_and_odd_categories_are_learned_like_any_other(name):
    rng, model = np.random.default_rng(0), LEARNERS[name](categorical_features=[0], random_state=0)
    for block in range(14):
        kinds = rng.integers(2 if block < 2 else 4, size=500)
        X = np.column_stack(
            [np.array([0, 50, -3, 15])[kinds], rng.normal(kinds, 0.5), np.ones(500)]
        )
        y = np.array(["m", "z", "a", "m"])[kinds]
        scores = model.test_then_train(X, y)
    assert model.classes_.tolist() == ["a", "m", "z"]
    assert (model.classes_[scores.argmax(axis=1)] == y).mean() > 0.9


@pytest.mark.parametrize("name", TABLE_LEARNERS)
def test_hundreds_of_features_give_finite_probabilities(name):
    rng, model = np.random.default_rng(0), LEARNERS[name](random_state=0)
    y = rng.integers(2, size=600)
    X = (rng.normal(size=(600, 600)) + y[:, None]) * np.logspace(-30, 30, 600)
    X[:, ::7] = 3
    scores = model.partial_fit(X[:400], y[:400]).predict_proba(X[400:])
    assert scores.sum(axis=1) == pytest.approx(1)
    assert name in CONTROLS or (scores.argmax(axis=1) == y[400:]).mean() > 0.7


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, np.inf]], [0], "infinity"),
        ([[1, 2, 3]], [0], "3 features, but earlier blocks had 2"),
        ([[1, "red"]], [0], "categorical_features"),
        ([[1, 2]], [0, 1], "expected 1 labels"),
        ([[1, 2]], [np.nan], "missing labels"),
        ([[1, 2]], ["0"], "labels"),
    ],
)
def test_bad_input_is_named(X, y, message):
    model = HoeffdingTree().fit([[0, 0], [1, 1]], [0, 1])
    with pytest.raises(ValueError, match=message):
        model.partial_fit(X, y)
