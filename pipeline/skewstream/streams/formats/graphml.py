"""GraphML, through networkx. A file may hold many graphs; their attributes are the fields."""

import warnings
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

from skewlearn.graphs.batch import GraphBatch, label_text
from skewstream.errors import InputError, blaming, some
from skewstream.streams.files import File, open_bytes
from skewstream.streams.formats.records import Block, ReadOptions, record_fields


def read_graphml(file: File, options: ReadOptions) -> Iterator[Block]:
    import networkx as nx  # slow to import, and only this format needs it

    faults = ParseError, nx.NetworkXError, KeyError, TypeError
    with (
        open_bytes(file) as raw,
        blaming(str(file), *faults),
        warnings.catch_warnings(action="ignore"),
    ):
        graphs = list(nx.GraphMLReader()(path=raw))
        vertex_names = {key for g in graphs for _, found in g.nodes(data=True) for key in found}
        edge_names = {key for g in graphs for *_, found in g.edges(data=True) for key in found}
        if len(vertex_names) > 1 and "label" not in vertex_names:
            raise InputError(
                f"{file}: vertices have {some(sorted(vertex_names))}; name one of them label"
            )
        batch = GraphBatch.from_networkx(
            graphs, _label_among(vertex_names), _label_among(edge_names - {"id", "weight"})
        )
    if not graphs:
        raise InputError(f"{file} holds no graph in the GraphML namespace")
    records = [
        {key: label_text(value) for key, value in g.graph.items() if not isinstance(value, dict)}
        for g in graphs
    ]
    yield Block(record_fields([{"id": file.name} | record for record in records]), batch)


def _label_among(attributes: set[str]) -> str:
    return next(iter(attributes)) if len(attributes) == 1 else "label"
