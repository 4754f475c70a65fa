"""A learner that hands its work to another."""

from operator import attrgetter
from typing import Any, Self

from numpy.typing import ArrayLike

from skewlearn.arrays import Floats
from skewlearn.base import StreamClassifier


class Delegate(StreamClassifier):
    """A subclass writes `_inputs`, which also makes `learner_` when it is first called."""

    learner_: StreamClassifier
    classes_: Any = property(attrgetter("learner_.classes_"))
    examples_: Any = property(attrgetter("learner_.examples_"))
    events_: Any = property(attrgetter("learner_.events_"))

    def partial_fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        inputs = self._inputs(X, learning=True)
        self.learner_.partial_fit(inputs, y, classes)
        return self

    def test_then_train(
        self,
        X: Any,
        y: ArrayLike,
        delay: int = 0,
        *,
        classes: ArrayLike | None = None,
        X_train: Any = None,
    ) -> Floats:
        inputs = self._inputs(X, learning=True)
        taught = None if X_train is None else self._inputs(X_train, learning=True)
        return self.learner_.test_then_train(inputs, y, delay, classes=classes, X_train=taught)

    def _score(self, inputs: Any) -> Floats:
        return self.learner_.predict_proba(inputs)
