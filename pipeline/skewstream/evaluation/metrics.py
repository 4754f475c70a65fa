"""The metrics. One that a window cannot define, such as AUC with one class, is NaN.

With two classes they are about the positive one, code 1. With more, they are means over the
classes present.
"""

import numpy as np

from skewlearn.arrays import Bools, Floats, Ints

METRICS = ("auc", "pr_auc", "g_mean", "recall", "f1", "kappa", "accuracy")


def rated_classes(classes: int) -> range:
    return range(1, 2) if classes == 2 else range(classes)


def class_counts(codes: Ints, predicted: Ints, classes: int) -> Ints:
    """Three rows: each class's examples, its predictions, and its right predictions."""
    parts = codes, predicted, codes[codes == predicted]
    return np.array([np.bincount(part, minlength=classes) for part in parts])


def count_metrics(counts: Ints) -> dict[str, Floats]:
    """Metrics for each of a stack of `class_counts`."""
    actual, predicted, right = np.moveaxis(counts.astype(float), 1, 0)
    total, present = actual.sum(axis=1), actual > 0
    rated = present & np.isin(np.arange(actual.shape[1]), rated_classes(actual.shape[1]))
    with np.errstate(invalid="ignore", divide="ignore"):
        recall, accuracy = right / actual, right.sum(axis=1) / total
        chance = (actual * predicted).sum(axis=1) / total**2
        mixed = np.where(present.sum(axis=1) > 1, 1, np.nan)
        return {
            "g_mean": mixed * np.exp(_mean(np.log(recall), present)),
            "recall": _mean(recall, rated),
            "f1": _mean(2 * right / (actual + predicted), rated),
            "kappa": mixed * (accuracy - chance) / (1 - chance),
            "accuracy": accuracy,
        }


def ranking_metrics(codes: Ints, probabilities: Floats) -> tuple[float, float]:
    """AUC, and PR AUC as average precision."""
    areas = []
    for code in rated_classes(probabilities.shape[1]):
        inside = codes == code
        if 0 < np.count_nonzero(inside) < len(codes):
            scores = probabilities[:, code]
            areas.append(_areas(np.sort(scores[inside]), np.sort(scores[~inside])))
    return _mean_areas(areas)


def _areas(positives: Floats, negatives: Floats) -> tuple[float, float]:
    below = negatives.searchsorted(positives, "left")
    pairs_in_order = (below.sum() + negatives.searchsorted(positives, "right").sum()) / 2
    found = len(positives) - positives.searchsorted(positives, "left")
    precision = found / (found + (len(negatives) - below))
    return pairs_in_order / (len(positives) * len(negatives)), precision.sum() / len(positives)


class PooledRanking:
    """`ranking_metrics` over a whole run, in memory that does not grow with it.

    Scores are counted by their log-odds rounded to float16, that is to three digits.
    """

    def __init__(self, classes: int) -> None:
        self._rated = rated_classes(classes)
        # For each rated class: the distinct rounded scores, and their counts outside and inside it.
        self._tallies = [(np.empty(0, np.uint16), np.empty((2, 0), np.int64)) for _ in self._rated]

    def add(self, codes: Ints, probabilities: Floats) -> None:
        for place, code in enumerate(self._rated):
            scores, (bins, counts) = probabilities[:, code], self._tallies[place]
            with np.errstate(divide="ignore"):
                log_odds = (np.log(scores) - np.log1p(-scores)).astype(np.float16) + np.float16(0)
            keys = log_odds.view(np.uint16) + ((codes == code).astype(np.int64) << 16)
            table = np.bincount(keys, minlength=2 << 16).reshape(2, -1)
            table[:, bins] += counts
            bins = np.flatnonzero(table[0] + table[1] > 0).astype(np.uint16)
            self._tallies[place] = bins, table[:, bins]

    def metrics(self) -> tuple[float, float]:
        areas = []
        for bins, counts in self._tallies:
            outside, inside = counts[:, np.argsort(-bins.view(np.float16).astype(float))].astype(
                float
            )
            if outside.any() and inside.any():
                found, false_alarms = inside.cumsum(), outside.cumsum()
                # Not dot products, whose rounding depends on the number of threads.
                auc = np.sum(outside * (found - inside / 2)) / (found[-1] * false_alarms[-1])
                areas.append((auc, np.sum(inside * found / (found + false_alarms)) / found[-1]))
        return _mean_areas(areas)


def _mean_areas(areas: list[tuple[float, float]]) -> tuple[float, float]:
    if not areas:
        return np.nan, np.nan
    return sum(auc for auc, _ in areas) / len(areas), sum(pr for _, pr in areas) / len(areas)


def _mean(values: Floats, counted: Bools) -> Floats:
    return np.asarray(np.where(counted, values, 0).sum(axis=1) / counted.sum(axis=1))
