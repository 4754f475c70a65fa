"""Online kernel ridge regression on a bounded memory of graphs, with the min-max kernel.

Each new graph is followed by one step of sequential minimal optimisation, on the two remembered
graphs whose residuals differ most. More steps gain no accuracy. No kernel matrix is kept.
"""

from typing import Any, NamedTuple

import numpy as np

from skewlearn.arrays import Array, Floats, Ints, widened
from skewlearn.compiled import inlined, kernel, subroutine, unsigned
from skewlearn.stacked.fingerprints import BUCKETS, COLUMNS, COUNT_BITS, MOST_COUNT, WIDTH
from skewlearn.table import Lesson

SETTLED = 0.05  # a gap between residuals that is not worth a step


class _Memory(NamedTuple):
    """The last axis is the slot, except in `rows`."""

    rows: Array  # [slot, entry]: the graphs' fingerprints
    counts: Array  # [bucket, slot]: the same, so that one graph is compared with all at once
    sizes: Array
    labels: Ints
    arrivals: Ints
    ridges: Array
    duals: Array  # [class, slot]: α, which sums to 0 for each class
    residuals: Array  # [class, slot]: at the optimum, all equal the class's constant
    held: Ints  # how many graphs of each class
    shared: Array  # scratch space from here on
    similarities: Array  # [newest graph, one, other]


class KernelRidge:
    def __init__(self, size: int, classes: int) -> None:
        self._memory = _Memory(
            np.zeros((size, WIDTH), np.uint32),
            np.zeros((BUCKETS, size), np.uint8),
            np.zeros(size, np.float32),
            np.zeros(size, np.int64),
            np.zeros(size, np.int64),
            np.zeros(size, np.float32),
            np.zeros((classes, size), np.float32),
            np.zeros((classes, size), np.float32),
            np.zeros(classes, np.int64),
            np.zeros(size, np.uint16),
            np.zeros((3, size), np.float32),
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memory": self._memory._replace(counts=np.empty(0))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        rows = state["_memory"].rows
        counts, (slots, _) = np.zeros((BUCKETS, len(rows)), np.uint8), rows.nonzero()
        counts[(rows[rows > 0] >> COUNT_BITS) % BUCKETS, slots] = rows[rows > 0] & MOST_COUNT
        vars(self).update(state, _memory=state["_memory"]._replace(counts=counts))

    def add_classes(self, old_places: Ints, classes: int) -> None:
        memory = self._memory
        grown = {
            name: widened(getattr(memory, name), old_places, classes)
            for name in ("duals", "residuals", "held")
        }
        self._memory = memory._replace(labels=old_places[memory.labels], **grown)

    def column_weights(self) -> tuple[Array, Array]:
        """What each adds to the last class's score in a usual graph, and the share that has it."""
        memory, filled = self._memory, int(self._memory.held.sum())
        rows, sizes = memory.rows[:filled], memory.sizes[:filled]
        shares = memory.duals[-1, :filled] / (sizes + sizes.sum() / max(filled, 1) + 1)
        columns, shares = rows[rows > 0] >> COUNT_BITS, shares.repeat((rows > 0).sum(axis=1))
        return np.bincount(columns, shares, COLUMNS), np.bincount(columns, None, COLUMNS) / max(
            filled, 1
        )

    def run(self, lesson: Lesson, ridges: Floats) -> Floats:
        """[scored row, class]: estimates of 1 for a row's class and 0 for the others."""
        scores = np.zeros((len(lesson.scored), len(self._memory.held)))
        rows = lesson._replace(
            scored=lesson.scored.astype(np.uint32), taught=lesson.taught.astype(np.uint32)
        )
        _run(self._memory, rows, ridges, scores)
        return scores


@kernel
def _run(memory: _Memory, lesson: Lesson, ridges: Floats, scores: Floats) -> None:
    for step in range(max(len(lesson.scored), len(lesson.taught))):
        if step < len(lesson.scored):
            _compare(memory, lesson.scored[step], memory.similarities[0])
            for label in range(scores.shape[1]):
                scores[step, label] = _dot(memory, label) + _constant(memory, label)
        row = step - lesson.lag
        if 0 <= row < len(lesson.labels):
            if not lesson.same_rows:
                _compare(memory, lesson.taught[row], memory.similarities[0])
            slot = _remember(memory, lesson.taught[row], lesson.labels[row], ridges[row])
            _improve(memory, lesson.labels[row], slot)


@inlined
def _filled(memory: _Memory) -> int:
    return unsigned(memory.held.sum())


@subroutine
def _compare(memory: _Memory, row: Array, similarities: Array) -> None:
    """The subtrees that two graphs share, over those that either has."""
    shared, filled, size = memory.shared, _filled(memory), np.float32(0)
    shared[:] = 0
    for entry in row:
        if not entry:
            break
        count, counts = np.uint8(entry & MOST_COUNT), memory.counts[(entry >> COUNT_BITS) % BUCKETS]
        size += np.float32(count)
        for slot in range(filled):
            shared[slot] += min(counts[slot], count)
    for slot in range(filled):
        both = np.float32(shared[slot])
        similarities[slot] = both / max(size + memory.sizes[slot] - both, np.float32(1))


@inlined
def _dot(memory: _Memory, label: int) -> float:
    total = np.float32(0)
    for slot in range(_filled(memory)):
        total += memory.duals[label, slot] * memory.similarities[0, slot]
    return float(total)


@inlined
def _constant(memory: _Memory, label: int) -> float:
    total = np.float32(0)
    for slot in range(_filled(memory)):
        total += memory.residuals[label, slot]
    return float(total / max(_filled(memory), 1))


@inlined
def _remember(memory: _Memory, row: Array, truth: int, ridge: float) -> int:
    """The graph takes over a slot with its α, which keeps their sum at 0."""
    filled, newest, leaving = _filled(memory), memory.similarities[0], memory.similarities[1]
    slot, arrival = filled, memory.arrivals[0]
    for other in range(filled):
        arrival = max(arrival, memory.arrivals[other])
    if filled == len(memory.labels):
        slot = _oldest_of_largest_class(memory)
        _compare(memory, memory.rows[slot], leaving)
        for label in range(len(memory.held)):
            _shift(memory, label, leaving, newest, memory.duals[label, slot])
        memory.held[memory.labels[slot]] -= 1
    _store(memory, slot, row)
    memory.labels[slot], memory.ridges[slot], memory.arrivals[slot] = truth, ridge, arrival + 1
    memory.held[truth] += 1
    newest[slot] = memory.sizes[slot] > 0
    for label in range(len(memory.held)):
        fitted = _dot(memory, label) + memory.ridges[slot] * memory.duals[label, slot]
        memory.residuals[label, slot] = (label == truth) - fitted
    return slot


@inlined
def _oldest_of_largest_class(memory: _Memory) -> int:
    largest, oldest, earliest = 0, unsigned(0), np.inf
    for label, count in enumerate(memory.held):
        largest = label if count > memory.held[largest] else largest
    for slot in range(unsigned(len(memory.labels))):
        if memory.arrivals[slot] < earliest and memory.labels[slot] == largest:
            oldest, earliest = slot, memory.arrivals[slot]
    return oldest


@inlined
def _store(memory: _Memory, slot: int, row: Array) -> None:
    for entry in memory.rows[slot]:
        memory.counts[(entry >> COUNT_BITS) % BUCKETS, slot] = 0
    memory.sizes[slot] = 0
    for place, entry in enumerate(row):
        memory.rows[slot, place] = entry
        if entry:
            memory.counts[(entry >> COUNT_BITS) % BUCKETS, slot] = entry & MOST_COUNT
            memory.sizes[slot] += entry & MOST_COUNT


@inlined
def _improve(memory: _Memory, label: int, newest: int) -> None:
    """Move α from the graph with the class's lowest residual to the one with its highest."""
    residuals, high, low = memory.residuals[label], unsigned(0), unsigned(0)
    highest = lowest = residuals[0]
    for slot in range(_filled(memory)):
        if not lowest <= residuals[slot] <= highest:
            high, highest = (
                (slot, residuals[slot]) if residuals[slot] > highest else (high, highest)
            )
            low, lowest = (slot, residuals[slot]) if residuals[slot] < lowest else (low, lowest)
    if highest - lowest < SETTLED:
        return
    gaining = memory.similarities[_compared(memory, high, newest, 1)]
    losing = memory.similarities[_compared(memory, low, newest, 2)]
    curvature = (
        gaining[high] + losing[low] - 2 * gaining[low] + memory.ridges[high] + memory.ridges[low]
    )
    for each in range(len(memory.held)):
        amount = (memory.residuals[each, high] - memory.residuals[each, low]) / curvature
        _shift(memory, each, losing, gaining, np.float32(amount))
        for slot, change in ((high, amount), (low, -amount)):
            memory.duals[each, slot] += change
            memory.residuals[each, slot] -= change * memory.ridges[slot]


@inlined
def _compared(memory: _Memory, slot: int, newest: int, scratch: int) -> int:
    """Which row of `similarities` is the slot's."""
    if slot != newest:
        _compare(memory, memory.rows[slot], memory.similarities[scratch])
    return scratch * (slot != newest)


@inlined
def _shift(memory: _Memory, label: int, losing: Array, gaining: Array, amount: Any) -> None:
    for slot in range(_filled(memory)):
        memory.residuals[label, slot] += amount * (losing[slot] - gaining[slot])
