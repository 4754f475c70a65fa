"""ADWIN (Bifet and Gavaldà 2007), which finds a rise in a rate of errors, with MOA's constants."""

import math

import numpy as np

from skewlearn.arrays import Record
from skewlearn.compiled import inlined, subroutine

LEVELS = 40  # a bucket of level i counts the errors among 2**i examples
BUCKETS = 5  # that a level keeps
CHECK_EVERY = 32
SHORTEST_PART = 7

WINDOW = np.dtype(
    [
        ("length", "f8"),
        ("errors", "f8"),
        ("unchecked", "i8"),
        ("levels", "i8"),  # in use
        ("filled", "i8", LEVELS),
        ("buckets", "f8", (LEVELS, BUCKETS + CHECK_EVERY)),  # oldest first
    ]
)


@inlined
def clear(window: Record) -> None:
    window["length"] = window["errors"] = window["unchecked"] = window["levels"] = 0
    window["filled"][:] = 0


@inlined
def has_risen(window: Record, error: float, delta: float) -> bool:
    """Add an error of 0 or 1. True if that cuts off an older part that had fewer."""
    window["buckets"][0, window["filled"][0]] = error
    window["filled"][0] += 1
    window["length"] += 1
    window["errors"] += error
    window["unchecked"] += 1
    return bool(window["unchecked"] == CHECK_EVERY and _check(window, delta))


@subroutine
def _check(window: Record, delta: float) -> bool:
    window["unchecked"], rate = 0, window["errors"] / window["length"]
    _merge_buckets(window)
    while _has_cut(window, delta):
        top = window["levels"] - 1
        window["length"] -= 1 << top
        window["errors"] -= window["buckets"][top, 0]
        _drop_oldest(window, top, 1)
        window["levels"] -= window["filled"][top] == 0
    return bool(window["errors"] / window["length"] > rate)


@inlined
def _merge_buckets(window: Record) -> None:
    level, filled, buckets = 0, window["filled"], window["buckets"]
    while filled[level] > BUCKETS:
        pairs = (filled[level] - BUCKETS + 1) // 2
        for pair in range(pairs):
            merged = buckets[level, 2 * pair] + buckets[level, 2 * pair + 1]
            buckets[level + 1, filled[level + 1] + pair] = merged
        filled[level + 1] += pairs
        _drop_oldest(window, level, 2 * pairs)
        level += 1
    window["levels"] = max(window["levels"], level + 1)


@inlined
def _drop_oldest(window: Record, level: int, count: int) -> None:
    window["filled"][level] -= count
    for place in range(window["filled"][level]):
        window["buckets"][level, place] = window["buckets"][level, place + count]


@inlined
def _has_cut(window: Record, delta: float) -> bool:
    """Whether the rates before and after some bucket differ by more than equation (3.1) allows."""
    length, errors = window["length"], window["errors"]
    variance, confidence = (
        errors / length * (1 - errors / length),
        math.log(2 * math.log(length) / delta),
    )
    older = older_errors = 0.0
    for level in range(window["levels"] - 1, -1, -1):
        for place in range(window["filled"][level]):
            older, older_errors = (
                older + (1 << level),
                older_errors + window["buckets"][level, place],
            )
            newer = length - older
            if min(older, newer) >= SHORTEST_PART:
                smallness = confidence * (1 / (older - 4) + 1 / (newer - 4))
                gap = (
                    abs(older_errors / older - (errors - older_errors) / newer) - 2 / 3 * smallness
                )
                if gap > 0 and gap * gap > 2 * variance * smallness:
                    return True
    return False
