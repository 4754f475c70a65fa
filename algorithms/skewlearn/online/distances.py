"""Distances between rows, with each numeric feature scaled to variance 1."""

import numpy as np

from skewlearn.arrays import Floats, Records
from skewlearn.compiled import inlined, unsigned
from skewlearn.lanes import Lanes, load, splat, where

UNRELATED = 2.0  # how far apart two unrelated values lie, squared

SPREAD = np.dtype([("count", "f8"), ("mean", "f8"), ("squares", "f8"), ("scale", "f8")])


@inlined
def update_spreads(spreads: Records, values: Floats) -> None:
    """`scale` is 1 over the variance so far."""
    for feature in range(len(spreads)):
        value, spread = values[feature], spreads[feature]
        if not np.isnan(value):
            offset = value - spread["mean"]
            spread["count"] += 1
            spread["mean"] += offset / spread["count"]
            spread["squares"] += offset * (value - spread["mean"])
            spread["scale"] = spread["count"] / spread["squares"] if spread["squares"] > 0 else 0.0


@inlined
def squared_distances(group: Floats, spreads: Records, values: Floats) -> Lanes:
    """To the rows in group[feature, lane]. Other categories and missing values are unrelated."""
    distances, numeric = splat(0.0), len(spreads)
    for feature in range(numeric):
        offset = load(group[feature], 0) - values[feature]
        term = offset * offset * spreads[feature]["scale"]
        distances += where(term == term, term, UNRELATED)
    for feature in range(unsigned(numeric), unsigned(len(values))):
        distances += where(load(group[feature], 0) == values[feature], 0, UNRELATED)
    return distances
