"""The adaptive random forest, and its cost-sensitive form."""

from typing import ClassVar

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.online.bagging import OnlineBagging
from skewlearn.online.class_window import ClassWindow
from skewlearn.online.poisson import PoissonWeights
from skewlearn.settings import require_number, require_share
from skewlearn.table import Categorical, Lesson
from skewlearn.trees.adaptive import Adaptation, AdaptiveForest
from skewlearn.trees.forest import probabilities

CLASS_WINDOW = 10_000


class AdaptiveRandomForest(OnlineBagging):
    """ARF: trees with a random subset of features at each leaf, replaced when their errors rise.

    The defaults are MOA's, but for the number of trees.

    Parameters
    ----------
    features : the share of them that a leaf sees.
    rate : λ, the mean of an example's Poisson weight.
    warning_delta, drift_delta : ADWIN's δ for starting a successor, and for putting it in place.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((6000, 3))
    >>> y = (X[:, 0] > 0.5) ^ (np.arange(6000) > 3000)
    >>> scores = AdaptiveRandomForest(random_state=0).test_then_train(X, y)
    >>> bool((scores.argmax(axis=1) == y)[-1000:].mean() > 0.95)
    True

    References
    ----------
    Gomes et al. (2017). Adaptive random forests for evolving data stream classification. Machine
    Learning 106.
    """

    votes_by_f1: ClassVar[bool] = False

    def __init__(
        self,
        n_estimators: int = 10,
        features: float = 0.6,
        rate: float = 6.0,
        warning_delta: float = 0.01,
        drift_delta: float = 0.001,
        grace_period: float = 50,
        delta: float = 0.01,
        tie_threshold: float = 0.05,
        memory_mb: float = 256,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        trees = grace_period, delta, tie_threshold, memory_mb
        super().__init__(n_estimators, *trees, categorical_features, random_state)
        self.features = features
        self.rate = rate
        self.warning_delta = warning_delta
        self.drift_delta = drift_delta

    def check_settings(self) -> None:
        super().check_settings()
        require_number("features, a share,", self.features, high=1)
        require_number("rate", self.rate, low=0.01, high=1000)
        require_share("warning_delta", self.warning_delta)
        require_share("drift_delta", self.drift_delta)

    def _start(self) -> None:
        rng = np.random.default_rng(self.random_state)
        adaptation = Adaptation(
            self.features, self.warning_delta, self.drift_delta, self.votes_by_f1
        )
        shape = self._tree_settings(), self.table_, len(self.classes_)
        self.forest_ = AdaptiveForest(self.n_estimators, *shape, adaptation, rng)
        self.poisson_ = PoissonWeights(self.n_estimators, rng)

    def _rates(self, lesson: Lesson) -> Floats:
        return np.full(len(lesson.labels), float(self.rate))


class CostSensitiveARF(AdaptiveRandomForest):
    """CSARF: every tree learns each example outside the majority class, and votes by its F1.

    A class's vote is divided by its count among the last 10,000 examples.

    References
    ----------
    Loezer, Enembreck, Barddal and Britto (2020). Cost-sensitive learning for imbalanced data
    streams. ACM Symposium on Applied Computing.
    """

    votes_by_f1 = True

    def _start(self) -> None:
        super()._start()
        self.class_window_ = ClassWindow(CLASS_WINDOW)

    def _classes_grew(self, old_places: Ints) -> None:
        super()._classes_grew(old_places)
        self.class_window_.add_classes(old_places)

    def _run(self, lesson: Lesson) -> Floats:
        when_scored, when_taught = self.class_window_.counts(lesson, len(self.classes_))
        weights = np.maximum(self._weights(lesson), when_taught.argmax(axis=1) != lesson.labels)
        return probabilities(self.forest_.run(lesson, weights) / np.maximum(when_scored, 1))
