"""A table stream's rows are stored as floats, and handed out as a DataFrame."""

from collections.abc import Sequence
from functools import lru_cache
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
    names = [feature.name for feature in features]
    if all(feature.categories is None for feature in features):
        return pd.DataFrame(values, columns=names, copy=False)
    with np.errstate(invalid="ignore", over="ignore"):  # the numeric columns' codes are not used
        codes = np.fmax(values, -1).astype(np.int16).T.copy()
    columns = {
        name: values[:, place]
        if categories is None
        else pd.Categorical.from_codes(codes[place], dtype=_kind(categories), validate=False)
        for place, (name, categories) in enumerate(features)
    }
    return pd.DataFrame(columns, copy=False)


@lru_cache(maxsize=4096)
def _kind(categories: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(categories)


def numbered_features(count: int, categories: tuple[str, ...] | None = None) -> tuple[Feature, ...]:
    require_count("features", count, low=2, high=MAX_FEATURES)
    return tuple(Feature(f"x{number}", categories) for number in range(1, count + 1))
