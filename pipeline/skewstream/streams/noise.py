"""Noise on what a learner is taught. Scores are always measured against the clean stream.

Noise is drawn window by window, so it is the same however the stream is cut into chunks.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from skewlearn.arrays import Ints
from skewstream.streams.stream import Stream


@dataclass(frozen=True)
class Noise:
    share: float
    kind: str  # balanced, uniform or features
    seed: int

    def labels(self, stream: Stream, windows: Ints, start: int, stop: int) -> Ints:
        """The labels taught for these rows."""
        if not self.share or self.kind == "features":
            return stream.codes(slice(start, stop))
        flip = _flip_balanced if self.kind == "balanced" else _flip_uniform
        whole, wanted = _whole_windows(windows, start, stop)
        codes = stream.codes(whole).copy()
        for rows, rng in self._draws(windows, whole):
            flip(codes[rows], self.share, len(stream.info.classes), rng)
        return codes[wanted]

    def examples(self, stream: Stream, windows: Ints, start: int, stop: int) -> Any:
        """The rows taught, or None if they are clean.

        A corrupted value is that of another row of the window, so it suits any kind of feature.
        """
        if not self.share or self.kind != "features":
            return None
        whole, wanted = _whole_windows(windows, start, stop)
        frame = stream.examples(whole)
        sources = np.repeat(np.arange(len(frame))[:, None], frame.shape[1], axis=1)
        for rows, rng in self._draws(windows, whole):
            corrupted = rng.random(sources[rows].shape) < self.share
            sources[rows][corrupted] = rng.integers(rows.start, rows.stop, corrupted.sum())
        columns = {name: frame[name].array[sources[wanted, i]] for i, name in enumerate(frame)}
        return type(frame)(columns)

    def _draws(self, windows: Ints, whole: slice) -> Iterator[tuple[slice, np.random.Generator]]:
        first, last = np.searchsorted(windows, [whole.start, whole.stop])
        for window, (start, stop) in enumerate(
            pairwise(windows[first : last + 1] - whole.start), first
        ):
            yield slice(start, stop), np.random.default_rng([self.seed, window])


def _whole_windows(windows: Ints, start: int, stop: int) -> tuple[slice, slice]:
    """The windows that these rows touch, and the rows' places within them."""
    first = int(windows[np.searchsorted(windows, start, "right") - 1])
    return slice(first, int(windows[np.searchsorted(windows, stop)])), slice(
        start - first, stop - first
    )


def _flip_balanced(codes: Ints, share: float, classes: int, rng: np.random.Generator) -> None:
    """Section VI-A4 of Pan et al. (2015): flip a share of the positives, and as many negatives."""
    positives, negatives = (rng.permutation(np.flatnonzero(codes == code)) for code in (1, 0))
    count = min(_rounded(share * len(positives), rng), len(negatives))
    codes[positives[:count]], codes[negatives[:count]] = 0, 1


def _flip_uniform(codes: Ints, share: float, classes: int, rng: np.random.Generator) -> None:
    """Move a share of all labels, each to any other class."""
    rows = rng.permutation(len(codes))[: _rounded(share * len(codes), rng)]
    codes[rows] = (codes[rows] + rng.integers(1, classes, len(rows))) % classes


def _rounded(count: float, rng: np.random.Generator) -> int:
    """Round up with the chance of the fraction, or windows of few positives would get no noise."""
    return int(round(count, 9) + rng.random())
