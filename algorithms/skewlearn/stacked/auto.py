"""The default learner."""

from typing import Any

from skewlearn.base import Evidence
from skewlearn.delegate import Delegate
from skewlearn.graphs.batch import holds_graphs
from skewlearn.stacked.graph_stack import GraphStack
from skewlearn.stacked.table_stack import TableStack
from skewlearn.table import Categorical


class Auto(Delegate):
    """`GraphStack` if the first block holds graphs, and otherwise `TableStack`."""

    takes = ("graphs", "table")
    learns_by = "example"

    def __init__(
        self, categorical_features: Categorical = None, random_state: int | None = None
    ) -> None:
        self.categorical_features = categorical_features
        self.random_state = random_state

    def strongest_subgraphs(self, X: Any, count: int | None = None) -> Evidence:
        return self.learner_.strongest_subgraphs(X, count)

    def explain(self, X: Any, count: int = 5) -> list[list[tuple[Any, float]]]:
        return self.learner_.explain(X, count)

    def _inputs(self, X: Any, learning: bool) -> Any:
        if not hasattr(self, "learner_"):
            self.learner_ = GraphStack() if holds_graphs(X) else TableStack(**self.get_params())
        return X
