"""Online softmax regression on sparse rows."""

import math
from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints, widened
from skewlearn.compiled import inlined, kernel, unsigned
from skewlearn.quick_math import exp, log
from skewlearn.table import Lesson

LOWEST_LOG_CHANCE = -6.0


class SparseRows(NamedTuple):
    """A row ends at its first negative column."""

    columns: Ints
    values: Floats


class _Model(NamedTuple):
    weights: Floats  # [column, class]; the last column is the constant's
    gradients: Floats  # one number: their faded sum of squares, which sets the step
    scores: Floats  # scratch space
    step: float
    fading: float


class Linear:
    """It learns with the classes' log priors added, so without them its scores are balanced."""

    def __init__(self, columns: int, classes: int, step: float, fading: float) -> None:
        arrays = np.zeros((columns + 1, classes)), np.zeros(1), np.zeros(classes)
        self._model = _Model(*arrays, float(step), float(fading))

    @property
    def weights(self) -> Floats:
        return self._model.weights[:-1]

    def add_classes(self, old_places: Ints, classes: int) -> None:
        weights = widened(self._model.weights, old_places, classes, axis=1)
        self._model = self._model._replace(weights=weights, scores=np.zeros(classes))

    def widen(self, columns: int) -> None:
        if (added := columns - len(self.weights)) > 0:
            weights = np.insert(self._model.weights, [-1] * added, 0, axis=0)
            self._model = self._model._replace(weights=weights)

    def run(
        self, lesson: Lesson, scored: SparseRows, taught: SparseRows, log_priors: Floats
    ) -> Floats:
        """Each class's log chance for each scored row. The priors are for the taught rows."""
        log_chances = np.empty((len(lesson.scored), len(self._model.scores)))
        _run(self._model, lesson, scored, taught, log_priors, log_chances)
        return np.maximum(log_chances, LOWEST_LOG_CHANCE)


@kernel
def _run(
    model: _Model,
    lesson: Lesson,
    scored: SparseRows,
    taught: SparseRows,
    log_priors: Floats,
    log_chances: Floats,
) -> None:
    scores = model.scores
    for step in range(max(len(lesson.scored), len(lesson.taught))):
        if step < len(lesson.scored):
            _add_up(model, scored, step)
            whole = log_sum(scores)
            for label in range(len(scores)):
                log_chances[step, label] = scores[label] - whole
        row = step - lesson.lag
        if 0 <= row < len(lesson.labels):
            if not lesson.same_rows:
                _add_up(model, taught, row)
            _descend(model, taught, row, lesson.labels[row], log_priors[row])


@inlined
def log_sum(scores: Floats) -> float:
    """The log of the sum of their exponentials."""
    top, whole = -np.inf, 0.0
    for score in scores:
        top = max(top, score)
    for score in scores:
        whole += exp(score - top)
    return float(top + log(whole))


@inlined
def _add_up(model: _Model, rows: SparseRows, row: int) -> None:
    for label in range(len(model.scores)):
        model.scores[label] = model.weights[-1, label]
    for place, column in enumerate(rows.columns[row]):
        if column < 0:
            break
        for label in range(len(model.scores)):
            model.scores[label] += model.weights[unsigned(column), label] * rows.values[row, place]


@inlined
def _descend(model: _Model, rows: SparseRows, row: int, truth: int, log_priors: Floats) -> None:
    errors, error_size, row_size = model.scores, 0.0, 1.0
    for label in range(len(errors)):
        errors[label] += log_priors[label]
    whole = log_sum(errors)
    for label in range(len(errors)):
        errors[label] = exp(min(errors[label] - whole, 0.0)) - (label == truth)
        error_size += errors[label] ** 2
    for value in rows.values[row]:
        row_size += value * value
    model.gradients[0] = model.fading * model.gradients[0] + error_size * row_size + 1e-12
    step = model.step / math.sqrt(model.gradients[0])
    for label in range(len(errors)):
        model.weights[-1, label] -= step * errors[label]
    for place, column in enumerate(rows.columns[row]):
        if column < 0:
            break
        for label in range(len(errors)):
            model.weights[unsigned(column), label] -= step * errors[label] * rows.values[row, place]
