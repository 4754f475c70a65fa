"""Poisson weights for online bagging (Oza and Russell 2001).

Each draw is a hash of the seed, the example's number and the tree's, so it does not depend on how
the stream is cut into blocks.
"""

import math

import numpy as np

from skewlearn.arrays import Floats
from skewlearn.compiled import inlined, kernel, unsigned
from skewlearn.draws import uniform

TAIL = 1e-9  # the chance of the counts that are never drawn
MAX_RATE = 10**6


class PoissonWeights:
    def __init__(self, trees: int, rng: np.random.Generator) -> None:
        self._trees, self._counter = trees, int(rng.integers(2**62))

    def sibling(self) -> "PoissonWeights":
        """Independent weights for as many trees."""
        return PoissonWeights(self._trees, np.random.default_rng(self._counter))

    def draw(self, rates: Floats) -> Floats:
        """A weight for each tree and rate."""
        weights = np.empty((self._trees, len(rates)))
        _draw(rates, self._counter, np.empty(2**14), weights)
        self._counter += weights.size
        return weights


@kernel
def _draw(rates: Floats, counter: int, cumulative: Floats, weights: Floats) -> None:
    rate, lowest, size = -1.0, 0, 0
    for row in range(len(rates)):
        if rates[row] != rate:
            rate = rates[row]
            lowest, size = _tabulate(min(rate, MAX_RATE), cumulative)
        for tree in range(len(weights)):
            draw, count = uniform(counter + row * len(weights) + tree), lowest
            for place in range(unsigned(size)):  # without an early exit, nothing is mispredicted
                count += cumulative[place] < draw
            weights[tree, row] = count


@inlined
def _tabulate(rate: float, cumulative: Floats) -> tuple[int, int]:
    """The distribution function, from the lowest count that matters. Returns that, and a length."""
    lowest = max(int(rate - 7 * math.sqrt(rate)), 0)
    chance = math.exp(lowest * math.log(rate) - rate - math.lgamma(lowest + 1) if lowest else -rate)
    total, size = chance, 0
    while total < 1 - TAIL and (chance > TAIL or lowest + size < rate):
        cumulative[size] = total
        size += 1
        chance *= rate / (lowest + size)
        total += chance
    return lowest, size
