"""How near a row lies to the latest examples of each class."""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints, Records, widened
from skewlearn.compiled import inlined, kernel, unsigned
from skewlearn.lanes import WIDTH, lane, load, padded, splat, total, where
from skewlearn.online.distances import SPREAD, squared_distances, update_spreads
from skewlearn.quick_math import log
from skewlearn.table import Lesson

LATEST_GROUPS = 2  # of WIDTH examples; the newer may be partly filled
FARTHEST, NEAREST = 8.0, 1e-3  # bounds on the squared distance for each feature
MOST_VALUES = 2**23  # that the memory starts with; wide rows of many classes get fewer examples


class _Memory(NamedTuple):
    values: Floats  # [class, group, feature, lane]
    vacant: Floats  # [class, place]: infinity where there is no example yet, and otherwise 0
    seen: Ints  # of each class
    spreads: Records


class Nearness:
    def __init__(self, size: int, numeric: int, width: int, classes: int) -> None:
        size = padded(max(min(size, MOST_VALUES // (classes * width)), 1))
        self._memory = _Memory(
            np.zeros((classes, size // WIDTH, width, WIDTH)),
            np.full((classes, size), np.inf),
            np.zeros(classes, np.int64),
            np.zeros(numeric, SPREAD),
        )

    def add_classes(self, old_places: Ints, classes: int) -> None:
        values, vacant, seen, spreads = self._memory
        grown = [
            widened(array, old_places, classes, blank)
            for array, blank in ((values, 0), (vacant, np.inf), (seen, 0))
        ]
        self._memory = _Memory(*grown, spreads)  # type: ignore[call-arg]

    def run(self, lesson: Lesson) -> Floats:
        """[scored row, class, measure], each the negative log of a squared distance.

        They are to the nearest example; to the nearest in each of eight parts of the memory, which
        tells the class's density; and to the nearest of the latest few.
        """
        measures = np.empty((len(lesson.scored), len(self._memory.seen), 3))
        _run(self._memory, lesson, measures)
        return measures


@kernel
def _run(memory: _Memory, lesson: Lesson, measures: Floats) -> None:
    for step in range(max(len(lesson.scored), len(lesson.taught))):
        for label in range(len(memory.seen) if step < len(lesson.scored) else 0):
            _measure(memory, label, lesson.scored[step], measures[step, label])
        row = step - lesson.lag
        if 0 <= row < len(lesson.labels):
            label, values = lesson.labels[row], lesson.taught[row]
            place = memory.seen[label] % memory.vacant.shape[1]
            if place % WIDTH == 0:  # or the newest group would hold the oldest examples too
                memory.vacant[label, place : place + WIDTH] = np.inf
            for feature in range(len(values)):
                memory.values[label, place // WIDTH, feature, place % WIDTH] = values[feature]
            memory.vacant[label, place] = 0.0
            memory.seen[label] += 1
            update_spreads(memory.spreads, values)


@inlined
def _measure(memory: _Memory, label: int, values: Floats, measures: Floats) -> None:
    groups, newest = memory.values.shape[1], (memory.seen[label] - 1) // WIDTH
    closest = latest = splat(FARTHEST * len(values))
    group = newest % groups
    for age in range(min(newest + 1, groups)):
        distances = squared_distances(memory.values[label, unsigned(group)], memory.spreads, values)
        distances += load(memory.vacant[label], group * WIDTH)
        closest = where(distances < closest, distances, closest)
        latest = closest if age < LATEST_GROUPS else latest
        group = group - 1 if group else groups - 1
    nearest = nearest_latest = np.inf
    for place in range(WIDTH):
        nearest = min(nearest, lane(closest, place))
        nearest_latest = min(nearest_latest, lane(latest, place))
    measures[0] = -log(nearest / len(values) + NEAREST)
    closest = where(closest < FARTHEST * len(values), closest, nearest)  # some parts may be empty
    measures[1] = -total(log(closest / len(values) + NEAREST)) / WIDTH
    measures[2] = -log(nearest_latest / len(values) + NEAREST)
