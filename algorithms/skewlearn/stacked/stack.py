"""What the two stacked learners share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints, widened
from skewlearn.online.class_window import ClassWindow
from skewlearn.settings import require
from skewlearn.stacked.linear import Linear
from skewlearn.stacked.stacker import Stacker
from skewlearn.table import Lesson
from skewlearn.table_learner import SelfJudgingClassifier

PRIOR_WINDOW = 2000


class Priors(NamedTuple):
    """From each class's count, plus 1, among the latest examples."""

    logs: Floats  # [taught row, class]
    rarities: Floats  # the largest count over that of the taught row's own class
    when_scored: Floats  # [scored row, class]: the counts themselves


class Stack(SelfJudgingClassifier):
    """A subclass writes `_evidence`. Each of its experts adds measures that speak for a class."""

    first_weights: dict[str, list[float]]  # of each expert's measures
    wander: float
    experts: Sequence[str] | None
    linear_: Linear

    def check_settings(self) -> None:
        is_list = isinstance(self.experts, list | tuple)
        holds = self.experts is None or (is_list and 0 < len(self._chosen()) == len(self.experts))
        require(
            "experts", self.experts, holds, f"a list of some of {', '.join(self.first_weights)}"
        )

    def _start(self) -> None:
        weights = [weight for name in self._chosen() for weight in self.first_weights[name]]
        self.stacker_, self.class_window_ = Stacker(weights, self.wander), ClassWindow(PRIOR_WINDOW)
        self.unjudged_ = np.empty((0, len(self.classes_), len(weights)))

    def _classes_grew(self, old_places: Ints) -> None:
        self.stacker_.add_classes(old_places)
        self.class_window_.add_classes(old_places)
        self.linear_.add_classes(old_places, len(self.classes_))
        self.unjudged_ = widened(self.unjudged_, old_places, len(self.classes_), axis=1)

    def _run(self, lesson: Lesson) -> Floats:
        when_scored, counts = (
            each + 1 for each in self.class_window_.counts(lesson, len(self.classes_))
        )
        priors = Priors(
            np.log(counts),
            counts.max(axis=1) / counts[np.arange(len(counts)), lesson.labels],
            when_scored,
        )
        evidence = np.dstack([self._evidence(name, lesson, priors) for name in self._chosen()])
        return self.stacker_.run(lesson, self._with_unjudged(lesson, evidence), priors.logs)

    def _chosen(self) -> list[str]:
        return [name for name in self.first_weights if self.experts is None or name in self.experts]

    def _evidence(self, expert: str, lesson: Lesson, priors: Priors) -> Floats:
        """[scored row, class], or with a last axis of measures. The expert also learns."""
        raise NotImplementedError
