"""Many small labelled graphs in a few flat arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike

from skewlearn.arrays import Array, Ints

if TYPE_CHECKING:
    import networkx as nx


class MalformedGraph(ValueError):
    """A graph that cannot be stored; `position` is its place in the batch."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(position, problem)
        self.position, self.problem = position, problem

    def __str__(self) -> str:
        return f"graph {self.position}: {self.problem}"


@dataclass(frozen=True, eq=False, repr=False)
class GraphBatch:
    """A sequence of undirected graphs with a text label on each vertex and edge.

    An integer index gives a networkx graph. A slice, a mask or an array of indices gives a batch.
    Make one with `from_networkx` or `from_arrays`, which check their input.

    >>> import networkx as nx
    >>> batch = GraphBatch.from_networkx([nx.path_graph(3), nx.cycle_graph(4)])
    >>> len(batch), batch[1].number_of_edges()
    (2, 4)
    """

    vertex_start: Ints  # graph g owns vertices vertex_start[g] to vertex_start[g + 1]
    vertex_labels: Ints  # indices into vertex_names
    edge_start: Ints
    edges: Ints  # rows of (vertex, vertex, index into edge_names); each graph counts from 0
    vertex_names: Array
    edge_names: Array

    @staticmethod
    def from_arrays(
        vertex_counts: ArrayLike,
        vertex_labels: ArrayLike,
        edge_counts: ArrayLike,
        edges: ArrayLike,
        vertex_names: Iterable[object],
        edge_names: Iterable[object],
    ) -> GraphBatch:
        """Build a batch from each graph's sizes and all graphs' vertices and edges, end to end.

        An edge that is listed twice, in either direction, is stored once.
        """
        vertex_start, edge_start = _starts(vertex_counts), _starts(edge_counts)
        labels: Ints = np.asarray(vertex_labels, np.int64)
        rows: Ints = np.asarray(edges, np.int64).reshape(-1, 3)
        sizes = len(vertex_start), vertex_start[-1], edge_start[-1]
        if sizes != (len(edge_start), len(labels), len(rows)):
            raise ValueError("the counts do not add up to the vertices and edges given")
        labels, vertex_texts = _sorted_names(labels, [label_text(name) for name in vertex_names])
        edge_labels, edge_texts = _sorted_names(rows[:, 2], [label_text(n) for n in edge_names])
        edge_start, rows = _simple_edges(vertex_start, edge_start, rows[:, :2], edge_labels)
        return GraphBatch(vertex_start, labels, edge_start, rows, vertex_texts, edge_texts)

    @staticmethod
    def from_networkx(
        graphs: Iterable[nx.Graph], vertex_label: str | None = "label", edge_label: str = "label"
    ) -> GraphBatch:
        """Read labels from the named attributes. `vertex_label=None` leaves vertices unlabelled."""
        builder = GraphBuilder()
        for position, graph in enumerate(graphs):
            if not hasattr(graph, "edges"):
                raise TypeError(f"expected networkx graphs, but got {type(graph).__name__}")
            for vertex, attributes in graph.nodes(data=True):
                if vertex_label and attributes and vertex_label not in attributes:
                    raise MalformedGraph(
                        position,
                        f"vertex {vertex!r} has {list(attributes)} but no {vertex_label!r}; name "
                        "the attribute with GraphBatch.from_networkx(graphs, vertex_label=...)",
                    )
                builder.add_vertex(vertex, attributes.get(vertex_label, ""))
            for one, other, label in graph.edges(data=edge_label, default=""):
                builder.add_edge(one, other, label)
            builder.end_graph()
        return builder.batch()

    @staticmethod
    def concatenate(batches: Sequence[GraphBatch]) -> GraphBatch:
        vertex_offsets = _starts([len(batch.vertex_names) for batch in batches])
        edge_offsets = _starts([len(batch.edge_names) for batch in batches])
        return GraphBatch.from_arrays(
            np.concatenate([np.diff(batch.vertex_start) for batch in batches]),
            np.concatenate([b.vertex_labels + vertex_offsets[i] for i, b in enumerate(batches)]),
            np.concatenate([np.diff(batch.edge_start) for batch in batches]),
            np.concatenate(
                [b.edges + np.array([0, 0, edge_offsets[i]]) for i, b in enumerate(batches)]
            ),
            np.concatenate([batch.vertex_names for batch in batches]),
            np.concatenate([batch.edge_names for batch in batches]),
        )

    def to_networkx(self) -> list[nx.Graph]:
        """Graphs whose vertices count from 0, with a `label` on each vertex and edge."""
        return list(self)

    def __len__(self) -> int:
        return len(self.vertex_start) - 1

    def __iter__(self) -> Iterator[nx.Graph]:
        return (self[position] for position in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self)} graphs, {len(self.vertex_labels)} vertices, {len(self.edges)} edges>"

    @overload
    def __getitem__(self, key: int) -> nx.Graph: ...
    @overload
    def __getitem__(self, key: slice | Array | list[int]) -> GraphBatch: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, int | np.integer):
            position = range(len(self))[key]
            vertices = self.vertex_labels[slice(*self.vertex_start[position : position + 2])]
            edges = self.edges[slice(*self.edge_start[position : position + 2])].tolist()
            named_edges = [(one, other, self.edge_names[label]) for one, other, label in edges]
            return labelled_graph(self.vertex_names[vertices], named_edges)
        vertex_start, vertex_rows = _ranges(self.vertex_start, key)
        edge_start, edge_rows = _ranges(self.edge_start, key)
        labels, vertex_names = _sorted_names(self.vertex_labels[vertex_rows], self.vertex_names)
        edges = np.take(self.edges, edge_rows, axis=0)
        edges[:, 2], edge_names = _sorted_names(edges[:, 2], self.edge_names)
        return GraphBatch(vertex_start, labels, edge_start, edges, vertex_names, edge_names)


class GraphBuilder:
    """Collects graphs one vertex and edge at a time. Vertices may have any hashable names."""

    def __init__(self) -> None:
        self._vertex_counts: list[int] = []
        self._edge_ends = [0]
        self._labels: list[int] = []
        self._edges: list[int] = []
        self._vertex_codes: dict[object, int] = {}
        self._edge_codes: dict[object, int] = {}
        self.vertices: dict[object, int] = {}  # of the graph being built

    def __len__(self) -> int:
        return len(self._vertex_counts)

    def add_vertex(self, name: object, label: object) -> None:
        if name in self.vertices:
            raise MalformedGraph(len(self), f"vertex {name} is declared twice")
        self.vertices[name] = len(self.vertices)
        self._labels.append(self._vertex_codes.setdefault(label, len(self._vertex_codes)))

    def add_edge(self, one: object, other: object, label: object) -> None:
        code = self._edge_codes.setdefault(label, len(self._edge_codes))
        try:
            self._edges += (self.vertices[one], self.vertices[other], code)
        except KeyError as unknown:
            problem = f"an edge names vertex {unknown.args[0]}, which is not declared"
            raise MalformedGraph(len(self), problem) from None

    def end_graph(self) -> None:
        self._vertex_counts.append(len(self.vertices))
        self._edge_ends.append(len(self._edges) // 3)
        self.vertices = {}

    def batch(self) -> GraphBatch:
        return GraphBatch.from_arrays(
            self._vertex_counts,
            self._labels,
            np.diff(self._edge_ends),
            self._edges,
            self._vertex_codes,
            self._edge_codes,
        )


def holds_graphs(X: Any) -> bool:
    return isinstance(X, GraphBatch) or (
        isinstance(X, list | tuple) and any(hasattr(x, "edges") for x in X[:1])
    )


def as_batch(graphs: GraphBatch | Iterable[nx.Graph]) -> GraphBatch:
    return graphs if isinstance(graphs, GraphBatch) else GraphBatch.from_networkx(graphs)


def labelled_graph(labels: Iterable[str], edges: Iterable[tuple[int, int, str]]) -> nx.Graph:
    import networkx as nx  # slow to import, and sweeps never need it

    graph = nx.Graph()
    graph.add_nodes_from((vertex, {"label": label}) for vertex, label in enumerate(labels))
    graph.add_edges_from((one, other, {"label": label}) for one, other, label in edges)
    return graph


def label_text(label: object) -> str:
    """Labels are compared as text, so that 6, 6.0 and the "6" read from a file all agree."""
    if type(label) is not str and isinstance(label, Real) and float(label).is_integer():
        return str(int(float(label))) if isinstance(label, float | np.floating) else str(label)
    return str(label)


def _starts(counts: ArrayLike) -> Ints:
    sizes = np.asarray(counts, np.int64)
    if (sizes < 0).any():
        raise ValueError("a count is negative")
    return np.concatenate([[0], np.cumsum(sizes)])


def _ranges(start: Ints, key: Any) -> tuple[Ints, Ints]:
    """The new starts, and the old rows, of the ranges that `key` picks."""
    first = start[:-1][key]
    counts = start[1:][key] - first
    new_start = _starts(counts)
    return new_start, np.repeat(first - new_start[:-1], counts) + np.arange(new_start[-1])


def _sorted_names(codes: Ints, names: Array | list[str]) -> tuple[Ints, Array]:
    """Keep only the names in use, sorted, so that equal graphs give equal arrays."""
    if len(codes) and not 0 <= codes.min() <= codes.max() < len(names):
        raise ValueError("a label has no name")
    used = np.flatnonzero(np.bincount(codes))
    texts = np.asarray(names, object)[used].tolist()
    place = {text: code for code, text in enumerate(sorted(set(texts)))}
    new_code = np.zeros(len(names), np.int32)
    new_code[used] = [place[text] for text in texts]
    return new_code[codes], np.array(list(place), object)


def _simple_edges(
    vertex_start: Ints, edge_start: Ints, ends: Ints, labels: Ints
) -> tuple[Ints, Ints]:
    """Check the edges, sort them and merge repeats."""
    sizes = np.diff(vertex_start)
    graph = np.repeat(np.arange(len(sizes)), np.diff(edge_start))
    low, high = np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1])
    if (outside := (low < 0) | (high >= sizes[graph])).any():
        raise MalformedGraph(int(graph[outside.argmax()]), "an edge names a vertex that it lacks")
    pair = (vertex_start[graph] + low) << 32 | high
    _, first, group = np.unique(pair, return_index=True, return_inverse=True)
    if (clash := labels != labels[first][group]).any():
        problem = "two edges with different labels join the same vertices"
        raise MalformedGraph(int(graph[clash.argmax()]), problem)
    edges = np.column_stack([low[first], high[first], labels[first]]).astype(np.int32)
    return _starts(np.bincount(graph[first], minlength=len(sizes))), edges
