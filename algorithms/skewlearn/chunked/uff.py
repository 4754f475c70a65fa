"""UFF's scores: how much information each feature shares with all the others.

I(fⱼ; rest) = H(fⱼ) + H(rest) − H(all). With nearest-neighbour estimates of the entropies, and
without the terms that are equal for all j, that is the mean over rows of ln t + (p − 1) ln l. Here
t is the distance to the k-th neighbour along feature j, and l the same in the other p − 1 features.
"""

import numpy as np
from scipy.special import ndtri

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import inlined, kernel, unsigned
from skewlearn.lanes import WIDTH, Lanes, any_of, load, load_until, padded, splat, store, where
from skewlearn.quick_math import log

MAX_ROWS = 2000  # the work grows with their square, so more are sampled
ROWS_IN_CACHE = 32  # of the distance matrix
NEAREST = 1e-24  # squared distances stop here


def uff_scores(values: Floats, k: int, rng: np.random.Generator) -> Floats:
    """A constant, or a copy of an earlier feature, scores −∞."""
    if len(values) > MAX_ROWS:
        values = values[rng.choice(len(values), MAX_ROWS, replace=False)]
    scores = np.full(values.shape[1], -np.inf)
    usable, columns = _continuous_columns(values, rng)
    scores[usable] = 0
    if len(usable) > 1 and len(values) > k:
        standard = (columns - columns.mean(axis=1, keepdims=True)) / columns.std(
            axis=1, keepdims=True
        )
        scores[usable] = _own_term(standard, k) + (len(usable) - 1) * _rest_term(standard, k)
    return scores


def _continuous_columns(values: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """The usable features, as rows without ties.

    A feature with ties becomes the normal scores of its ranks, with ties broken at random. That
    gives no zero distances and no spikes, and leaves the information that it shares as it was.
    """
    columns = np.ma.masked_invalid(values.T)
    filled = np.where(columns.mask, columns.mean(axis=1).filled(0)[:, None], values.T)
    first_of = {column.tobytes(): place for place, column in reversed(list(enumerate(filled)))}
    varied = columns.max(axis=1).filled(0) > columns.min(axis=1).filled(0)
    usable = np.array([place for place in sorted(first_of.values()) if varied[place]], np.int64)
    filled = filled[usable]
    normal_scores = ndtri((np.arange(len(values)) + 0.5) / len(values))
    for place in np.flatnonzero((np.diff(np.sort(filled, axis=1), axis=1) == 0).any(axis=1)):
        shuffled = rng.permutation(len(values))
        filled[place, shuffled[np.argsort(filled[place, shuffled], kind="stable")]] = normal_scores
    return usable, filled


def _own_term(columns: Floats, k: int) -> Floats:
    """Mean ln t. In sorted order, a value and its k nearest are a run of k + 1 values."""
    ordered = np.pad(np.sort(columns, axis=1), [(0, 0), (k, k)], constant_values=(-np.inf, np.inf))
    rows = columns.shape[1]
    own, distances = ordered[:, k : k + rows], np.full(columns.shape, np.inf)
    for first in range(k + 1):
        low, high = ordered[:, first : first + rows], ordered[:, first + k : first + k + rows]
        np.minimum(distances, np.maximum(own - low, high - own), out=distances)
    return np.asarray(np.log(np.maximum(distances**2, NEAREST)).mean(axis=1) / 2)


def _rest_term(columns: Floats, k: int) -> Floats:
    """Mean ln l. Leaving a feature out takes one term from the full squared distance."""
    features, rows = columns.shape
    norms, ones = (columns**2).sum(axis=0), np.ones(rows)
    left, right = np.vstack([columns, norms, ones]).T, np.vstack([-2 * columns, ones, norms])
    groups = np.pad(columns, [(0, padded(features) - features), (0, 0)]).reshape(-1, WIDTH, rows)
    groups, reach = np.ascontiguousarray(groups.transpose(0, 2, 1)), np.abs(columns).max(axis=0)
    scratch, totals = (np.empty(rows, np.uint32), np.empty(k * WIDTH)), np.zeros(padded(features))
    at_once = max(ROWS_IN_CACHE, features)
    for start in range(0, rows, at_once):
        _sum_log_distances(
            groups, left[start : start + at_once] @ right, start, reach, *scratch, totals
        )
    return np.asarray(totals[:features] / (2 * rows))


@kernel
def _sum_log_distances(
    groups: Floats,
    squared: Floats,
    start: int,
    reach: Floats,
    candidates: Ints,
    nearest: Floats,
    totals: Floats,
) -> None:
    """`groups` is [group of features, row, feature]; `reach` is each row's largest value.

    `squared` has the distances from some rows, the first being `start`, to all.
    """
    last = len(nearest) - WIDTH
    for place in range(len(squared)):
        row, full = start + place, squared[place]
        nearest[:], full[row] = np.inf, np.inf
        for first in range(0, len(full), WIDTH):
            if any_of(load_until(full, first, len(full)) < nearest[last]):
                for distance in full[first : first + WIDTH]:
                    _insert(nearest, splat(distance))
        # Without a feature the k-th neighbour is no farther, and no row can gain more than this.
        limit, count = nearest[last], 0
        for other in range(unsigned(len(full))):
            candidates[count] = other
            count += full[other] - (reach[row] + reach[other]) ** 2 <= limit
        for group in range(len(groups)):
            nearest[:] = limit
            own = load(groups[group, row], 0)
            for other in candidates[:count]:
                offset = load(groups[group, other], 0) - own
                distances = full[other] - offset * offset
                if any_of(distances < load(nearest, last)):
                    _insert(nearest, distances)
            kth = where(load(nearest, last) > NEAREST, load(nearest, last), NEAREST)
            store(totals, group * WIDTH, load(totals, group * WIDTH) + log(kth))


@inlined
def _insert(nearest: Floats, distances: Lanes) -> None:
    """Keep each lane's k smallest distances in order."""
    for rank in range(0, len(nearest), WIDTH):
        known = load(nearest, rank)
        store(nearest, rank, where(distances < known, distances, known))
        distances = where(distances < known, known, distances)
