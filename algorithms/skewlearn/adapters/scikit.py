"""Any scikit-learn classifier as a chunk learner."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from skewlearn.arrays import Floats, Ints
from skewlearn.chunked.bases import Fitted, TableBase
from skewlearn.settings import require, require_count
from skewlearn.table import Categorical
from skewlearn.table_learner import TableClassifier

WINDOW = 5000
SPARE_CATEGORIES = 16  # columns kept for those that the first chunk does not declare


class SklearnLearner(TableClassifier):
    """Calls the estimator's `partial_fit` on each chunk, or refits it on the latest examples.

    The estimator gets an array: numeric features as they are, then nominal ones, one-hot. If it
    takes no missing values, they become their feature's mean.

    Parameters
    ----------
    refit_window : examples to refit on. By default an estimator that has `partial_fit` is not
        refitted, and any other gets 5,000.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> SklearnLearner(DecisionTreeClassifier()).fit([[0], [1]], ["a", "b"]).predict([[0.9]])
    array(['b'], dtype='<U1')
    """

    def __init__(
        self,
        estimator: Any,
        refit_window: int | None = None,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.refit_window = refit_window
        self.categorical_features = categorical_features
        self.random_state = random_state

    def check_settings(self) -> None:
        learns = hasattr(self.estimator, "fit") or self._is_incremental
        predicts = hasattr(self.estimator, "predict") or hasattr(self.estimator, "predict_proba")
        is_regressor = isinstance(self.estimator, RegressorMixin)
        wanted = "a classifier, with fit or partial_fit, and predict_proba or predict"
        require("the learner", self.estimator, learns and predicts and not is_regressor, wanted)
        if self.refit_window is not None:
            require_count("refit_window", self.refit_window, low=2)

    @property
    def _is_incremental(self) -> bool:
        return self.refit_window is None and hasattr(self.estimator, "partial_fit")

    def _inputs(self, X: Any, learning: bool) -> Floats:
        if not hasattr(self, "table_"):
            kinds = X.dtypes if isinstance(X, pd.DataFrame) else []
            self.declared_ = sum(len(getattr(kind, "categories", ())) for kind in kinds)
        return super()._inputs(X, learning)

    def _start(self) -> None:
        self.base_ = TableBase(self.estimator, len(self.table_.numeric))
        self.rng_ = np.random.default_rng(self.random_state)
        self.rows_, self.labels_ = np.empty((0, self.table_.width)), self.classes_[:0]
        self.fitted_: Fitted | None = None

    def _score(self, rows: Floats) -> Floats:
        if self.fitted_ is None:
            return np.full((len(rows), len(self.classes_)), 1 / len(self.classes_))
        return np.asarray(self.base_.scores([self.fitted_], rows, self.classes_)[0])

    def _learn(self, rows: Floats, codes: Ints) -> None:
        labels, kept = self.classes_[codes], self.refit_window or max(WINDOW, len(codes))
        self.rows_ = np.vstack([self.rows_, rows])[-kept:]
        self.labels_ = np.append(self.labels_, labels)[-kept:]
        if not self._is_incremental or len(self.classes_) == 1:
            everything = np.arange(len(self.labels_))
            self.fitted_ = self.base_.train(self.rows_, self.labels_, everything, False, self.rng_)
        elif self.fitted_ and self._has_room(self.fitted_):
            self.base_.update(self.fitted_, rows, labels)
        else:  # partial_fit fixes the classes and columns, so new ones need a new model
            categories = max(len(self.table_.owners), self.declared_) + SPARE_CATEGORIES
            self.fitted_ = self.base_.untrained(self.rows_, self.classes_, categories, self.rng_)
            self.base_.update(self.fitted_, self.rows_, self.labels_)

    def _has_room(self, fitted: Fitted) -> bool:
        has_classes = len(fitted.labels) == len(self.classes_)
        return has_classes and len(fitted.categories) >= len(self.table_.owners)
