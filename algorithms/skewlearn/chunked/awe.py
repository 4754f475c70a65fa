"""The accuracy-weighted ensemble (Wang, Fan, Yu and Han 2003)."""

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.settings import require_choice, require_count
from skewlearn.table import Categorical, Lesson
from skewlearn.table_learner import TableClassifier
from skewlearn.trees.forest import NAIVE_BAYES, Forest, TreeSettings, probabilities

# A member sees one chunk, so as in MOA's AWE its tree splits readily and has naive Bayes leaves.
BASES = {
    "tree": TreeSettings(grace_period=100, delta=0.01, always_bayes=True),
    "naive_bayes": NAIVE_BAYES,
}


def squared_errors(scores: Floats, codes: Ints) -> Floats:
    """MSEᵢ for scores of shape [member, example, class]."""
    return np.asarray(((1 - scores[:, np.arange(len(codes)), codes]) ** 2).mean(axis=1))


def accuracy_weights(errors: Floats, codes: Ints) -> Floats:
    """How far each member's MSE is below that of guessing by the class shares."""
    shares = np.bincount(codes) / len(codes)
    return np.asarray(np.maximum(shares @ (1 - shares) ** 2 - errors, 0))


def weighted_vote(weights: Floats, scores: Floats) -> Floats:
    """If every weight is 0, as is common with rare classes, the members count equally."""
    return probabilities(
        np.tensordot(weights if weights.any() else np.ones(len(weights)), scores, 1)
    )


class AWE(TableClassifier):
    """Trains a member on each chunk, and keeps the `n_estimators` that do best on the newest.

    `base` is `tree` or `naive_bayes`. The newest member is judged by `folds`-fold cross-validation.
    """

    def __init__(
        self,
        n_estimators: int = 10,
        base: str = "tree",
        folds: int = 10,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.base = base
        self.folds = folds
        self.categorical_features = categorical_features
        self.random_state = random_state

    def check_settings(self) -> None:
        require_count("n_estimators", self.n_estimators)
        require_choice("base", self.base, BASES)
        require_count("folds", self.folds, low=2)

    def _start(self) -> None:
        self.members_: list[Forest] = []
        self.member_weights_ = np.empty(0)

    def _classes_grew(self, old_places: Ints) -> None:
        for member in self.members_:
            member.add_classes(old_places, len(self.classes_))

    def _score(self, rows: Floats) -> Floats:
        return weighted_vote(self.member_weights_, self._member_scores(self.members_, rows))

    def _learn(self, rows: Floats, codes: Ints) -> None:
        self._score_then_learn(rows, codes)

    def _score_then_learn(self, rows: Floats, codes: Ints) -> Floats:
        scores = self._member_scores(self.members_, rows)
        vote = weighted_vote(self.member_weights_, scores)
        members = [*self.members_, self._train(rows, codes, np.ones(len(codes)))]
        errors = squared_errors(np.vstack([scores, self._cross_validate(rows, codes)]), codes)
        kept = np.sort(np.argsort(errors, kind="stable")[: self.n_estimators])
        if len(members) > self.n_estimators and kept[-1] == len(self.members_):
            self._report("member replaced")
        self.members_ = [members[place] for place in kept]
        self.member_weights_ = accuracy_weights(errors[kept], codes)
        return vote

    def _cross_validate(self, rows: Floats, codes: Ints) -> Floats:
        scores = np.empty((1, len(rows), len(self.classes_)))
        folds = min(self.folds, len(rows))
        for number in range(folds):
            fold = slice(number * len(rows) // folds, (number + 1) * len(rows) // folds)
            weights = np.ones(len(rows))
            weights[fold] = 0
            scores[:, fold] = self._member_scores([self._train(rows, codes, weights)], rows[fold])
        return scores

    def _train(self, rows: Floats, codes: Ints, weights: Floats) -> Forest:
        member = Forest(1, BASES[self.base], self.table_, len(self.classes_))
        member.run(Lesson(rows[:0], rows, codes, 0, False), weights[None])
        return member

    def _member_scores(self, members: list[Forest], rows: Floats) -> Floats:
        lesson = Lesson(rows, rows[:0], np.empty(0, np.int64), 0, False)
        scores = [probabilities(member.run(lesson, np.empty((1, 0)))) for member in members]
        return np.reshape(scores, (len(members), len(rows), len(self.classes_)))
