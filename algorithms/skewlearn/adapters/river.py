"""Any river classifier as an online learner. This module does not import river."""

import copy
import math
from typing import Any

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.table import Categorical, Lesson
from skewlearn.table_learner import OnlineClassifier


class RiverLearner(OnlineClassifier):
    """Calls the model's `predict_proba_one` and `learn_one` for each example.

    A missing value is left out of the example. Nominal features are text for models that have
    `nominal_attributes`, such as trees, and one-hot for the others.
    """

    def __init__(self, model: Any, categorical_features: Categorical = None) -> None:
        self.model = model
        self.categorical_features = categorical_features

    @property
    def max_classes(self) -> int:  # type: ignore[override]
        return OnlineClassifier.max_classes if getattr(self.model, "_multiclass", True) else 2

    def _start(self) -> None:
        self.model_ = copy.deepcopy(self.model)
        # river knows a class by its order of arrival, which a later class does not change.
        self.class_numbers_: list[int] = list(range(len(self.classes_)))
        self.has_learned_ = False
        if self.table_.nominal and hasattr(self.model, "nominal_attributes"):
            names = [*(self.model.nominal_attributes or ()), *self._names(self.table_.nominal)]
            self.model_ = self.model.clone({"nominal_attributes": names})

    def _classes_grew(self, old_places: Ints) -> None:
        known = dict(zip(old_places.tolist(), self.class_numbers_, strict=True))
        fresh = iter(range(len(known), len(self.classes_)))
        self.class_numbers_ = [
            known[place] if place in known else next(fresh) for place in range(len(self.classes_))
        ]

    def _run(self, lesson: Lesson) -> Floats:
        scored, taught = self._examples(lesson.scored), self._examples(lesson.taught)
        votes, labels = np.zeros((len(scored), len(self.classes_))), lesson.labels.tolist()
        as_label = bool if self.max_classes == 2 else int
        for step in range(max(len(scored), len(taught))):
            if step < len(scored) and self.has_learned_:
                chances = self._chances(scored[step])
                votes[step] = [chances.get(number, 0.0) for number in self.class_numbers_]
            if 0 <= (row := step - lesson.lag) < len(labels):
                self.model_.learn_one(taught[row], as_label(self.class_numbers_[labels[row]]))
                self.has_learned_ = True
        votes[votes.sum(axis=1) == 0] = 1
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def _chances(self, example: dict[Any, Any]) -> dict[Any, float]:
        try:
            return dict(self.model_.predict_proba_one(example))
        except (NotImplementedError, AttributeError):
            return {self.model_.predict_one(example): 1.0}

    def _names(self, places: list[int]) -> list[str]:
        return [str(self.table_.names[place] if self.table_.names else place) for place in places]

    def _examples(self, rows: Floats) -> list[dict[Any, Any]]:
        names, nominal = self._names(self.table_.numeric), self._names(self.table_.nominal)
        examples, takes_text = [], hasattr(self.model_, "nominal_attributes")
        for row in rows.tolist():
            example: dict[Any, Any] = {
                name: value for name, value in zip(names, row, strict=False) if value == value
            }
            for name, number in zip(nominal, row[len(names) :], strict=True):
                if not math.isnan(number):
                    text = f"{name}={number:.0f}"
                    example |= {name: text} if takes_text else {text: 1.0}
            examples.append(example)
        return examples
