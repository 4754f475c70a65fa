"""What every learner has in common."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from skewlearn.arrays import Array, Bools, Floats, Ints
from skewlearn.settings import require_count

Kind = Literal["graphs", "table"]


class Event(NamedTuple):
    """Something that a learner wants its user to know, such as a budget reached."""

    example: int  # the first of the block in which it happened, counted from the stream's start
    kind: str
    detail: str
    value: float | None


class Evidence(NamedTuple):
    weighted: list[tuple[Any, float]]  # patterns; a weight above 0 speaks for the last class
    holds: Bools  # [graph, pattern]


class StreamClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that also has `test_then_train`.

    A subclass writes `_start`, `_score` and `_learn`. Those see inputs as `_inputs` returns them
    and labels as indices into `classes_`.
    """

    takes: tuple[Kind, ...] = ("table",)
    learns_by: Literal["chunk", "example"] = "chunk"
    max_classes: int = 1000
    signals_drift: bool = False  # by reporting "drift signalled"

    classes_: Array
    examples_: int
    events_: list[Event]
    held_back_: list[tuple[int, Any, Array]]  # where each waiting block ends, its inputs and labels

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Forget everything, then learn one block."""
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        return self.partial_fit(X, y)

    def partial_fit(self, X: Any, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn one more block. `classes` may declare labels that have not appeared yet."""
        inputs, codes = self._accept(X, y, classes)
        if len(codes):
            self._learn(inputs, codes)
            self.examples_ += len(codes)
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
        """Learn a block, and return each example's probabilities from before its label was seen.

        A label is held back, across calls, until `delay` later examples have been scored. A chunk
        learner waits for a chunk's last label. `X_train` is learned in place of `X`.
        """
        if delay:
            require_count("delay", delay, low=0)
        taught, codes = self._accept(X if X_train is None else X_train, y, classes)
        scored = taught if X_train is None else self._inputs(X, learning=False)
        if not len(codes):
            return np.empty((0, len(getattr(self, "classes_", ()))))
        if delay or self.held_back_ or scored is not taught:
            probabilities = self._score_then_learn_late(scored, taught, codes, delay)
        else:
            probabilities = self._score_then_learn(taught, codes)
        self.examples_ += len(codes)
        return probabilities

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`. Before any training, two equal columns."""
        if not getattr(self, "examples_", 0):
            classes = len(getattr(self, "classes_", ())) or 2
            return np.full((len(X), classes), 1 / classes)
        return self._score(self._inputs(X, learning=False))

    def predict(self, X: Any) -> Array:
        """The most probable class; the first one in a tie."""
        best: Ints = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best] if hasattr(self, "classes_") else best

    def preparation(self, kind: Kind) -> Callable[[Any], Any] | None:
        """Work on a chunk that needs no labels, which a caller may do once for many learners.

        It is hashable, equal for learners that can share it, and its result stands in for `X`.
        """
        return None

    def strongest_subgraphs(self, X: Any, count: int | None = None) -> Evidence:
        """The patterns that the model leans on most, if any, and which graphs hold them."""
        return Evidence([], np.empty((len(X), 0), bool))

    def explain(self, X: Any, count: int = 5) -> list[list[tuple[Any, float]]]:
        """For each graph, the strongest of the model's patterns that it holds, with weights."""
        return [[] for _ in range(len(X))]

    def check_settings(self) -> None:
        """Raise ValueError if a parameter is out of range."""

    def _start(self) -> None:
        """Make the empty model, once `classes_` is known.

        Attributes that hold what is learned end in an underscore.
        """

    def _inputs(self, X: Any, learning: bool) -> Any:
        return X

    def _score(self, inputs: Any) -> Floats:
        raise NotImplementedError

    def _learn(self, inputs: Any, codes: Ints) -> None:
        raise NotImplementedError

    def _score_then_learn(self, inputs: Any, codes: Ints) -> Floats:
        probabilities = self._score(inputs)
        self._learn(inputs, codes)
        return probabilities

    def _score_then_learn_late(self, scored: Any, taught: Any, codes: Ints, delay: int) -> Floats:
        probabilities, end = self._score(scored), self.examples_ + len(codes)
        self.held_back_.append((end, taught, self.classes_[codes]))
        while self.held_back_ and self.held_back_[0][0] + delay <= end:
            _, inputs, labels = self.held_back_.pop(0)
            self._learn(inputs, self._encode(labels))
        return probabilities

    def _classes_grew(self, old_places: Ints) -> None:
        """Called when `classes_` has grown, with the places of the earlier classes in it."""

    def _report(self, kind: str, detail: str = "", value: float | None = None) -> None:
        self.events_.append(Event(self.examples_, kind, detail, value))

    def _accept(self, X: Any, y: ArrayLike, declared: ArrayLike | None) -> tuple[Any, Ints]:
        labels = np.asarray(y)
        if labels.shape != (len(X),):
            raise ValueError(f"expected {len(X)} labels in one dimension, but y is {labels.shape}")
        if not hasattr(self, "classes_"):
            self.check_settings()
        inputs = self._inputs(X, learning=True)
        if declared is not None:
            self._encode(np.asarray(declared))
        return inputs, self._encode(labels)

    def _encode(self, labels: Array) -> Ints:
        known = getattr(self, "classes_", labels[:0])
        try:
            codes = np.searchsorted(known, labels)
            if not len(labels) or (len(known) and (known.take(codes, mode="clip") == labels).all()):
                return codes
            classes = np.union1d(known, labels) if len(known) else np.unique(labels)
        except TypeError:
            raise ValueError("y has missing labels, or labels of mixed types") from None
        if (classes != classes).any():
            raise ValueError("y has missing labels")
        if not np.isin(known, classes).all():
            raise ValueError(f"y holds {labels.dtype} labels, but earlier ones were {known.dtype}")
        if len(classes) > self.max_classes:
            name = type(self).__name__
            raise ValueError(f"{name} takes {self.max_classes} classes, but y has {len(classes)}")
        self.classes_ = classes
        if len(known):
            self._classes_grew(np.searchsorted(classes, known))
        else:
            self.examples_, self.events_, self.held_back_ = 0, [], []
            self._start()
        return np.searchsorted(classes, labels)
