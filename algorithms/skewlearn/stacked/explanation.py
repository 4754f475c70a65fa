"""From the weights of hashed subtrees back to pictures: the parts of graphs that gave them."""

from itertools import pairwise

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewlearn.base import Evidence
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.evidence import Weighted, shape_of
from skewlearn.graphs.patterns import Pattern
from skewlearn.graphs.subtrees import owners, subtree_names
from skewlearn.stacked.fingerprints import columns_of

MOST_EDGES = 30  # a larger part explains nothing
CANDIDATES = 30  # subtrees tried for each one that is shown


class WeighedSubtrees:
    """A *place* counts through [depth, vertex], with the deepest first."""

    def __init__(self, graphs: GraphBatch, depth: int, column_weights: Floats) -> None:
        self._graphs, self._depth, self._graph_of = graphs, depth, owners(graphs)
        self._names = subtree_names(graphs, depth)[::-1].ravel()
        self._weights = column_weights[columns_of(self._names)]
        self._patterns: dict[int, Pattern | None] = {}

    def strongest_overall(self, count: int) -> Evidence:
        found = self._strongest(np.arange(len(self._names)), count)
        holds = np.zeros((len(self._graphs), len(found)), bool)
        for column, place in enumerate(found):
            holders = np.flatnonzero(self._names == self._names[place]) % len(self._graph_of)
            holds[self._graph_of[holders], column] = True
        return Evidence(list(found.values()), holds)

    def strongest_in_each(self, count: int) -> list[list[Weighted]]:
        places = np.arange(len(self._names)).reshape(self._depth + 1, -1)
        spans = pairwise(self._graphs.vertex_start.tolist())
        return [list(self._strongest(places[:, a:b].ravel(), count).values()) for a, b in spans]

    def _strongest(self, places: Ints, count: int) -> dict[int, Weighted]:
        """Subtrees that have always come together have equal weights, and one stands for them."""
        _, first = np.unique(self._names[places], return_index=True)
        places = places[first]
        ranks = np.lexsort((places // max(len(self._graph_of), 1), -np.abs(self._weights[places])))
        order = places[ranks[: CANDIDATES * count]]
        found: dict[int, Weighted] = {}
        seen: set[float | str] = {0.0}
        for place, weight in zip(order.tolist(), self._weights[order].tolist(), strict=True):
            pattern = None if weight in seen else self._pattern(place)
            if pattern and shape_of(pattern) not in seen:
                found[place] = pattern, weight
                seen |= {weight, shape_of(pattern)}
            if len(found) == count:
                break
        return found

    def _pattern(self, place: int) -> Pattern | None:
        if (name := self._names[place]) not in self._patterns:
            level, vertex = divmod(place, len(self._graph_of))
            graph = int(self._graph_of[vertex])
            centre = vertex - int(self._graphs.vertex_start[graph])
            self._patterns[name] = _neighbourhood(self._graphs, graph, centre, self._depth - level)
        return self._patterns[name]


def _neighbourhood(graphs: GraphBatch, graph: int, centre: int, depth: int) -> Pattern | None:
    """All edges that a walk of `depth` steps from the centre can use, or None if too many."""
    labels = graphs.vertex_labels[slice(*graphs.vertex_start[graph : graph + 2])]
    unused = graphs.edges[slice(*graphs.edge_start[graph : graph + 2])].tolist() if depth else []
    places, edges, inner = {centre: 0}, [], set[int]()
    for _ in range(depth):
        inner, rest = set(places), []
        for one, other, label in unused:
            source, target = (one, other) if one in inner else (other, one)
            if source not in inner:
                rest.append((one, other, label))
            elif source != target:
                place = places.setdefault(target, len(places))
                edges.append((places[source], place, graphs.edge_names[label]))
        if len(edges) > MOST_EDGES:
            return None
        unused = rest
    return Pattern(tuple(graphs.vertex_names[labels[list(places)]]), tuple(edges), len(inner))
