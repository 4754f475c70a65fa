"""The logistic model that weighs the experts' evidence, tracked by an extended Kalman filter."""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import inlined, kernel
from skewlearn.quick_math import exp
from skewlearn.stacked.linear import log_sum
from skewlearn.table import Lesson

FIRST_VARIANCE = 0.3
LEAST_CURVATURE = 0.25  # times the error, so that one confident mistake cannot throw the weights


class _Filter(NamedTuple):
    # For each measure a weight that all classes share, then one more for the anchor class, and
    # last the anchor's constant. Two classes thus have free weights, and rare ones borrow theirs.
    weights: Floats
    covariance: Floats
    anchor: int
    wander: float  # the variance that each example adds to each weight
    contrast: Floats  # this and the next are scratch space
    direction: Floats


class Stacker:
    """It learns with the classes' log priors added, so without them its scores are balanced."""

    def __init__(self, first_weights: list[float], wander: float) -> None:
        weights = np.append(first_weights, np.zeros(len(first_weights) + 1))
        covariance = FIRST_VARIANCE * np.eye(len(weights))
        self._filter = _Filter(weights, covariance, 0, float(wander), *np.zeros((2, len(weights))))

    def add_classes(self, old_places: Ints) -> None:
        self._filter = self._filter._replace(anchor=int(old_places[self._filter.anchor]))

    def contrast_weights(self) -> Floats:
        """How far each measure moves the log-odds, rising for one class and falling for another."""
        shared, anchored = self._filter.weights[:-1].reshape(2, -1)
        return np.asarray(2 * shared + anchored)

    def run(self, lesson: Lesson, evidence: Floats, log_priors: Floats) -> Floats:
        """`evidence` is [row, class, measure], from the first taught row to the last scored one."""
        chances = np.empty((len(lesson.scored), evidence.shape[1]))
        _run(self._filter, lesson, evidence, log_priors, chances)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))


@kernel
def _run(
    state: _Filter, lesson: Lesson, evidence: Floats, log_priors: Floats, chances: Floats
) -> None:
    waiting = len(evidence) - len(chances)
    for step in range(len(chances)):
        for label in range(chances.shape[1]):
            chances[step, label] = _score(state, evidence[waiting + step], label)
        whole = log_sum(chances[step])
        for label in range(chances.shape[1]):
            chances[step, label] = exp(min(chances[step, label] - whole, 0.0))
        row = step - lesson.lag
        if 0 <= row < len(lesson.labels) and chances.shape[1] > 1:
            _learn(state, evidence[row], lesson.labels[row], log_priors[row])


@inlined
def _score(state: _Filter, evidence: Floats, label: int) -> float:
    measures, is_anchor = evidence.shape[1], label == state.anchor
    score = state.weights[-1] * is_anchor
    for measure in range(measures):
        weight = state.weights[measure] + is_anchor * state.weights[measures + measure]
        score += weight * evidence[label, measure]
    return float(score)


@inlined
def _learn(state: _Filter, evidence: Floats, truth: int, log_priors: Floats) -> None:
    """Set the true class against its strongest rival."""
    rival, rival_score, measures = 0, -np.inf, evidence.shape[1]
    for label in range(len(evidence)):
        score = _score(state, evidence, label) + log_priors[label]
        if label != truth and score > rival_score:
            rival, rival_score = label, score
    anchored = int(truth == state.anchor) - int(rival == state.anchor)
    for measure in range(measures):
        state.contrast[measure] = evidence[truth, measure] - evidence[rival, measure]
        state.contrast[measures + measure] = anchored * evidence[state.anchor, measure]
    state.contrast[-1] = anchored
    lead = _score(state, evidence, truth) + log_priors[truth] - rival_score
    odds = exp(-abs(lead))
    _update(state, (odds if lead > 0 else 1.0) / (1 + odds))


@inlined
def _update(state: _Filter, error: float) -> None:
    size, spread = len(state.weights), 0.0
    for one in range(size):
        state.covariance[one, one] += state.wander
        pull = 0.0
        for other in range(size):
            pull += state.covariance[one, other] * state.contrast[other]
        state.direction[one] = pull
        spread += pull * state.contrast[one]
    curvature = error * max(1 - error, LEAST_CURVATURE)
    damping = 1 / (1 + curvature * spread)
    for one in range(size):
        state.weights[one] += error * damping * state.direction[one]
        for other in range(size):
            shrinking = state.direction[one] * state.direction[other]
            state.covariance[one, other] -= curvature * damping * shrinking
