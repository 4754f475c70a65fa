"""Online bagging, and its over- and undersampling forms. They differ only in the Poisson rate."""

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.compiled import kernel
from skewlearn.online.poisson import PoissonWeights
from skewlearn.settings import require_choice, require_count, require_share
from skewlearn.table import Categorical, Lesson
from skewlearn.trees.forest import NAIVE_BAYES, TreeSettings
from skewlearn.trees.learners import ForestClassifier

MAX_TREES = 10_000


class OnlineBagging(ForestClassifier):
    """OB: each of `n_estimators` Hoeffding trees learns each example with a Poisson(1) weight.

    `base="naive_bayes"` bags naive Bayes instead. The other parameters are those of
    `HoeffdingTree`; `memory_mb` is for all trees together.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((2000, 3))
    >>> scores = OnlineBagging(random_state=0).test_then_train(X, X[:, 0] > 0.5)
    >>> bool((scores.argmax(axis=1) == (X[:, 0] > 0.5)).mean() > 0.9)
    True

    References
    ----------
    Oza and Russell (2001). Online bagging and boosting. AISTATS.
    """

    def __init__(
        self,
        n_estimators: int = 15,
        grace_period: float = 200,
        delta: float = 1e-7,
        tie_threshold: float = 0.05,
        memory_mb: float = 256,
        categorical_features: Categorical = None,
        random_state: int | None = None,
        base: str = "tree",
    ) -> None:
        self.n_estimators = n_estimators
        self.base = base
        self.grace_period = grace_period
        self.delta = delta
        self.tie_threshold = tie_threshold
        self.memory_mb = memory_mb
        self.categorical_features = categorical_features
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        require_count("n_estimators", self.n_estimators, high=MAX_TREES)
        require_choice("base", self.base, ("tree", "naive_bayes"))

    def _tree_settings(self) -> TreeSettings:
        return NAIVE_BAYES if self.base == "naive_bayes" else super()._tree_settings()

    def _start(self) -> None:
        self.forest_ = self._new_forest(self.n_estimators)
        self.poisson_ = PoissonWeights(self.n_estimators, np.random.default_rng(self.random_state))

    def _weights(self, lesson: Lesson) -> Floats:
        return self.poisson_.draw(self._rates(lesson))

    def _rates(self, lesson: Lesson) -> Floats:
        """λ for each taught row."""
        return np.ones(len(lesson.labels))


class _ResamplingBagging(OnlineBagging):
    """Rates from class sizes that fade by `forgetting` (θ) with each example.

    References
    ----------
    Wang, Minku and Yao (2015). Resampling-based ensemble methods for online class imbalance
    learning. IEEE Transactions on Knowledge and Data Engineering 27(5).
    """

    def __init__(
        self,
        n_estimators: int = 15,
        forgetting: float = 0.9,
        grace_period: float = 200,
        delta: float = 1e-7,
        tie_threshold: float = 0.05,
        memory_mb: float = 256,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            n_estimators,
            grace_period,
            delta,
            tie_threshold,
            memory_mb,
            categorical_features,
            random_state,
        )
        self.forgetting = forgetting

    def check_settings(self) -> None:
        super().check_settings()
        require_share("forgetting", self.forgetting)

    def _start(self) -> None:
        super()._start()
        # The last size is that of any class not seen yet. The others are NaN until theirs is.
        self.class_sizes_ = np.append(np.full(len(self.classes_), np.nan), 0.5)

    def _classes_grew(self, old_places: Ints) -> None:
        super()._classes_grew(old_places)
        old, self.class_sizes_ = self.class_sizes_, np.full(len(self.classes_) + 1, np.nan)
        self.class_sizes_[[*old_places, -1]] = old

    def _sizes(self, labels: Ints) -> Floats:
        """At each example: the sizes of its own class, the smallest and the largest."""
        sizes = np.empty((3, len(labels)))
        _fade_class_sizes(self.class_sizes_, labels, float(self.forgetting), sizes)
        return sizes


class OversamplingOnlineBagging(_ResamplingBagging):
    """OOB: λ is the largest class's size over that of the example's class."""

    def _rates(self, lesson: Lesson) -> Floats:
        own, _, largest = self._sizes(lesson.labels)
        return np.asarray(largest / own)


class UndersamplingOnlineBagging(_ResamplingBagging):
    """UOB: λ is the smallest class's size over that of the example's class."""

    def _rates(self, lesson: Lesson) -> Floats:
        own, smallest, _ = self._sizes(lesson.labels)
        return np.asarray(smallest / own)


@kernel
def _fade_class_sizes(sizes: Floats, labels: Ints, forgetting: float, out: Floats) -> None:
    for row, label in enumerate(labels):
        if np.isnan(sizes[label]):
            sizes[label] = sizes[-1]
        for other in range(len(sizes)):
            sizes[other] *= forgetting if sizes[other] > 1e-200 else 1.0  # subnormals are slow
        sizes[label] += 1 - forgetting
        seen, smallest, largest = 0, np.inf, 0.0
        for size in sizes[:-1]:
            if not np.isnan(size):
                seen, smallest, largest = seen + 1, min(smallest, size), max(largest, size)
        out[0, row], out[2, row] = sizes[label], largest
        out[1, row] = smallest if seen > 1 else sizes[-1]
