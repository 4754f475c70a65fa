"""How many of the latest examples each class has."""

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.table import Lesson


class ClassWindow:
    def __init__(self, size: int) -> None:
        self._size = size
        self._labels: Ints = np.empty(0, np.int64)

    def add_classes(self, old_places: Ints) -> None:
        self._labels = old_places[self._labels].astype(np.int64)

    def counts(self, lesson: Lesson, classes: int) -> tuple[Floats, Floats]:
        """Take in the labels. Gives the counts as each row is scored, and before each is taught."""
        labels, known = np.append(self._labels, lesson.labels), len(self._labels)
        changes = np.zeros((len(lesson.labels) + 1, classes))
        changes[0], rows = (
            np.bincount(self._labels, minlength=classes),
            np.arange(known, len(labels)),
        )
        changes[rows - known + 1, labels[rows]] += 1
        rows = rows[rows >= self._size]
        changes[rows - known + 1, labels[rows - self._size]] -= 1
        counts, self._labels = changes.cumsum(axis=0), labels[-self._size :]
        return counts[lesson.labels_known()], counts[:-1]
