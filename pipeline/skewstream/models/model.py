"""A trained learner with the vocabulary of the stream that it learned."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.base import StreamClassifier
from skewlearn.graphs.batch import as_batch, label_text
from skewlearn.graphs.patterns import Pattern
from skewstream.errors import InputError
from skewstream.streams.classes import REST
from skewstream.streams.tables import Feature


@dataclass
class Model:
    """It takes and gives the stream's own labels, whereas `learner` knows them by number."""

    learner: StreamClassifier
    classes: list[Any]  # in the order of the probability columns; of two, the positive is last
    features: list[Feature] = field(default_factory=list)  # none for graphs
    vertex_labels: list[str] = field(default_factory=list)
    text: str | None = None  # the column whose words are the graphs
    run: dict[str, Any] = field(default_factory=dict)  # its id and its config

    @property
    def classes_(self) -> Array:
        return np.array(self.classes)

    def predict_proba(self, X: Any) -> Floats:
        return self.learner.predict_proba(self._examples(X))

    def predict(self, X: Any) -> Array:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def partial_fit(self, X: Any, y: ArrayLike) -> Self:
        self.learner.partial_fit(self._examples(X, learning=True), self._codes(y))
        return self

    def test_then_train(self, X: Any, y: ArrayLike, delay: int = 0) -> Floats:
        return self.learner.test_then_train(self._examples(X, learning=True), self._codes(y), delay)

    def explain(self, X: Any, count: int = 5) -> list[list[tuple[Pattern, float]]]:
        """For each graph, the model's strongest subgraphs among those that it holds.

        A weight above 0 speaks for the last class.
        """
        return self.learner.explain(X, count)

    def _examples(self, X: Any, learning: bool = False) -> Any:
        if not self.features:
            graphs = as_batch(X)
            if learning:
                self.vertex_labels = sorted({*self.vertex_labels, *graphs.vertex_names})
            return graphs
        if not isinstance(X, pd.DataFrame):
            return X
        if absent := [name for name, _ in self.features if name not in X]:
            raise InputError(f"the examples lack the model's feature {absent[0]}")
        frame = X[[name for name, _ in self.features]]
        # A file's categories are text, also where they look like numbers.
        texts = {
            name: frame[name].map(label_text, na_action="ignore").astype("category")
            for name, categories in self.features
            if categories is not None
        }
        return frame.assign(**texts) if texts else frame

    def _codes(self, y: ArrayLike) -> Ints:
        labels = np.asarray(y).tolist()
        if pd.isna(labels).any():
            raise InputError("y has missing labels")
        known = [label_text(name) for name in self.classes]
        if self.classes[0] == REST:
            return np.array([label_text(label) == known[1] for label in labels], np.int64)
        new = [label for label in dict.fromkeys(labels) if label_text(label) not in known]
        if len(known) + len(new) > self.learner.max_classes:
            raise InputError(f"y holds {new[0]!r}, but the model's classes are {self.classes}")
        self.classes, known = self.classes + new, known + list(map(label_text, new))
        codes = {label: known.index(label_text(label)) for label in set(labels)}
        return np.array([codes[label] for label in labels], np.int64)
