"""The stacked learner for graphs."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.base import Evidence
from skewlearn.graphs.batch import GraphBatch, as_batch
from skewlearn.graphs.evidence import Weighted, shape_of
from skewlearn.graphs.patterns import Pattern
from skewlearn.graphs.subtrees import owners, subtree_names
from skewlearn.settings import require_count, require_number
from skewlearn.stacked.fingerprints import COLUMNS, COUNT_BITS, columns_of, fingerprints
from skewlearn.stacked.kernel_ridge import KernelRidge
from skewlearn.stacked.linear import Linear, SparseRows
from skewlearn.stacked.neighbourhoods import neighbourhood
from skewlearn.stacked.stack import Priors, Stack
from skewlearn.table import Lesson

KERNEL_SCALE = 5.0  # makes its scores, which lie near 0 to 1, about as large as log-odds
LINEAR_STEP, LINEAR_FADING = 1.0, 0.99
CANDIDATES = 10  # subtrees tried for each one that is shown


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
        """Among the subtrees in these graphs. A graph holds one if it has that whole subtree."""
        graphs, count = as_batch(X), count or 100
        names, graph_of = subtree_names(graphs, self.depth), owners(graphs)
        distinct, places = np.unique(names, return_index=True)
        weights = self._column_weights()[columns_of(distinct)]
        found: dict[str, tuple[Weighted, Array]] = {}
        for rank in np.argsort(-np.abs(weights))[: CANDIDATES * count]:
            pattern = _pattern_at(graphs, graph_of, places[rank])
            if pattern and len(found) < count and shape_of(pattern) not in found:
                holders = graph_of[(names == distinct[rank]).any(axis=0)]
                holds = np.bincount(holders, minlength=len(graphs)) > 0
                found[shape_of(pattern)] = (pattern, float(weights[rank])), holds
            if len(found) == count:
                break
        columns = np.reshape([holds for _, holds in found.values()], (len(found), len(graphs)))
        return Evidence([weighted for weighted, _ in found.values()], columns.T.astype(bool))

    def explain(self, X: Any, count: int = 5) -> list[list[Weighted]]:
        graphs = as_batch(X)
        names, graph_of = subtree_names(graphs, self.depth), owners(graphs)
        weights, patterns = self._column_weights()[columns_of(names)], dict[int, Pattern | None]()

        def strongest(start: int, stop: int) -> list[Weighted]:
            found: dict[str, Weighted] = {}
            for rank in np.argsort(-np.abs(weights[:, start:stop]), axis=None).tolist():
                depth, vertex = rank // (stop - start), start + rank % (stop - start)
                if len(found) == count or not weights[depth, vertex]:
                    break
                if (name := names[depth, vertex]) not in patterns:
                    patterns[name] = _pattern_at(graphs, graph_of, depth * len(graph_of) + vertex)
                if pattern := patterns[name]:
                    found.setdefault(shape_of(pattern), (pattern, float(weights[depth, vertex])))
            return list(found.values())

        return [strongest(*span) for span in pairwise(graphs.vertex_start.tolist())]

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


def _pattern_at(graphs: GraphBatch, graph_of: Ints, place: int) -> Pattern | None:
    """`place` counts through [depth, vertex]."""
    depth, vertex = divmod(int(place), len(graph_of))
    graph = int(graph_of[vertex])
    return neighbourhood(graphs, graph, vertex - int(graphs.vertex_start[graph]), depth)
