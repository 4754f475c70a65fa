"""Turns a run's scores, as they arrive in chunks of any size, into a row for each window."""

from typing import Any

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewstream.evaluation.metrics import (
    METRICS,
    PooledRanking,
    class_counts,
    count_metrics,
    ranking_metrics,
)


class Scoreboard:
    """A window that the warm-up ends in is measured on its later examples only."""

    def __init__(self, windows: Ints, warmup: int, classes: int) -> None:
        self._stops, self._classes, self._warmup = windows[1:], classes, warmup
        ends_warmup = (windows[:-1] < warmup) & (warmup < windows[1:])
        self._starts = np.where(ends_warmup, warmup, windows[:-1])
        self._pooled = PooledRanking(classes)
        self._waiting: list[tuple[Ints, Floats]] = []  # the window that is not full yet
        self._waiting_from = 0
        self._counts: list[Ints] = []
        self._areas: list[tuple[float, float]] = []
        self._clock = [(0, 0.0)]  # examples seen, and the seconds spent on them

    def add(self, codes: Ints, probabilities: Floats, seconds: float) -> None:
        start, spent = self._clock[-1]
        stop = start + len(codes)
        self._clock.append((stop, spent + seconds))
        self._waiting.append((codes, probabilities))
        full = range(len(self._counts), np.searchsorted(self._stops, stop, "right"))
        if not full:
            return
        codes, probabilities = (np.concatenate(parts) for parts in zip(*self._waiting, strict=True))
        predicted, offset = probabilities.argmax(axis=1), self._waiting_from
        for window in full:
            rows = slice(self._starts[window] - offset, self._stops[window] - offset)
            self._counts.append(class_counts(codes[rows], predicted[rows], self._classes))
            self._areas.append(ranking_metrics(codes[rows], probabilities[rows]))
        counted = slice(max(self._warmup - offset, 0), rows.stop)
        self._pooled.add(codes[counted], probabilities[counted])
        self._waiting = [(codes[rows.stop :], probabilities[rows.stop :])]
        self._waiting_from += rows.stop

    def window_of(self, example: int) -> int:
        return min(int(np.searchsorted(self._stops, example, "right")), len(self._stops) - 1)

    def windows(self) -> dict[str, Any]:
        counts = np.array(self._counts)
        auc, pr_auc = np.transpose(self._areas)
        seconds = np.diff(np.interp(self._stops, *np.transpose(self._clock)), prepend=0)
        sizes = counts[:, 0]
        negatives, positives = sizes.T if self._classes == 2 else np.full((2, len(sizes)), None)
        return {
            "window": np.arange(len(counts)),
            "start": self._starts,
            "examples": self._stops - self._starts,
            "in_warmup": self._stops <= self._warmup,
            "positives": positives,
            "negatives": negatives,
            "class_counts": sizes,
            "auc": auc,
            "pr_auc": pr_auc,
            **count_metrics(counts),
            "learner_seconds": seconds,
        }

    def summary(self, windows: dict[str, Any]) -> dict[str, Any]:
        """Means over the windows after the warm-up, and the same metrics pooled over them."""
        counted = ~windows["in_warmup"]
        pooled: dict[str, Any] = dict(zip(("auc", "pr_auc"), self._pooled.metrics(), strict=True))
        total = np.array(self._counts)[counted].sum(axis=0, keepdims=True)
        pooled |= {name: values[0] for name, values in count_metrics(total).items()}
        return {
            "examples": self._clock[-1][0],
            "windows": int(counted.sum()),
            "one_class_windows": int(np.isnan(windows["g_mean"][counted]).sum()),
            **{name: _mean_of_defined(windows[name][counted]) for name in METRICS},
            **{f"pooled_{name}": float(pooled[name]) for name in METRICS},
            "learner_seconds": self._clock[-1][1],
        }


def _mean_of_defined(values: Floats) -> float:
    return np.nan if np.isnan(values).all() else float(np.nanmean(values))
