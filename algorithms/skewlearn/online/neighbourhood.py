"""Neighbourhood online bagging: NOOB, NUOB and their hybrid, HNOB.

From "Improving online bagging for complex imbalanced data streams". With more than two classes,
NOOB treats every class but the largest as a minority, and NUOB every class but the smallest as a
majority.
"""

import numpy as np

from skewlearn.arrays import Bools, Floats, Ints, widened
from skewlearn.compiled import kernel
from skewlearn.online.bagging import OnlineBagging
from skewlearn.online.neighbours import Neighbourhoods, NeighbourWindow
from skewlearn.settings import require_count, require_number
from skewlearn.table import Categorical, Lesson
from skewlearn.table_learner import SelfJudgingClassifier
from skewlearn.trees.forest import TreeSettings, probabilities

RECALL_FADING = 0.999  # HNOB judges its two halves on about the last 1,000 examples
UNSEEN_HITS = 1e-6  # keeps the ratio defined for a class that neither half has got right


class _NeighbourhoodBagging(OnlineBagging):
    """`neighbours` (k) are sought in the last `window` (W) examples; `amplification` is Ψ."""

    def __init__(
        self,
        n_estimators: int = 15,
        neighbours: int = 5,
        window: int = 500,
        amplification: float = 2.0,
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
        self.neighbours = neighbours
        self.window = window
        self.amplification = amplification

    def check_settings(self) -> None:
        super().check_settings()
        require_count("window", self.window, high=10**6)
        require_count("neighbours", self.neighbours, high=self.window)
        require_number("amplification", self.amplification, high=10)

    def _start(self) -> None:
        super()._start()
        features = len(self.table_.numeric), self.table_.width
        self.window_ = NeighbourWindow(self.window, self.neighbours, *features, len(self.classes_))

    def _classes_grew(self, old_places: Ints) -> None:
        super()._classes_grew(old_places)
        self.window_.add_classes(old_places, len(self.classes_))

    def _oversampling_rates(self, near: Neighbourhoods) -> Floats:
        """Algorithm 1: λ = (N_maj/N_min)(N′^Ψ/k + 1) for a minority example."""
        unsafeness = near.unlike**self.amplification / self.neighbours
        return np.where(near.is_majority, 1, near.largest_count / near.own_count * (unsafeness + 1))

    def _undersampling_rates(self, near: Neighbourhoods) -> Floats:
        """λ = (N_min/N_maj)(N′/k)^Ψ for a majority example."""
        safeness = (near.alike / self.neighbours) ** self.amplification
        return np.where(near.is_minority, 1, near.smallest_count / near.own_count * safeness)


class NeighbourhoodOversamplingBagging(_NeighbourhoodBagging):
    """NOOB: minority examples weigh more, and most when their neighbours are of another class."""

    def _rates(self, lesson: Lesson) -> Floats:
        near = self.window_.survey(lesson.taught, lesson.labels, majority=False, minority=True)
        return self._oversampling_rates(near)


class NeighbourhoodUndersamplingBagging(_NeighbourhoodBagging):
    """NUOB: majority examples weigh less, and least when their neighbours are of another class."""

    def _rates(self, lesson: Lesson) -> Floats:
        near = self.window_.survey(lesson.taught, lesson.labels, majority=True, minority=False)
        return self._undersampling_rates(near)


class HybridNeighbourhoodBagging(_NeighbourhoodBagging, SelfJudgingClassifier):
    """HNOB: trains NOOB and NUOB, and predicts with the one whose recent G-mean is higher."""

    def _tree_settings(self) -> TreeSettings:
        return super()._tree_settings()._replace(memory_mb=self.memory_mb / 2)

    def _start(self) -> None:
        super()._start()
        self.undersampled_forest_ = self._new_forest(self.n_estimators)
        self.undersampled_poisson_ = self.poisson_.sibling()
        self.tallies_ = np.zeros((len(self.classes_), 2))  # NOOB's and NUOB's recent hits
        self.unjudged_ = np.empty((0, 2), np.int64)  # both predictions, until labels come

    def _classes_grew(self, old_places: Ints) -> None:
        super()._classes_grew(old_places)
        self.undersampled_forest_.add_classes(old_places, len(self.classes_))
        self.tallies_ = widened(self.tallies_, old_places, len(self.classes_))
        self.unjudged_ = old_places[self.unjudged_]

    def _run(self, lesson: Lesson) -> Floats:
        near = self.window_.survey(lesson.taught, lesson.labels, majority=True, minority=True)
        over = self.forest_.run(lesson, self.poisson_.draw(self._oversampling_rates(near)))
        weights = self.undersampled_poisson_.draw(self._undersampling_rates(near))
        under = self.undersampled_forest_.run(lesson, weights)
        predictions = self._with_unjudged(
            lesson, np.column_stack([over.argmax(1), under.argmax(1)])
        )
        under_leads = np.empty(len(over), bool)
        _follow_the_leader(self.tallies_, predictions, lesson.labels, lesson.lag, under_leads)
        return probabilities(np.where(under_leads[:, None], under, over))


@kernel
def _follow_the_leader(
    tallies: Floats, predictions: Ints, labels: Ints, lag: int, under_leads: Bools
) -> None:
    for step in range(len(under_leads)):
        # Class totals are the same in both G-means, so the products of the hits rank them.
        ratio = 1.0
        for label in range(len(tallies)):
            ratio *= (tallies[label, 1] + UNSEEN_HITS) / (tallies[label, 0] + UNSEEN_HITS)
        under_leads[step] = ratio > 1
        row = step - lag
        if 0 <= row < len(labels):
            for label in range(len(tallies)):
                for half in range(2):
                    hit = label == labels[row] == predictions[row, half]
                    tallies[label, half] = max(tallies[label, half] * RECALL_FADING + hit, 1e-200)
