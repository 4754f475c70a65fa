"""Arrays and DataFrames as the one matrix that compiled learners read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skewlearn.arrays import Floats, Ints

LARGEST_VALUE = 1e100  # squares must stay finite
MAX_CATEGORIES = 10_000  # over all features

Categorical = Sequence[int | str] | None


class Lesson(NamedTuple):
    """Step i scores row i of `scored`, then learns row i − lag of `taught`, where they exist."""

    scored: Floats
    taught: Floats
    labels: Ints
    lag: int
    same_rows: bool  # then one descent and one naive Bayes model serve both

    def labels_known(self) -> Ints:
        """How many of the labels have been taught as each row is scored."""
        return np.clip(np.arange(len(self.scored)) - self.lag, 0, len(self.labels))


class TableEncoder:
    """Remembers a table's columns from its first block, and numbers categories as they appear.

    Categories are numbered across all features. Outside learning, an unknown one is missing:
    Laplace's rule would have it speak for the rarest class.
    """

    def __init__(self, X: Any, categorical: Categorical) -> None:
        is_frame = isinstance(X, pd.DataFrame)
        self.names: list[Any] | None = list(X.columns) if is_frame else None
        self.width = _matrix(X).shape[1] if not is_frame else X.shape[1]
        named = np.array([] if categorical is None else list(categorical), object)
        if len(named) == self.width and all(isinstance(flag, bool | np.bool_) for flag in named):
            named = np.flatnonzero(named)
        nominal = {self._place(feature) for feature in named}
        if is_frame:
            nominal |= {
                i for i, kind in enumerate(X.dtypes) if not pd.api.types.is_numeric_dtype(kind)
            }
        self.numeric = [place for place in range(self.width) if place not in nominal]
        self.nominal = sorted(nominal)
        self.categories: list[dict[Any, int]] = [{} for _ in nominal]
        self.owners: list[int] = []  # the nominal feature of each category

    def __getstate__(self) -> dict[str, Any]:
        # A saved model holds JSON, whose keys cannot be values of any type.
        return vars(self) | {"categories": [list(known.items()) for known in self.categories]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, categories=list(map(dict, state["categories"])))

    def encode(self, X: Any, learning: bool) -> Floats:
        """Numeric features, then nominal ones as category numbers. NaN is a missing value."""
        X = self._aligned(X)
        if not self.nominal:
            values = _floats(X)
        else:
            is_frame, numeric = isinstance(X, pd.DataFrame), len(self.numeric)
            columns = [column.array for _, column in X.items()] if is_frame else X.T
            values = np.empty(X.shape, order="F")
            values[:, :numeric] = _floats((X.iloc if is_frame else X)[:, self.numeric])
            for feature, place in enumerate(self.nominal):
                values[:, numeric + feature] = self._numbers(feature, columns[place], learning)
            values = np.ascontiguousarray(values)
        if (
            np.fmax.reduce(np.abs(values[:, : len(self.numeric)]), axis=None, initial=0)
            > LARGEST_VALUE
        ):
            raise ValueError(
                f"X holds infinity or a value beyond {LARGEST_VALUE}; use NaN for missing"
            )
        return values

    def _aligned(self, X: Any) -> Any:
        if not isinstance(X, pd.DataFrame):
            X = _matrix(X)
        elif self.names is not None and (names := X.columns.tolist()) != self.names:
            if differing := set(names) ^ set(self.names):
                raise ValueError(f"X does not have the columns of earlier blocks: see {differing}")
            X = X[self.names]
        if X.shape[1] != self.width:
            raise ValueError(f"X has {X.shape[1]} features, but earlier blocks had {self.width}")
        return X

    def _numbers(self, feature: int, column: Any, learning: bool) -> Floats:
        known = self.categories[feature]
        if (
            isinstance(column, pd.Categorical)
            and len(column.categories) <= len(known)
            and known.keys() >= set(column.categories.tolist())
        ):
            codes, values = column.codes, column.categories.tolist()
        else:  # new ones are numbered in the order of the rows
            codes, distinct = pd.factorize(column)
            values = distinct.tolist()
        new = [value for value in values if value not in known] if learning else []
        if len(self.owners) + len(new) > MAX_CATEGORIES:
            name = self.names[self.nominal[feature]] if self.names else self.nominal[feature]
            raise ValueError(
                f"feature {name} takes the table past {MAX_CATEGORIES:,} categories; is it an id?"
            )
        known.update(zip(new, range(len(self.owners), MAX_CATEGORIES), strict=False))
        self.owners += [feature] * len(new)
        return np.asarray(
            np.array([*(known.get(value, np.nan) for value in values), np.nan]).take(codes)
        )

    def _place(self, feature: int | str) -> int:
        known = (self.names or []) if isinstance(feature, str) else range(self.width)
        if feature not in known:
            raise ValueError(f"categorical_features names {feature!r}, which X does not have")
        return list(known).index(feature)


def _matrix(X: Any) -> Any:
    matrix = X if isinstance(X, np.ndarray) else np.array(X, object)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise ValueError(
            f"X must be a dense table of rows and features, but has shape {matrix.shape}"
        )
    return matrix


def _floats(X: Any) -> Floats:
    try:
        return np.array(
            X.to_numpy(float, na_value=np.nan) if isinstance(X, pd.DataFrame) else X,
            float,
            order="C",
        )
    except (TypeError, ValueError) as fault:
        raise ValueError(f"{fault}; name nominal columns in categorical_features") from None
