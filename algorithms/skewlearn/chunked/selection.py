"""UFF and FCBF as scikit-learn feature selectors."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from skewlearn.arrays import Bools, Floats, Ints
from skewlearn.chunked.fcbf import fcbf
from skewlearn.chunked.uff import uff_scores
from skewlearn.settings import require_count, require_number
from skewlearn.table import Categorical, TableEncoder
from skewlearn.trees.learners import NaiveBayes


class _Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    categorical_features: Categorical
    scores_: Floats
    selected_: Ints  # best first

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        table = TableEncoder(X, self.categorical_features)
        codes = None if y is None else np.unique(y, return_inverse=True)[1]
        if codes is not None and codes.shape != (len(X),):
            raise ValueError(f"expected {len(X)} labels in one dimension, but y is {codes.shape}")
        validate_data(self, X, skip_check_array=True)
        selected, scores = self.choose(table.encode(X, learning=True), len(table.numeric), codes)
        places = np.array(table.numeric + table.nominal)
        self.selected_, self.scores_ = places[selected], scores[np.argsort(places)]
        return self

    def choose(self, values: Floats, numeric: int, codes: Ints | None) -> tuple[Ints, Floats]:
        """The features kept and every feature's score, for rows that are already encoded."""
        raise NotImplementedError

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.scores_)), self.selected_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class UFF(_Selector):
    """The unsupervised feature filter: keeps the features that share most with the others.

    It keeps the best `n_features`. Without that, but with labels, it keeps the critical feature
    set: features in order of score, while each raises naive Bayes's accuracy by over `min_gain`.
    With neither, it keeps those above the largest gap in the scores. `k` is the neighbour used.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(500, 6))
    >>> X[:, 4] += 3 * X[:, 1]
    >>> UFF().fit(X).get_support(indices=True)
    array([1, 4])

    References
    ----------
    Zhang and Liu (2014). Ensemble classification based on feature drifting in data streams.
    """

    def __init__(
        self,
        n_features: int | None = None,
        k: int = 3,
        min_gain: float = 0.005,
        categorical_features: Categorical = None,
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.k = k
        self.min_gain = min_gain
        self.categorical_features = categorical_features
        self.random_state = random_state

    def choose(self, values: Floats, numeric: int, codes: Ints | None) -> tuple[Ints, Floats]:
        require_count("k", self.k, high=100)
        scores = uff_scores(values, self.k, np.random.default_rng(self.random_state))
        ranked = np.argsort(-scores, kind="stable")[: max(np.isfinite(scores).sum(), 1)]
        if self.n_features is not None:
            require_count("n_features", self.n_features)
            return ranked[: self.n_features], scores
        if codes is None:
            gaps = -np.diff(scores[ranked])
            return ranked[: gaps.argmax() + 1 if len(gaps) else 1], scores
        return self._critical_set(ranked, values, numeric, codes), scores

    def _critical_set(self, ranked: Ints, values: Floats, numeric: int, codes: Ints) -> Ints:
        """Algorithm 1. Each row is scored before it is learned, so the accuracy is honest."""
        best = -np.inf
        for count in range(1, len(ranked) + 1):
            model = NaiveBayes(np.flatnonzero(ranked[:count] >= numeric).tolist())
            predicted = model.test_then_train(values[:, ranked[:count]], codes).argmax(axis=1)
            accuracy = float(np.mean(model.classes_[predicted] == codes))
            if accuracy <= best + self.min_gain:
                return ranked[: count - 1]
            best = accuracy
        return ranked


class FCBF(_Selector):
    """Keeps features whose symmetrical uncertainty with the class is above `threshold`, unless a
    better feature says more about them than they say about the class. At least one is kept."""

    def __init__(self, threshold: float = 0.02, categorical_features: Categorical = None) -> None:
        self.threshold = threshold
        self.categorical_features = categorical_features

    def choose(self, values: Floats, numeric: int, codes: Ints | None) -> tuple[Ints, Floats]:
        require_number("threshold", self.threshold, high=1)
        if codes is None:
            raise ValueError("FCBF needs labels")
        return fcbf(values, numeric, codes, self.threshold)
