"""Elementary functions that compile to a few inline instructions.

A call into the C library makes a hot loop save and restore its registers, and cannot take lanes.
"""

import math

import numpy as np

from skewlearn.compiled import inlined
from skewlearn.lanes import Lanes, split_float, where

LOG_2 = math.log(2)
ROOT_2 = math.sqrt(2)


@inlined
def log(value: Lanes) -> Lanes:
    """Of a number or of lanes, within 1e-11. The log of 0 is about −709."""
    fraction, twos = split_float(value)
    s = (fraction - ROOT_2) / (fraction + ROOT_2)
    q = s * s
    series = 2 + q * (2 / 3 + q * (2 / 5 + q * (2 / 7 + q * (2 / 9 + q * (2 / 11 + q * (2 / 13))))))
    return (twos + 0.5) * LOG_2 + s * series


@inlined
def exp(value: float) -> float:
    """For a value of at most 0, to nine digits. It never falls below 1e-304."""
    value = value if value > -700.0 else -700.0
    twos = int(value * (1 / LOG_2) - 0.5)
    r = value - twos * LOG_2
    tail = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * tail)))
    return series * float(np.int64((twos + 1023) << 52).view(np.float64))


@inlined
def normal_cdf(z: Lanes) -> Lanes:
    """Within 2e-7: Abramowitz and Stegun's formula 26.2.19."""
    x = where(z < 0, 0 - z, z)
    x = where(x < 10, x, 10)
    high = 0.0000380036 + x * (0.0000488906 + x * 0.0000053830)
    root = 1 + x * (0.0498673470 + x * (0.0211410061 + x * (0.0032776263 + x * high)))
    for _ in range(4):
        root = root * root
    tail = 0.5 / root
    return where(z < 0, tail, 1 - tail)
