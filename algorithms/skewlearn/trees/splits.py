"""Choosing a leaf's split by information gain and the Hoeffding bound, as MOA does."""

import math
from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import inlined, subroutine
from skewlearn.lanes import WIDTH, Lanes, lane, load, splat, sqrt, store, where
from skewlearn.quick_math import LOG_2, log, normal_cdf
from skewlearn.trees.statistics import (
    HIGH,
    LOW,
    MEAN,
    PRECISION,
    SMALLEST_WEIGHT,
    WEIGHT,
    Statistics,
)

THRESHOLDS = 10
SMALLEST_BRANCH = 0.01  # two branches must each hold more than this share
ROUNDING = 1e-12  # in a tie, the lowest threshold and the last feature win


class Branches(NamedTuple):
    """A candidate split. Branch b takes the values above bounds[b − 1], up to bounds[b]."""

    weights: Floats  # [branch, class]
    bounds: Floats
    categories: Ints  # sorted by feature, then number
    first_category: Ints  # of each nominal feature
    entropies: Floats  # for each feature, and WIDTH spare places
    thresholds: Floats


class Ranking(NamedTuple):
    feature: int  # the best, or −1
    lead: float  # its gain over the runner-up, in bits


@subroutine
def hoeffding_bound(stats: Statistics, slot: int, delta: float) -> float:
    """ε, or infinity for a leaf of one class, which has nothing to gain."""
    classes = 0
    for label in range(stats.classes.shape[1]):
        classes += stats.classes[slot, label]["weight"] > SMALLEST_WEIGHT
    if classes < 2:
        return np.inf
    return math.log2(classes) * math.sqrt(math.log(1 / delta) / (2 * stats.leaves[slot]["weight"]))


@subroutine
def rank_features(stats: Statistics, slot: int, branches: Branches) -> Ranking:
    """The leaf's own entropy is in every gain alike, so only the branches' entropies are compared.

    Each feature's is left in `branches.entropies`.
    """
    entropies, nominal = branches.entropies, stats.denominators.shape[2]
    numeric = len(entropies) - WIDTH - nominal
    for group in range(stats.moments.shape[2]):
        threshold, entropy = _best_thresholds(stats, slot, group)
        store(branches.thresholds, group * WIDTH, threshold)
        store(entropies, group * WIDTH, entropy)
    for feature in range(nominal):
        count = _fill_nominal(stats, slot, feature, branches)
        entropies[numeric + feature] = _entropy(branches.weights[:count])
    best, lowest, runner_up = -1, np.inf, np.inf
    for feature in range(numeric + nominal):
        if entropies[feature] <= lowest + ROUNDING and entropies[feature] < np.inf:
            best, lowest, runner_up = feature, entropies[feature], lowest
        else:
            runner_up = min(runner_up, entropies[feature])
    return Ranking(best, runner_up - lowest)


@subroutine
def fill_branches(
    stats: Statistics, slot: int, feature: int, threshold: float, branches: Branches
) -> int:
    """A feature's split, at the threshold if it is numeric. Returns its number of branches."""
    numeric = len(branches.entropies) - WIDTH - stats.denominators.shape[2]
    if feature >= numeric:
        return _fill_nominal(stats, slot, feature - numeric, branches)
    group, place = divmod(feature, WIDTH)
    branches.bounds[0], branches.bounds[1] = threshold, np.inf
    for label in range(stats.classes.shape[1]):
        below, above = _sides(stats.moments[slot, label, group], splat(branches.bounds[0]))
        branches.weights[0, label], branches.weights[1, label] = (
            lane(below, place),
            lane(above, place),
        )
    return 2


@subroutine
def entropy_of(
    stats: Statistics, slot: int, feature: int, threshold: float, branches: Branches
) -> float:
    return _entropy(branches.weights[: fill_branches(stats, slot, feature, threshold, branches)])


@inlined
def _best_thresholds(stats: Statistics, slot: int, group: int) -> tuple[Lanes, Lanes]:
    """For a group of numeric features: the best of evenly spaced thresholds, and its entropy."""
    low, high = splat(np.inf), splat(-np.inf)
    for label in range(stats.classes.shape[1]):
        moments = stats.moments[slot, label, group]
        seen = load(moments, WEIGHT) > SMALLEST_WEIGHT
        low = where(seen & (load(moments, LOW) < low), load(moments, LOW), low)
        high = where(seen & (load(moments, HIGH) > high), load(moments, HIGH), high)
    best, lowest = splat(0.0), splat(np.inf)
    for step in range(1, THRESHOLDS + 1):
        threshold = low + (high - low) * (step / (THRESHOLDS + 1))
        left = right = information = splat(0.0)
        for label in range(stats.classes.shape[1]):
            if stats.classes[slot, label]["log_prior"] > -np.inf:
                below, above = _sides(stats.moments[slot, label, group], threshold)
                left, right = left + below, right + above
                information -= _x_log_x(below) + _x_log_x(above)
        entropy = (information + (_x_log_x(left) + _x_log_x(right))) / ((left + right) * LOG_2)
        is_even = where(left < right, left, right) > SMALLEST_BRANCH * (left + right)
        better = is_even & (low < threshold) & (entropy < lowest - ROUNDING)
        best, lowest = where(better, threshold, best), where(better, entropy, lowest)
    return best, lowest


@inlined
def _sides(moments: Floats, threshold: Lanes) -> tuple[Lanes, Lanes]:
    """One class's weight up to the threshold and above it, by its Gaussian and its extremes."""
    z = (threshold - load(moments, MEAN)) * sqrt(2 * load(moments, PRECISION))
    share = where(threshold >= load(moments, HIGH), 1, normal_cdf(z))
    share = where(threshold < load(moments, LOW), 0, share)
    weight = where(load(moments, WEIGHT) > SMALLEST_WEIGHT, load(moments, WEIGHT), 0)
    return weight * share, weight * (1 - share)


@subroutine
def _fill_nominal(stats: Statistics, slot: int, feature: int, branches: Branches) -> int:
    count = 0
    for place in range(branches.first_category[feature], branches.first_category[feature + 1]):
        category, size = branches.categories[place], 0.0
        for label in range(stats.classes.shape[1]):
            branches.weights[count, label] = max(stats.counts[slot, label, category], 0.0)
            size += branches.weights[count, label]
        branches.bounds[count] = category
        count += size > SMALLEST_WEIGHT
    return count


@inlined
def _entropy(weights: Floats) -> float:
    """Of any number of branches, in bits; infinity if the split is too lopsided."""
    whole = largest = second = information = 0.0
    for branch in weights:
        size = 0.0
        for weight in branch:
            size, information = size + weight, information - _x_log_x(weight)
        information += _x_log_x(size)
        whole, largest, second = whole + size, max(largest, size), max(second, min(largest, size))
    return information / (whole * LOG_2) if second > SMALLEST_BRANCH * whole else np.inf


@inlined
def _x_log_x(weight: Lanes) -> Lanes:
    return weight * log(weight)
