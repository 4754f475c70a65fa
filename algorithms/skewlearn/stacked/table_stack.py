"""The stacked learner for table rows."""

import math
from collections.abc import Sequence

import numpy as np

from skewlearn.arrays import Floats, Ints, Records
from skewlearn.compiled import inlined, kernel
from skewlearn.online.bagging import MAX_TREES
from skewlearn.online.distances import SPREAD, update_spreads
from skewlearn.online.poisson import PoissonWeights
from skewlearn.settings import require_count
from skewlearn.stacked.linear import Linear, SparseRows
from skewlearn.stacked.nearness import Nearness
from skewlearn.stacked.stack import Priors, Stack
from skewlearn.table import Categorical, Lesson
from skewlearn.trees.adaptive import Adaptation, AdaptiveForest
from skewlearn.trees.forest import TreeSettings, probabilities

TREES, ADAPTATION = TreeSettings(grace_period=50, delta=0.01), Adaptation(features=0.8)
RATE, MOST_OVERSAMPLING = 2, 10  # λ for the largest class, and the most that rarity multiplies it
LINEAR_STEP, LINEAR_FADING = 0.3, 0.999
LEAST_VOTE = 0.02
BURST = 10.0
MOST_DEVIATIONS = 4.0


class TableStack(Stack):
    """A drift-aware forest, nearness to each class's latest examples, and a linear model, stacked.

    Its probabilities are balanced: they are those that would hold if all classes were equally
    common. Its scores do not depend on how the stream is cut into blocks.

    Parameters
    ----------
    n_estimators : the trees of the forest.
    memory : the examples of each class that are kept.
    experts : some of `forest`, `nearness`, `linear` and `burst`; by default all.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((5000, 3))
    >>> y = X[:, 0] + X[:, 1] > 1.7
    >>> predicted = TableStack(random_state=0).test_then_train(X, y).argmax(axis=1)
    >>> bool(predicted[y].mean() > 0.9 and predicted[~y].mean() < 0.1)
    True
    """

    first_weights = {"forest": [0.5], "nearness": [0.3, 0.3, 0.3], "linear": [0.3], "burst": [0.5]}  # noqa: RUF012
    wander = 3e-6

    def __init__(
        self,
        n_estimators: int = 10,
        memory: int = 512,
        experts: Sequence[str] | None = None,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.memory = memory
        self.experts = experts
        self.categorical_features = categorical_features
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        require_count("memory", self.memory, high=10**5)
        require_count("n_estimators", self.n_estimators, high=MAX_TREES)

    def _start(self) -> None:
        super()._start()
        numeric, classes = len(self.table_.numeric), len(self.classes_)
        rng = np.random.default_rng(self.random_state)
        self.forest_ = AdaptiveForest(
            self.n_estimators, TREES, self.table_, classes, ADAPTATION, rng
        )
        self.poisson_ = PoissonWeights(self.n_estimators, rng)
        self.nearness_ = Nearness(self.memory, numeric, self.table_.width, classes)
        self.linear_ = Linear(numeric, classes, LINEAR_STEP, LINEAR_FADING)
        self.spreads_, self.latest_ = np.zeros(numeric, SPREAD), -1

    def _classes_grew(self, old_places: Ints) -> None:
        super()._classes_grew(old_places)
        self.forest_.add_classes(old_places, len(self.classes_))
        self.nearness_.add_classes(old_places, len(self.classes_))
        self.latest_ = int(np.append(old_places, -1)[self.latest_])

    def _evidence(self, expert: str, lesson: Lesson, priors: Priors) -> Floats:
        match expert:
            case "forest":
                rates = RATE * np.minimum(priors.rarities, MOST_OVERSAMPLING)
                votes = self.forest_.run(lesson, self.poisson_.draw(rates.round()))
                return np.log(probabilities(votes) + LEAST_VOTE)
            case "nearness":
                return self.nearness_.run(lesson)
            case "linear":
                self.linear_.widen(len(self.spreads_) + len(self.table_.owners) + 1)
                return self.linear_.run(lesson, *self._standardised(lesson), priors.logs)
            case _:
                return self._bursts(lesson, priors)

    def _standardised(self, lesson: Lesson) -> tuple[SparseRows, SparseRows]:
        scored, taught = (
            SparseRows(np.empty(rows.shape, np.int32), np.empty(rows.shape))
            for rows in (lesson.scored, lesson.taught)
        )
        taught = scored if lesson.same_rows else taught
        _standardise(self.spreads_, lesson, scored, taught)
        return scored, taught

    def _bursts(self, lesson: Lesson, priors: Priors) -> Floats:
        """A rare class that has just come may come again, before the others have learned it."""
        history = np.append(self.latest_, lesson.labels)
        self.latest_ = int(history[-1])
        is_latest = history[lesson.labels_known(), None] == np.arange(len(self.classes_))
        return np.asarray(BURST * is_latest / priors.when_scored)


@kernel
def _standardise(spreads: Records, lesson: Lesson, scored: SparseRows, taught: SparseRows) -> None:
    for step in range(max(len(lesson.scored), len(lesson.taught))):
        if step < len(lesson.scored):
            _encode(spreads, lesson.scored[step], scored.columns[step], scored.values[step])
        row = step - lesson.lag
        if 0 <= row < len(lesson.labels):
            if not lesson.same_rows:
                _encode(spreads, lesson.taught[row], taught.columns[row], taught.values[row])
            update_spreads(spreads, lesson.taught[row])


@inlined
def _encode(spreads: Records, row: Floats, columns: Ints, values: Floats) -> None:
    """Numbers in standard deviations, a column for each category, and 0 for what is missing."""
    for feature, value in enumerate(row):
        if np.isnan(value):
            columns[feature], values[feature] = 0, 0.0
        elif feature < len(spreads):
            deviations = (value - spreads[feature]["mean"]) * math.sqrt(spreads[feature]["scale"])
            columns[feature] = feature
            values[feature] = min(max(deviations, -MOST_DEVIATIONS), MOST_DEVIATIONS)
        else:
            columns[feature], values[feature] = len(spreads) + int(value), 1.0
