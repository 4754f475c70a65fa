"""The fast correlation-based filter (Yu and Liu 2003)."""

import numpy as np
from scipy.special import entr

from skewlearn.arrays import Floats, Ints

BINS = 10


def fcbf(values: Floats, numeric: int, codes: Ints, threshold: float) -> tuple[Ints, Floats]:
    """The features kept, best first, and each feature's symmetrical uncertainty with the class."""
    columns = np.array([_levels(column, place < numeric) for place, column in enumerate(values.T)])
    relevance = _symmetrical_uncertainty(columns, codes)
    order = np.argsort(-relevance, kind="stable")
    waiting, kept = order[: max(np.count_nonzero(relevance > threshold), 1)], []
    while len(waiting):
        kept.append(waiting[0])
        redundancy = _symmetrical_uncertainty(columns[waiting[1:]], columns[waiting[0]])
        waiting = waiting[1:][redundancy < relevance[waiting[1:]] - 1e-12]
    return np.array(kept), relevance


def _levels(column: Floats, is_numeric: bool) -> Ints:
    """Numbers with many values go into bins of about equal size. Missing is a level of its own."""
    distinct, levels, counts = np.unique(column, return_inverse=True, return_counts=True)
    if not is_numeric or len(distinct) <= BINS:
        return levels
    bins = (np.cumsum(counts) - counts // 2 - 1) * BINS // len(column)
    return np.asarray(np.where(np.isnan(distinct), BINS, bins)[levels])


def _symmetrical_uncertainty(columns: Ints, other: Ints) -> Floats:
    """2 I(x; y) / (H(x) + H(y)) for each column."""
    shape = len(columns), columns.max(initial=0) + 1, other.max() + 1
    cells = (np.arange(len(columns))[:, None] * shape[1] + columns) * shape[2] + other
    joint = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape) / len(other)
    apart = entr(joint.sum(axis=2)).sum(axis=1) + entr(joint.sum(axis=1)).sum(axis=1)
    return np.asarray(2 * (apart - entr(joint).sum(axis=(1, 2))) / np.maximum(apart, 1e-9))
