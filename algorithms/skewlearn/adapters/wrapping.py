"""Picks the adapter that an object needs."""

from typing import Any

from skewlearn.adapters.river import RiverLearner
from skewlearn.adapters.scikit import SklearnLearner
from skewlearn.base import StreamClassifier


def as_learner(
    model: Any, refit_window: int | None = None, random_state: int | None = None
) -> StreamClassifier:
    """The model itself, or an adapter around one in river's or scikit-learn's style."""
    if isinstance(model, StreamClassifier):
        return model
    if hasattr(model, "learn_one"):
        return RiverLearner(model)
    return SklearnLearner(model, refit_window, random_state=random_state)
