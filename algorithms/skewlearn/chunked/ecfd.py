"""ECFD, the ensemble classifier for feature drift (Zhang and Liu 2014)."""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.chunked.awe import accuracy_weights, squared_errors, weighted_vote
from skewlearn.chunked.selection import FCBF, UFF
from skewlearn.settings import require_choice, require_count, require_number
from skewlearn.table import Categorical
from skewlearn.table_learner import TableClassifier
from skewlearn.trees.cvfdt import CVFDT
from skewlearn.trees.learners import NaiveBayes


class FeatureClassifier(NamedTuple):
    features: Ints
    model: CVFDT | NaiveBayes


class ECFD(TableClassifier):
    """Picks each chunk's critical features, and takes a change in them as a drift.

    Parameters
    ----------
    n_estimators : the number of members, each a CVFDT or naive Bayes on its own features.
    selector : `uff`, or the supervised `fcbf`.
    k, min_gain : those of `UFF`.
    """

    signals_drift = True

    def __init__(
        self,
        n_estimators: int = 10,
        selector: str = "uff",
        k: int = 3,
        min_gain: float = 0.005,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.selector = selector
        self.k = k
        self.min_gain = min_gain
        self.categorical_features = categorical_features
        self.random_state = random_state

    def check_settings(self) -> None:
        require_count("n_estimators", self.n_estimators)
        require_choice("selector", self.selector, ("uff", "fcbf"))
        require_count("k", self.k, high=100)
        require_number("min_gain", self.min_gain, high=1)

    def _start(self) -> None:
        self.members_: list[FeatureClassifier] = []
        self.member_weights_ = np.empty(0)
        self.critical_set_: Ints | None = None
        self.rng_ = np.random.default_rng(self.random_state)

    def _score(self, rows: Floats) -> Floats:
        return weighted_vote(self.member_weights_, self._member_scores(rows))

    def _learn(self, rows: Floats, codes: Ints) -> None:
        self._score_then_learn(rows, codes)

    def _score_then_learn(self, rows: Floats, codes: Ints) -> Floats:
        """Algorithm 2."""
        scores = self._member_scores(rows)
        vote = weighted_vote(self.member_weights_, scores)
        features, feature_scores = self._select(rows, codes)
        drifted = self.critical_set_ is not None and not np.array_equal(
            features, self.critical_set_
        )
        self.critical_set_ = features
        if drifted:
            self._report("drift signalled")

        accuracies = (scores.argmax(axis=2) == codes).mean(axis=1)
        if len(self.members_) < self.n_estimators:
            kind = (NaiveBayes, CVFDT)[len(self.members_) % 2]
            member, new_scores = self._train(kind, features, rows, codes)
            self.members_.append(member)
            scores = np.vstack([scores, new_scores[None]])
        elif drifted:
            kind, worst = type(self.members_[accuracies.argmax()].model), accuracies.argmin()
            self.members_[worst], scores[worst] = self._train(kind, features, rows, codes)
            self._report("member replaced", kind.__name__)
        else:
            for member in self.members_:
                if np.array_equal(member.features, features):
                    for _ in range(self.rng_.poisson(1)):
                        member.model.partial_fit(rows[:, features], self.classes_[codes])

        # Equation (2): AWE's weight times the summed scores of the member's features.
        merits = np.array([feature_scores[member.features].sum() for member in self.members_])
        weights = accuracy_weights(squared_errors(scores, codes), codes)
        self.member_weights_ = weights * merits if (weights * merits).any() else weights
        return vote

    def _select(self, rows: Floats, codes: Ints) -> tuple[Ints, Floats]:
        """The critical set in ascending order, and scores that are at least 0."""
        selector = UFF(k=self.k, min_gain=self.min_gain) if self.selector == "uff" else FCBF()
        features, scores = selector.choose(rows, len(self.table_.numeric), codes)
        names = self.table_.names or range(self.table_.width)
        places = np.array(self.table_.numeric + self.table_.nominal)[features]
        self._report("features kept", ", ".join(str(names[p]) for p in sorted(places)), len(places))
        lowest = scores[np.isfinite(scores)].min(initial=np.inf)
        return np.sort(features), np.where(np.isfinite(scores), scores - lowest, 0)

    def _train(
        self, kind: type[CVFDT | NaiveBayes], features: Ints, rows: Floats, codes: Ints
    ) -> tuple[FeatureClassifier, Floats]:
        """A new member, and its scores from before it learned each row."""
        model = kind(
            categorical_features=np.flatnonzero(features >= len(self.table_.numeric)).tolist()
        )
        scores = model.test_then_train(
            rows[:, features], self.classes_[codes], classes=self.classes_
        )
        return FeatureClassifier(features, model), scores

    def _member_scores(self, rows: Floats) -> Floats:
        scores = np.zeros((len(self.members_), len(rows), len(self.classes_)))
        for own, (features, model) in zip(scores, self.members_, strict=True):
            own[:, np.searchsorted(self.classes_, model.classes_)] = model.predict_proba(
                rows[:, features]
            )
        return scores
