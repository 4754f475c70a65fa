"""Random numbers inside kernels: SplitMix64 (Steele, Lea and Flood 2014)."""

import numpy as np

from skewlearn.arrays import Ints
from skewlearn.compiled import inlined, unsigned


def new_counter(rng: np.random.Generator) -> Ints:
    """The state of `next_uniform`."""
    return rng.integers(2**62, size=1)


@inlined
def uniform(counter: int) -> float:
    """A number in [0, 1) that depends only on the counter."""
    bits = unsigned(counter) * unsigned(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> unsigned(30)) * unsigned(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> unsigned(27)) * unsigned(0x94D049BB133111EB)
    return float(np.int64((bits ^ bits >> unsigned(31)) >> unsigned(11))) * 2.0**-53


@inlined
def next_uniform(counter: Ints) -> float:
    counter[0] += 1
    return uniform(counter[0])
