"""Noise on what a learner is taught. Scores are always measured against the clean stream."""

from dataclasses import dataclass

import numpy as np

from skewlearn.arrays import Ints
from skewstream.streams.stream import Stream


@dataclass(frozen=True)
class Noise:
    share: float
    kind: str
    seed: int

    def labels(self, stream: Stream, windows: Ints, start: int, stop: int) -> Ints:
        """The labels taught for these rows. Flips are drawn by window, whatever the chunks."""
        if not self.share:
            return stream.codes(slice(start, stop))
        first, last = np.searchsorted(windows, [start, stop - 1], side="right") - 1
        cuts = windows[first : last + 2] - windows[first]
        codes = stream.codes(slice(int(windows[first]), int(windows[last + 1]))).copy()
        for window, part in enumerate(np.split(codes, cuts[1:-1]), first):
            _flip_balanced(part, self.share, np.random.default_rng([self.seed, window]))
        return codes[start - windows[first] : stop - windows[first]]


def _flip_balanced(codes: Ints, share: float, rng: np.random.Generator) -> None:
    """Section VI-A4 of Pan et al. (2015): flip a share of the positives, and as many negatives."""
    positives, negatives = (rng.permutation(np.flatnonzero(codes == code)) for code in (1, 0))
    count = min(_rounded(share * len(positives), rng), len(negatives))
    codes[positives[:count]], codes[negatives[:count]] = 0, 1


def _rounded(count: float, rng: np.random.Generator) -> int:
    """Round up with the chance of the fraction, or windows of few positives would get no noise."""
    return int(round(count, 9) + rng.random())
