"""A trained learner with the vocabulary of the stream that it learned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.base import StreamClassifier
from skewlearn.graphs.batch import as_batch, holds_graphs, label_text
from skewlearn.graphs.patterns import Pattern
from skewstream.errors import InputError, some
from skewstream.streams.classes import REST
from skewstream.streams.formats.layout import MISSING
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
        return self.learner.predict_proba(self.as_learned(X))

    def predict(self, X: Any) -> Array:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def partial_fit(self, X: Any, y: ArrayLike) -> Self:
        self._teach(self.learner.partial_fit, X, y)
        return self

    def test_then_train(self, X: Any, y: ArrayLike, delay: int = 0) -> Floats:
        return np.asarray(self._teach(partial(self.learner.test_then_train, delay=delay), X, y))

    def explain(self, X: Any, count: int = 5) -> list[list[tuple[Pattern, float]]]:
        """For each graph, the model's strongest subgraphs among those that it holds.

        A weight above 0 speaks for the last class.
        """
        return self.learner.explain(X, count)

    def as_learned(self, X: Any) -> Any:
        """Graphs as a batch, or a table's features in their order and spelling."""
        if not self.features:
            return as_batch(X) if holds_graphs(X) else X
        names = [name for name, _ in self.features]
        if not isinstance(X, pd.DataFrame):
            X = pd.DataFrame(X, columns=names)
        if absent := [name for name in names if name not in X]:
            raise InputError(f"the examples lack the model's features {some(absent)}")
        columns = {
            name: pd.to_numeric(X[name])
            if known is None
            else X[name]
            .astype("category")
            .map(_speller(known), na_action="ignore")
            .astype("category")
            for name, known in self.features
        }
        return pd.DataFrame(columns)

    def _teach(self, method: Callable[[Any, Ints], Any], X: Any, y: ArrayLike) -> Any:
        """The vocabulary grows only once the learner has accepted the block."""
        examples, (classes, codes) = self.as_learned(X), self._codes(y)
        result = method(examples, codes)
        self.classes = classes
        self.vertex_labels = sorted({*self.vertex_labels, *getattr(examples, "vertex_names", ())})
        self.features = [
            Feature(
                name,
                None
                if known is None
                else tuple(dict.fromkeys([*known, *examples[name].dropna().unique()])),
            )
            for name, known in self.features
        ]
        return result

    def _codes(self, y: ArrayLike) -> tuple[list[Any], Ints]:
        """The classes with any new ones, and each label's place among them."""
        labels, classes = np.asarray(y).tolist(), list(self.classes)
        if pd.isna(labels).any():
            raise InputError("y has missing labels")
        codes = {}
        for label in dict.fromkeys(labels):
            known = list(map(label_text, classes))
            if (text := _speller(known)(label)) in known:
                codes[label] = known.index(text)
            elif classes[0] == REST:
                codes[label] = 0
            elif len(classes) < self.learner.max_classes:
                codes[label], classes = len(classes), [*classes, label]
            else:
                raise InputError(f"y holds {label!r}, but the model's classes are {classes}")
        return classes, np.array([codes[label] for label in labels], np.int64)


def _speller(known: Sequence[str]) -> Callable[[Any], str | None]:
    """Reads a value as a file's would be read: as text, and in the case that the model knows."""
    by_case, exact = {name.casefold(): name for name in known}, set(known)

    def respelled(value: Any) -> str | None:
        text = normalize("NFKC", label_text(value)).strip()
        return (
            text
            if text in exact
            else None
            if text in MISSING
            else by_case.get(text.casefold(), text)
        )

    return respelled
