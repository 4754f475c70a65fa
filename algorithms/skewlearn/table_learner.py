"""What the learners for table rows have in common."""

from typing import Any

import numpy as np

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.base import StreamClassifier
from skewlearn.table import Categorical, Lesson, TableEncoder

ROWS_AT_ONCE = 8192  # bounds the memory for weights and votes


class TableClassifier(StreamClassifier):
    """Takes arrays and DataFrames. A column that is not numeric, or is named in
    `categorical_features`, is nominal. NaN and None are missing values."""

    categorical_features: Categorical = None
    table_: TableEncoder

    def _inputs(self, X: Any, learning: bool) -> Floats:
        if not hasattr(self, "table_"):
            self.table_ = TableEncoder(X, self.categorical_features)
        return self.table_.encode(X, learning)


class OnlineClassifier(TableClassifier):
    """Alternates scoring and learning for each example. A subclass writes `_run`."""

    learns_by = "example"

    def _run(self, lesson: Lesson) -> Floats:
        """Go through a lesson's steps, and return probabilities for its scored rows."""
        raise NotImplementedError

    def _score(self, rows: Floats) -> Floats:
        return self._run_in_parts(rows, rows[:0], np.empty(0, np.int64), 0)

    def _learn(self, rows: Floats, codes: Ints) -> None:
        self._run_in_parts(rows[:0], rows, codes, 0)

    def _score_then_learn(self, rows: Floats, codes: Ints) -> Floats:
        return self._run_in_parts(rows, rows, codes, 0)

    def _score_then_learn_late(
        self, scored: Floats, taught: Floats, codes: Ints, delay: int
    ) -> Floats:
        if self.held_back_:
            ((_, waiting, labels),) = self.held_back_
            taught, codes = np.vstack([waiting, taught]), np.append(self._encode(labels), codes)
        due = max(len(codes) - delay, 0)
        if due > len(scored):
            raise ValueError(f"delay cannot be shortened to {delay} while labels are held back")
        later = slice(due, None)
        self.held_back_ = [(0, taught[later], self.classes_[codes[later]])] if delay else []
        return self._run_in_parts(scored, taught[:due], codes[:due], len(scored) - due)

    def _run_in_parts(self, scored: Floats, taught: Floats, codes: Ints, lag: int) -> Floats:
        steps, same = max(len(scored), len(taught)), scored is taught
        if 0 < steps <= ROWS_AT_ONCE:
            return self._run(Lesson(scored, taught, codes, lag, same))
        parts = [np.empty((0, len(self.classes_)))]
        for start in range(0, steps, ROWS_AT_ONCE):
            stop = start + ROWS_AT_ONCE
            due = slice(max(start - lag, 0), max(stop - lag, 0))
            lesson = Lesson(scored[start:stop], taught[due], codes[due], max(lag - start, 0), same)
            parts.append(self._run(lesson))
        return np.concatenate(parts)


class SelfJudgingClassifier(OnlineClassifier):
    """Learns from what its parts said of each example, which it keeps until the label comes."""

    unjudged_: Array

    def _with_unjudged(self, lesson: Lesson, said: Array) -> Array:
        """From the lesson's first taught row to its last scored one."""
        both = np.concatenate([self.unjudged_, said])
        self.unjudged_ = both[len(lesson.labels) :].copy()
        return both

    def _learn(self, rows: Floats, codes: Ints) -> None:
        waiting, self.unjudged_ = self.unjudged_, self.unjudged_[:0]
        self._score_then_learn(rows, codes)
        self.unjudged_ = waiting

    def _score(self, rows: Floats) -> Floats:
        waiting = self.unjudged_
        scores = super()._score(rows)
        self.unjudged_ = waiting
        return scores
