"""Each example's nearest neighbours among the latest examples."""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints, Records, widened
from skewlearn.compiled import inlined, kernel
from skewlearn.lanes import WIDTH, any_of, lane, load, padded, splat, store, total, where
from skewlearn.online.distances import SPREAD, squared_distances, update_spreads


class Neighbourhoods(NamedTuple):
    """For each example, as it arrived. Class counts are those in the window, and at least 1."""

    alike: Floats  # neighbours of its own class
    unlike: Floats
    own_count: Floats
    smallest_count: Floats
    largest_count: Floats
    is_majority: Floats  # 1 or 0; of equal classes, the first is the majority
    is_minority: Floats  # and the last is the minority


class _Window(NamedTuple):
    values: Floats  # [group of WIDTH places, feature, place in the group]
    labels: Ints
    counts: Ints  # of each class
    spreads: Records  # of each numeric feature, over the whole stream
    vacant: Floats  # infinity at the places that hold no example, and otherwise 0
    distances: Floats  # scratch space from here on
    nearest: Floats
    nearest_labels: Ints


class NeighbourWindow:
    def __init__(self, size: int, neighbours: int, numeric: int, width: int, classes: int) -> None:
        self._seen = 0
        self._window = _Window(
            np.zeros((padded(size) // WIDTH, width, WIDTH)),
            np.zeros(size, np.int64),
            np.zeros(classes, np.int64),
            np.zeros(numeric, SPREAD),
            np.full(padded(size), np.inf),
            np.zeros(padded(size)),
            np.zeros(neighbours),
            np.zeros(neighbours, np.int64),
        )

    def add_classes(self, old_places: Ints, classes: int) -> None:
        counts = widened(self._window.counts, old_places, classes)
        self._window = self._window._replace(labels=old_places[self._window.labels], counts=counts)

    def survey(self, rows: Floats, labels: Ints, majority: bool, minority: bool) -> Neighbourhoods:
        """Describe each row, then add it. The flags say which classes' rows need a search."""
        table = np.zeros((len(Neighbourhoods._fields), len(labels)))
        _survey(self._window, self._seen, rows, labels, majority, minority, table)
        self._seen += len(labels)
        return Neighbourhoods(*table)


@kernel
def _survey(
    window: _Window,
    seen: int,
    values: Floats,
    labels: Ints,
    majority: bool,
    minority: bool,
    out: Floats,
) -> None:
    size = len(window.labels)
    for row, label in enumerate(labels):
        filled = min(seen + row, size)
        smallest, largest, is_majority, is_minority = _standing(window.counts, label)
        update_spreads(window.spreads, values[row])
        if (majority or not is_majority) and (minority or not is_minority):
            found = _find_nearest(window, values[row], filled)
            alike = 0
            for neighbour in range(found):
                alike += window.nearest_labels[neighbour] == label
            out[0, row], out[1, row] = alike, found - alike
        out[2, row], out[3, row], out[4, row] = max(window.counts[label], 1), smallest, largest
        out[5, row], out[6, row] = is_majority, is_minority

        place = (seen + row) % size
        window.counts[window.labels[place]] -= filled == size
        window.counts[label] += 1
        window.labels[place], window.vacant[place] = label, 0.0
        for feature in range(values.shape[1]):
            window.values[place // WIDTH, feature, place % WIDTH] = values[row, feature]


@inlined
def _standing(counts: Ints, label: int) -> tuple[int, int, bool, bool]:
    """Among the example's class and those in the window. A lone class has a rival of count 1."""
    own = smallest = largest = max(counts[label], 1)
    is_majority, is_minority, rivals = True, True, 0
    for other, count in enumerate(counts):
        if other != label and count:
            smallest, largest, rivals = min(smallest, count), max(largest, count), rivals + 1
            outranks = count > own or (count == own and other < label)
            is_majority, is_minority = is_majority and not outranks, is_minority and outranks
    return (smallest, largest, is_majority, is_minority) if rivals else (1, own, True, own == 1)


@inlined
def _find_nearest(window: _Window, values: Floats, filled: int) -> int:
    """Leaves the nearest examples' labels in `nearest_labels`, and returns how many there are."""
    nearest, labels, last = window.nearest, window.nearest_labels, len(window.nearest) - 1
    nearest[:] = np.inf
    limit = _measure(window, values)
    for first in range(0, filled, WIDTH):
        if not any_of(load(window.distances, first) <= limit):
            continue
        for place in range(first, first + WIDTH):
            distance, rank = window.distances[place], last
            if distance <= limit and distance < nearest[last]:
                while rank and nearest[rank - 1] > distance:
                    nearest[rank], labels[rank] = nearest[rank - 1], labels[rank - 1]
                    rank -= 1
                nearest[rank], labels[rank] = distance, window.labels[place]
    return min(filled, len(nearest))


@inlined
def _measure(window: _Window, values: Floats) -> float:
    """Fill in the distances, and return one that at least k of them are within."""
    closest = splat(np.inf)
    for group in range(len(window.values)):
        distances = squared_distances(window.values[group], window.spreads, values)
        distances += load(window.vacant, group * WIDTH)
        store(window.distances, group * WIDTH, distances)
        closest = where(distances < closest, distances, closest)
    limit = np.inf
    for place in range(WIDTH):
        within = total(where(closest <= lane(closest, place), 1, 0))
        limit = min(limit, lane(closest, place) if within >= len(window.nearest) else np.inf)
    return limit
