"""The learners that are one tree."""

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.table import Categorical, Lesson
from skewlearn.table_learner import OnlineClassifier
from skewlearn.trees.forest import NAIVE_BAYES, Forest, TreeSettings, probabilities


class ForestClassifier(OnlineClassifier):
    """An online learner that is one forest, and whose subclasses choose each tree's weights."""

    forest_: Forest
    grace_period: float
    delta: float
    tie_threshold: float
    memory_mb: float

    def check_settings(self) -> None:
        self._tree_settings().check()

    def _tree_settings(self) -> TreeSettings:
        return TreeSettings(self.grace_period, self.delta, self.tie_threshold, self.memory_mb)

    def _new_forest(self, size: int = 1) -> Forest:
        return Forest(size, self._tree_settings(), self.table_, len(self.classes_))

    def _start(self) -> None:
        self.forest_ = self._new_forest()

    def _classes_grew(self, old_places: Ints) -> None:
        self.forest_.add_classes(old_places, len(self.classes_))

    def _weights(self, lesson: Lesson) -> Floats:
        """For each tree and taught row."""
        return np.ones((1, len(lesson.labels)))

    def _run(self, lesson: Lesson) -> Floats:
        return probabilities(self.forest_.run(lesson, self._weights(lesson)))


class HoeffdingTree(ForestClassifier):
    """The very fast decision tree, with adaptive naive Bayes leaves and MOA's defaults.

    Parameters
    ----------
    grace_period : the weight that a leaf sees between attempts to split.
    delta : the chance that the Hoeffding bound allows of a wrong split.
    tie_threshold : a leaf splits on its best feature anyway once the bound is below this.
    memory_mb : past this the tree stops growing, and its leaves go on learning.
    categorical_features : names or places of nominal columns that hold numbers.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((2000, 3))
    >>> HoeffdingTree().fit(X, X[:, 0] > 0.5).predict([[0.9, 0.1, 0.1]])
    array([ True])

    References
    ----------
    Domingos and Hulten (2000). Mining high-speed data streams. KDD.
    """

    def __init__(
        self,
        grace_period: float = 200,
        delta: float = 1e-7,
        tie_threshold: float = 0.05,
        memory_mb: float = 256,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        self.grace_period = grace_period
        self.delta = delta
        self.tie_threshold = tie_threshold
        self.memory_mb = memory_mb
        self.categorical_features = categorical_features
        self.random_state = random_state


class NaiveBayes(ForestClassifier):
    """Online naive Bayes: Gaussian for numeric features, with Laplace's rule for nominal ones."""

    def __init__(
        self, categorical_features: Categorical = None, random_state: int | None = None
    ) -> None:
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _tree_settings(self) -> TreeSettings:
        return NAIVE_BAYES
