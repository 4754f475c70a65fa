"""The invariants that every learner must hold."""

import copy
import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from skewlearn.adapters.wrapping import as_learner
from skewlearn.arrays import Floats, Ints
from skewlearn.base import StreamClassifier
from skewlearn.graphs.batch import GraphBatch, GraphBuilder

BLOCKS = 4


class LearnerCheckError(AssertionError):
    """Lists each invariant that a learner breaks."""


def check_learner(model: Any) -> None:
    """Try fresh copies of a learner on a small stream, and raise if any invariant is broken.

    A scikit-learn or river classifier is tried inside the adapter that a sweep would give it.

    >>> from skewlearn import NaiveBayes
    >>> check_learner(NaiveBayes())
    """
    learner, problems = as_learner(model), []
    learner.check_settings()
    for kind in learner.takes:
        trial = _Trial(learner, *(_graphs() if kind == "graphs" else _table()))
        try:
            trial.scores()
        except Exception as fault:  # every rule would say the same
            problem = f"{type(model).__name__} raises on a small stream ({kind}): {fault!r}"
            raise LearnerCheckError(problem) from fault
        for check in _CHECKS:
            try:
                if not check(trial):
                    problems.append(f"{check.__doc__}")
            except Exception as fault:
                problems.append(f"{check.__doc__} Testing that raised {fault!r}.")
    if problems:
        listed = "".join(f"\n- {problem}" for problem in dict.fromkeys(problems))
        raise LearnerCheckError(f"{type(model).__name__} breaks these rules:{listed}")


class _Trial(NamedTuple):
    learner: StreamClassifier
    X: Any
    y: Ints

    @property
    def size(self) -> int:
        return len(self.y) // BLOCKS

    def fresh(self) -> StreamClassifier:
        model: StreamClassifier = clone(self.learner)
        unseeded = [k for k, v in model.get_params().items() if "random_state" in k and v is None]
        model.set_params(**dict.fromkeys(unseeded, 0))
        return model

    def scores(
        self,
        y: Ints | None = None,
        size: int | None = None,
        delay: int = 0,
        between: Callable[[StreamClassifier], StreamClassifier] = lambda model: model,
    ) -> Floats:
        model, labels, size, parts = self.fresh(), self.y if y is None else y, size or self.size, []
        for start in range(0, len(labels), size):
            rows = slice(start, start + size)
            parts.append(model.test_then_train(self.X[rows], labels[rows], delay, classes=[0, 1]))
            model = between(model)
        return np.concatenate(parts)


def _probabilities(trial: _Trial) -> bool:
    """Probabilities are finite, at least 0, and sum to 1 for each example."""
    scores = trial.scores()
    return scores.shape == (len(trial.y), 2) and scores.min() >= 0 and np.allclose(scores.sum(1), 1)


def _cold_start(trial: _Trial) -> bool:
    """Before any training, all classes are equally likely."""
    untrained = trial.fresh().predict_proba(trial.X[:5])
    return np.allclose(untrained, 0.5) and np.allclose(trial.scores()[0], 0.5)


def _no_leak(trial: _Trial) -> bool:
    """A score depends on neither that example's label, nor a later or held-back one."""
    for delay, first in [(0, 2 * trial.size), (0, 2 * trial.size + 37), (50, 2 * trial.size - 20)]:
        flipped = np.where(np.arange(len(trial.y)) < first, trial.y, 1 - trial.y)
        unaffected = slice(first + delay + 1)
        if (trial.scores(delay=delay) != trial.scores(flipped, delay=delay))[unaffected].any():
            return False
    return True


def _seeded(trial: _Trial) -> bool:
    """Equal values of random_state give equal results."""
    return np.array_equal(trial.scores(), trial.scores())


def _pickles(trial: _Trial) -> bool:
    """A learner that is pickled and loaded between blocks goes on as if it had not been."""
    reloaded = trial.scores(between=lambda model: pickle.loads(pickle.dumps(model)))
    return np.array_equal(trial.scores(), reloaded)


def _predicting_is_harmless(trial: _Trial) -> bool:
    """Predicting does not change the model, and `predict` gives the most probable class."""
    agreements = []

    def predict(model: StreamClassifier) -> StreamClassifier:
        X = trial.X[-trial.size :]
        agreements.append((model.predict(X) == model.predict_proba(X).argmax(axis=1)).all())
        return model

    return np.array_equal(trial.scores(), trial.scores(between=predict)) and all(agreements)


def _inputs_untouched(trial: _Trial) -> bool:
    """The caller's examples and labels are not changed."""
    own = trial._replace(X=copy.deepcopy(trial.X), y=trial.y.copy())
    X, y = own.X[: trial.size], own.y[: trial.size]
    before = pickle.dumps((X, y))
    own.fresh().partial_fit(X, y).test_then_train(X, y)
    return pickle.dumps((X, y)) == before


def _lopsided_blocks(trial: _Trial) -> bool:
    """Blocks with no positive example, or one, do not stop the stream."""
    y = trial.y.copy()
    y[: 2 * trial.size] = 0
    y[trial.size + 3] = 1
    return _probabilities(trial._replace(y=y))


def _any_block_size(trial: _Trial) -> bool:
    """An online learner's scores do not depend on how the stream is cut into blocks."""
    return trial.learner.learns_by == "chunk" or all(
        np.allclose(
            trial.scores(size=len(trial.y), delay=delay), trial.scores(size=37, delay=delay)
        )
        for delay in (0, 50)
    )


_CHECKS = (
    _probabilities,
    _cold_start,
    _no_leak,
    _seeded,
    _pickles,
    _predicting_is_harmless,
    _inputs_untouched,
    _lopsided_blocks,
    _any_block_size,
)


def _table(rows: int = 2400) -> tuple[pd.DataFrame, Ints]:
    """With a constant, missing values, and a category that comes late."""
    rng = np.random.default_rng(0)
    y = (rng.random(rows) < 0.3).astype(np.int64)
    X = pd.DataFrame(rng.normal(size=(rows, 3)) + np.outer(y, [2.5, 1, 0]), columns=list("abc"))
    X.loc[rng.random(rows) < 0.05, "b"] = np.nan
    colours = np.where(rng.random(rows) < 0.3 + 0.4 * y, "red", "blue")
    colours[-rows // 3 :: 5] = "grey"
    return X.assign(constant=1.0, colour=pd.Categorical(colours)), y


def _graphs(count: int = 320) -> tuple[GraphBatch, Ints]:
    """Short chains, in which most positives end in N-O."""
    rng, builder = np.random.default_rng(0), GraphBuilder()
    y = (rng.random(count) < 0.3).astype(np.int64)
    for label in y:
        atoms = [*rng.choice(list("CCNO"), 4), *("NO" if label and rng.random() < 0.8 else "CC")]
        for vertex, atom in enumerate(atoms):
            builder.add_vertex(vertex, str(atom))
            if vertex:
                builder.add_edge(vertex - 1, vertex, "-")
        builder.end_graph()
    return builder.batch(), y
