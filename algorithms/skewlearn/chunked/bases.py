"""Trains any base learner on part of a chunk, and scores many trained ones at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.base import StreamClassifier
from skewlearn.chunked.smote import balanced_by_smote
from skewlearn.graphs.boosting import Member, member_margins
from skewlearn.graphs.geboost import GEBoost
from skewlearn.graphs.matching import match_subgraphs
from skewlearn.graphs.patterns import Pattern


class Fitted(NamedTuple):
    model: Any  # None if its rows had one class
    labels: Array  # the classes that it has seen
    categories: Floats  # one-hot encoded for a model that knows nothing of nominal features
    patterns: tuple[Pattern, ...] = ()
    stand_ins: Floats | None = None  # for missing numbers, where the model takes none


class TableBase:
    """A scikit-learn or skewlearn classifier on encoded rows, the first `numeric` being numbers."""

    def __init__(self, estimator: Any, numeric: int) -> None:
        self._estimator, self._numeric = estimator, numeric

    def train(
        self, values: Any, labels: Array, rows: Ints, smote: bool, rng: np.random.Generator
    ) -> Fitted:
        values, classes = values[rows], np.unique(labels[rows])
        codes: Ints = np.searchsorted(classes, labels[rows])
        if len(classes) == 1 or not values.shape[1]:
            return Fitted(None, classes, np.empty(0))
        numeric = min(self._numeric, values.shape[1])
        if smote:
            values, codes = balanced_by_smote(values, codes, numeric, rng)
        nominal = values[:, numeric:]
        fitted = self._blank(values, classes, np.unique(nominal[~np.isnan(nominal)]), rng)
        if isinstance(fitted.model, StreamClassifier) and hasattr(
            fitted.model, "categorical_features"
        ):
            fitted.model.set_params(categorical_features=list(range(numeric, values.shape[1])))
        fitted.model.fit(self._features(fitted, values), codes)
        return fitted

    def untrained(
        self, values: Floats, classes: Array, categories: int, rng: np.random.Generator
    ) -> Fitted:
        """A model for `update`, with columns for the first so many categories."""
        return self._blank(values, classes, np.arange(categories, dtype=float), rng)

    def update(self, fitted: Fitted, values: Floats, labels: Array) -> None:
        codes, classes = np.searchsorted(fitted.labels, labels), np.arange(len(fitted.labels))
        fitted.model.partial_fit(self._features(fitted, values), codes, classes=classes)

    def scores(self, trained: Sequence[Any], values: Any, classes: Array) -> Floats:
        """[model, example, class]"""
        return np.array([self._scores(fitted, values, classes) for fitted in trained])

    def _blank(
        self, values: Floats, classes: Array, categories: Floats, rng: np.random.Generator
    ) -> Fitted:
        model, numbers = _seeded(self._estimator, rng), values[:, : self._numeric]
        if isinstance(model, StreamClassifier) or _allows_missing(model):
            return Fitted(model, classes, categories)
        means = np.nansum(numbers, axis=0) / np.maximum((numbers == numbers).sum(axis=0), 1)
        return Fitted(model, classes, categories, stand_ins=means)

    def _scores(self, fitted: Fitted, values: Floats, classes: Array) -> Floats:
        scores = np.zeros((len(values), len(classes)))
        model, columns = fitted.model, np.searchsorted(classes, fitted.labels)
        if model is None or not len(values):
            scores[:, columns] = 1 / len(columns)
        else:
            scores[:, columns] = _chances(model, self._features(fitted, values), len(columns))
        return scores

    def _features(self, fitted: Fitted, values: Floats) -> Floats:
        if isinstance(fitted.model, StreamClassifier):
            return values
        numbers = values[:, : self._numeric]
        if fitted.stand_ins is not None:
            numbers = np.where(np.isnan(numbers), fitted.stand_ins, numbers)
        if values.shape[1] <= self._numeric:
            return numbers
        one_hot = np.zeros((len(values), len(fitted.categories)))
        for column in values[:, self._numeric :].T:
            known = np.isin(column, fitted.categories)
            one_hot[known, np.searchsorted(fitted.categories, column[known])] = 1
        return np.hstack([numbers, one_hot])


class SubgraphBase(TableBase):
    """A table classifier on each chunk's own most frequent subgraphs."""

    def train(
        self, graphs: Any, labels: Array, rows: Ints, smote: bool, rng: np.random.Generator
    ) -> Fitted:
        values = graphs.found.matrix().toarray().astype(float)
        return (
            super().train(values, labels, rows, smote, rng)._replace(patterns=tuple(graphs.found))
        )

    def scores(self, trained: Sequence[Any], graphs: Any, classes: Array) -> Floats:
        holds = match_subgraphs(
            graphs, [pattern for fitted in trained for pattern in fitted.patterns]
        )
        parts = np.split(
            holds, np.cumsum([len(fitted.patterns) for fitted in trained])[:-1], axis=1
        )
        return np.array(
            [
                self._scores(f, part.astype(float), classes)
                for f, part in zip(trained, parts, strict=True)
            ]
        )


class BoostedBase:
    """gBoost or gEBoost on the graphs themselves, sharing the chunk's mining and matching."""

    def __init__(self, booster: GEBoost) -> None:
        self._booster = booster
        self.shortfalls: set[tuple[str, str]] = set()

    def train(
        self, graphs: Any, labels: Array, rows: Ints, smote: bool, rng: np.random.Generator
    ) -> Member:
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) > 2:
            raise ValueError(f"gBoost takes 2 classes, but y has {len(classes)}")
        if len(classes) == 1:
            return Member((), np.empty(0))
        costs = np.bincount(rows, minlength=len(codes)).astype(float)
        boosted, shortfall = self._booster.boost_chunk(graphs, codes, costs)
        self.shortfalls |= {shortfall} if shortfall else set()
        return boosted.member

    def scores(self, trained: Sequence[Any], graphs: Any, classes: Array) -> Floats:
        positive = np.clip((member_margins(trained, graphs).T + 1) / 2, 0, 1)
        return (
            np.stack([1 - positive, positive], axis=2)
            if len(classes) > 1
            else np.ones((*positive.shape, 1))
        )


def _chances(model: Any, features: Floats, classes: int) -> Floats:
    """Margins keep a ranking, which AUC needs, where a model has no probabilities."""
    if hasattr(model, "predict_proba"):
        chances = np.asarray(model.predict_proba(features), float)
        if chances.shape != (len(features), classes):
            expected = len(features), classes
            raise ValueError(f"predict_proba gave the shape {chances.shape}, not {expected}")
        if "naive_bayes" not in type(model[-1] if hasattr(model, "steps") else model).__module__:
            return chances
        # It gives NaN while a class has no example, or no feature varies.
        return np.where(np.isnan(chances).any(axis=1, keepdims=True), 1 / classes, chances)
    if not hasattr(model, "decision_function"):
        return np.asarray(np.eye(classes)[np.asarray(model.predict(features), int)])
    margins = np.arcsinh(model.decision_function(features))  # or large ones would all round to 1
    both = np.column_stack([np.zeros(len(margins)), margins]) if margins.ndim == 1 else margins
    return np.asarray(softmax(both, axis=1))


def _allows_missing(model: Any) -> bool:
    if hasattr(model, "steps"):  # a scaler allows them too, but only passes them on
        return any("Imputer" in type(step).__name__ for _, step in model.steps)
    return isinstance(model, BaseEstimator) and bool(get_tags(model).input_tags.allow_nan)


def _seeded(estimator: Any, rng: np.random.Generator) -> Any:
    model = clone(estimator, safe=False)
    keys = model.get_params() if hasattr(model, "get_params") else ()
    seeds = {key: int(rng.integers(2**31)) for key in keys if key.endswith("random_state")}
    return model.set_params(**seeds) if seeds else model
