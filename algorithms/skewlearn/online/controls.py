"""Two learners that ignore the features. A learner that cannot beat them has learned nothing."""

from typing import Any

import numpy as np

from skewlearn.arrays import Floats, Ints, widened
from skewlearn.table import Lesson
from skewlearn.table_learner import OnlineClassifier
from skewlearn.trees.forest import probabilities


class _Control(OnlineClassifier):
    takes = ("graphs", "table")

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def _inputs(self, X: Any, learning: bool) -> Floats:
        return np.empty((len(X), 0))

    def _start(self) -> None:
        self.votes_ = np.zeros(len(self.classes_))

    def _classes_grew(self, old_places: Ints) -> None:
        self.votes_ = widened(self.votes_, old_places, len(self.classes_))

    def _run(self, lesson: Lesson) -> Floats:
        votes = self._votes(np.vstack([self.votes_, np.eye(len(self.votes_))[lesson.labels]]))
        self.votes_ = votes[-1].copy()
        return probabilities(votes[lesson.labels_known()])

    def _votes(self, history: Floats) -> Floats:
        """The votes after each row of: the votes so far, then each new label, one-hot."""
        raise NotImplementedError


class Majority(_Control):
    """Gives each class its share of the labels so far."""

    def _votes(self, history: Floats) -> Floats:
        return history.cumsum(axis=0)


class NoChange(_Control):
    """Predicts the latest label."""

    def _votes(self, history: Floats) -> Floats:
        return history
