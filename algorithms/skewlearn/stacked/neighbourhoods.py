"""From a subtree's name back to a picture: the part of a graph that gave it."""

from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.patterns import Pattern

MOST_EDGES = 30  # a larger part explains nothing


def neighbourhood(graphs: GraphBatch, graph: int, centre: int, depth: int) -> Pattern | None:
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
