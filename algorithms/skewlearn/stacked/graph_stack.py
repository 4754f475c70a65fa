"""The stacked learner for graphs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.base import Evidence
from skewlearn.graphs.batch import as_batch
from skewlearn.graphs.evidence import Weighted
from skewlearn.settings import require_count, require_number
from skewlearn.stacked.explanation import WeighedSubtrees
from skewlearn.stacked.fingerprints import COLUMNS, COUNT_BITS, fingerprints
from skewlearn.stacked.kernel_ridge import KernelRidge
from skewlearn.stacked.linear import Linear, SparseRows
from skewlearn.stacked.stack import Priors, Stack
from skewlearn.table import Lesson

KERNEL_SCALE = 5.0  # makes its scores, which lie near 0 to 1, about as large as log-odds
LINEAR_STEP, LINEAR_FADING = 1.0, 0.99


class GraphStack(Stack):
    """Kernel ridge regression and a fast linear model on Weisfeiler-Lehman subtrees, stacked.

    It learns each graph as its label arrives, in bounded memory. Its probabilities are balanced:
    they are those that would hold if all classes were equally common.

    Parameters
    ----------
    memory : the graphs that the kernel keeps. Each takes 18 kB.
    depth : of the subtrees.
    ridge : larger values trust each label less. It is divided by the root of a class's rarity.
    experts : some of `kernel` and `linear`; by default both.
    random_state : unused, since it draws nothing at random.

    Examples
    --------
    >>> import networkx as nx
    >>> graphs = [nx.cycle_graph(5), nx.path_graph(5)] * 10
    >>> GraphStack().fit(graphs, ["ring", "chain"] * 10).predict([nx.cycle_graph(6)])
    array(['ring'], dtype='<U5')
    """

    takes = ("graphs",)
    first_weights = {"kernel": [1.0], "linear": [0.2]}  # noqa: RUF012
    wander = 1e-7

    def __init__(
        self,
        memory: int = 8192,
        depth: int = 3,
        ridge: float = 1.5,
        experts: Sequence[str] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.memory = memory
        self.depth = depth
        self.ridge = ridge
        self.experts = experts
        self.random_state = random_state

    def check_settings(self) -> None:
        super().check_settings()
        require_count("memory", self.memory, low=2, high=10**6)
        require_count("depth", self.depth, low=0, high=10)
        require_number("ridge", self.ridge, low=0.01, high=10**6)

    def strongest_subgraphs(self, X: Any, count: int | None = None) -> Evidence:
        """Among the subtrees in these graphs."""
        subtrees = WeighedSubtrees(as_batch(X), self.depth, self._column_weights())
        return subtrees.strongest_overall(count or 100)

    def explain(self, X: Any, count: int = 5) -> list[list[Weighted]]:
        subtrees = WeighedSubtrees(as_batch(X), self.depth, self._column_weights())
        return subtrees.strongest_in_each(count)

    def _column_weights(self) -> Floats:
        """About how far each subtree lifts a graph's log-odds of the last class above the mean."""
        by_kernel, commonness = self.kernel_.column_weights()
        by_expert = {
            "kernel": KERNEL_SCALE * by_kernel,
            "linear": self.linear_.weights[:, -1] - self.linear_.weights.mean(axis=1),
        }
        shares = self.stacker_.contrast_weights()
        weights = shares @ np.array([by_expert[name] for name in self._chosen()])
        return np.asarray(weights * (1 - commonness))

    def _inputs(self, X: Any, learning: bool) -> Floats:
        return fingerprints(as_batch(X), self.depth)

    def _start(self) -> None:
        super()._start()
        self.kernel_ = KernelRidge(self.memory, len(self.classes_))
        self.linear_ = Linear(COLUMNS, len(self.classes_), LINEAR_STEP, LINEAR_FADING)

    def _classes_grew(self, old_places: Ints) -> None:
        super()._classes_grew(old_places)
        self.kernel_.add_classes(old_places, len(self.classes_))

    def _evidence(self, expert: str, lesson: Lesson, priors: Priors) -> Floats:
        if expert == "kernel":
            return KERNEL_SCALE * self.kernel_.run(lesson, self.ridge / np.sqrt(priors.rarities))
        scored = _present(lesson.scored)
        taught = scored if lesson.same_rows else _present(lesson.taught)
        return self.linear_.run(lesson, scored, taught, priors.logs)


def _present(rows: Floats) -> SparseRows:
    held = rows > 0
    columns = np.where(held, rows.astype(np.int32) >> COUNT_BITS, np.int32(-1))
    return SparseRows(columns, held.astype(float))
