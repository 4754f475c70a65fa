"""What a leaf knows about its examples, and its naive Bayes model of them.

This follows MOA: a Gaussian for each numeric feature and class, whose density is 1 at the mean if
it has no spread. Unlike MOA it works in logarithms, and no one feature can rule a class out.
"""

import math
from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Records
from skewlearn.compiled import inlined, subroutine, unsigned
from skewlearn.lanes import WIDTH, Lanes, load, load_until, padded, splat, store, total, where
from skewlearn.quick_math import log

# The moments of WIDTH features lie together, and start at these places.
MEAN, PRECISION, LOG_PEAK, WEIGHT, SQUARES, LOW, HIGH = range(0, 7 * WIDTH, WIDTH)
NO_SPREAD = 1e300  # the precision, 1/(2 variance), of a feature that has shown one value
MAX_SURPRISE = 700.0  # a density's exponent stops here, where a float would underflow
SMALLEST_WEIGHT = 1e-9  # what rounding may leave of examples that were forgotten

LEAF = np.dtype(
    [
        ("weight", "f8"),  # with what it inherited
        ("weight_at_attempt", "f8"),  # when it last tried to split
        ("bayes_lead", "f8"),  # the weight that naive Bayes got right, less the majority class's
        ("seen", "f8"),  # the weight that it has seen itself
    ]
)
CLASS = np.dtype(
    [
        ("weight", "f8"),
        ("log_prior", "f8"),  # −∞ until the leaf has seen the class
        ("inherited", "f8"),  # the part of the weight that came from its parent
    ]
)


class Statistics(NamedTuple):
    """Each array's first axis is the leaf's slot, and its second is the class."""

    leaves: Records
    classes: Records
    moments: Floats  # [slot, class, group of numeric features, MEAN to HIGH + place in the group]
    counts: Floats  # [slot, class, category]
    denominators: Floats  # [slot, class, nominal feature]: weight, plus 1 for each category seen


def empty_statistics(
    slots: int, classes: int, numeric: int, nominal: int, categories: int
) -> Statistics:
    return Statistics(
        np.zeros(slots, LEAF),
        np.zeros((slots, classes), CLASS),
        np.zeros((slots, classes, padded(numeric) // WIDTH, HIGH + WIDTH)),
        np.zeros((slots, classes, categories)),
        np.zeros((slots, classes, nominal)),
    )


@subroutine
def reset(stats: Statistics, slot: int, inherited: Floats) -> None:
    """Start a leaf with its parent's estimate of its class weights."""
    for label in range(len(inherited)):
        own = stats.classes[slot, label]
        own["weight"], own["inherited"], own["log_prior"] = (
            inherited[label],
            inherited[label],
            -np.inf,
        )
    leaf = stats.leaves[slot]
    leaf["weight"] = leaf["weight_at_attempt"] = inherited.sum()
    leaf["bayes_lead"] = leaf["seen"] = 0
    stats.moments[slot], stats.counts[slot], stats.denominators[slot] = 0.0, 0.0, 0.0


@inlined
def observe(stats: Statistics, slot: int, values: Floats, label: int, weight: float) -> None:
    """Add an example. A negative weight takes it out again, but leaves the extremes."""
    leaf, own = stats.leaves[slot], stats.classes[slot, label]
    leaf["weight"] += weight
    leaf["seen"] += weight
    own["weight"] = max(own["weight"] + weight, 0.0)
    own["log_prior"] = log(own["weight"])
    numeric = len(values) - stats.denominators.shape[2]
    for group in range(stats.moments.shape[2]):
        _observe_numeric(
            stats.moments[slot, label, group], load_until(values, group * WIDTH, numeric), weight
        )
    for feature in range(stats.denominators.shape[2]):
        value = values[unsigned(numeric + feature)]
        if not np.isnan(value):
            before = stats.counts[slot, label, unsigned(value)]
            stats.counts[slot, label, unsigned(value)] = before + weight
            newly_seen = int(before + weight > SMALLEST_WEIGHT) - int(before > SMALLEST_WEIGHT)
            stats.denominators[slot, label, feature] += weight + newly_seen


@inlined
def forget(stats: Statistics, slot: int, values: Floats, label: int, was_seen: bool) -> None:
    """Take out an example of weight 1. One from before the leaf's time is in what it inherited."""
    leaf, own = stats.leaves[slot], stats.classes[slot, label]
    weight = 1.0 if was_seen else min(own["inherited"], 1.0)
    leaf["weight_at_attempt"] -= weight
    if was_seen:
        observe(stats, slot, values, label, -1.0)
    else:
        leaf["weight"] -= weight
        own["weight"] -= weight
        own["inherited"] -= weight


@inlined
def _observe_numeric(moments: Floats, value: Lanes, weight: float) -> None:
    """Welford's step, in the lanes whose value is not missing."""
    before, mean = load(moments, WEIGHT), load(moments, MEAN)
    known, is_first = value == value, before < SMALLEST_WEIGHT
    mean = where(known & is_first, value, mean)
    offset, after = where(known, value - mean, 0), where(known, before + weight, before)
    step = offset * (weight / where(after > SMALLEST_WEIGHT, after, np.inf))
    squares = where(is_first, 0, load(moments, SQUARES)) + weight * offset * (offset - step)
    has_spread = (after > 1) & (squares > 1e-200)
    precision = where(has_spread, after - 1, 2 * math.pi) / where(has_spread, 2 * squares, 2)
    store(moments, WEIGHT, after)
    store(moments, MEAN, mean + step)
    store(moments, SQUARES, squares)
    store(
        moments,
        PRECISION,
        where(has_spread, precision, where(after > SMALLEST_WEIGHT, NO_SPREAD, 0)),
    )
    store(moments, LOG_PEAK, where(has_spread, 0.5 * log(precision * (1 / math.pi)), 0))
    store(moments, LOW, where(is_first | (value < load(moments, LOW)), value, load(moments, LOW)))
    store(
        moments, HIGH, where(is_first | (value > load(moments, HIGH)), value, load(moments, HIGH))
    )


@inlined
def bayes_scores(stats: Statistics, slot: int, values: Floats, scores: Floats) -> int:
    """Fill in each class's log of prior times likelihood, and return the best class."""
    numeric, best, best_score = len(values) - stats.denominators.shape[2], 0, -np.inf
    for label in range(len(scores)):
        log_densities = splat(0.0)
        for group in range(stats.moments.shape[2]):
            moments, value = (
                stats.moments[slot, label, group],
                load_until(values, group * WIDTH, numeric),
            )
            offset = value - load(moments, MEAN)
            surprise = offset * offset * load(moments, PRECISION)
            surprise = where(surprise < MAX_SURPRISE, surprise, MAX_SURPRISE)
            log_densities += where(value == value, load(moments, LOG_PEAK) - surprise, 0)
        score = total(log_densities)
        if stats.denominators.shape[2]:
            score += _nominal_log_likelihood(stats, slot, label, values[numeric:])
        elif score == -MAX_SURPRISE * numeric:
            score = (
                -np.inf
            )  # no spread in any feature, as after one example: MOA's results need this
        scores[label] = score = score + stats.classes[slot, label]["log_prior"]
        best, best_score = (label, score) if score > best_score else (best, best_score)
    return best


@inlined
def _nominal_log_likelihood(stats: Statistics, slot: int, label: int, values: Floats) -> float:
    """Laplace's rule over the categories seen, and one more that has not been."""
    numerator, denominator, logarithm = 1.0, 1.0, 0.0
    for feature in range(len(values)):
        if not np.isnan(values[feature]):
            numerator *= stats.counts[slot, label, unsigned(values[feature])] + 1
            denominator *= stats.denominators[slot, label, feature] + 1
            if denominator > 1e200:
                numerator, denominator, logarithm = (
                    1.0,
                    1.0,
                    logarithm + log(numerator / denominator),
                )
    return float(logarithm + log(numerator / denominator))


@inlined
def majority_class(stats: Statistics, slot: int) -> int:
    best, most = 0, -1.0
    for label in range(stats.classes.shape[1]):
        weight = stats.classes[slot, label]["weight"]
        best, most = (label, weight) if weight > most else (best, most)
    return best
