"""A table stream's rows are stored as floats, and handed out as a DataFrame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewlearn.arrays import Floats
from skewlearn.settings import require_count

MAX_FEATURES = 20_000


class Feature(NamedTuple):
    name: str
    categories: tuple[str, ...] | None = None  # a nominal feature's values are indices into these


def as_frame(values: Floats, features: Sequence[Feature]) -> pd.DataFrame:
    frame = pd.DataFrame(values, columns=[feature.name for feature in features], copy=False)
    for place, (_, categories) in enumerate(features):
        if categories is not None:
            codes = np.nan_to_num(values[:, place], nan=-1).astype(np.int32)
            frame.isetitem(place, pd.Categorical.from_codes(codes, categories, validate=False))
    return frame


def numbered_features(count: int, categories: tuple[str, ...] | None = None) -> tuple[Feature, ...]:
    require_count("features", count, low=2, high=MAX_FEATURES)
    return tuple(Feature(f"x{number}", categories) for number in range(1, count + 1))
