"""The TU collection's layout: a folder of parallel files, NAME_A.txt and its companions."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from skewlearn.arrays import Ints
from skewlearn.graphs.batch import GraphBatch, MalformedGraph
from skewstream.errors import InputError, some
from skewstream.streams.files import File, open_text
from skewstream.streams.formats.records import Block, text_fields

PART = re.compile(r"_(a|graph_indicator|(?:graph|node|edge)_labels)\.txt(\.\w+)?$", re.IGNORECASE)


def tu_parts(files: list[File]) -> dict[str, File]:
    """The files by role, or nothing if they are not a TU data set."""
    parts = [(found[1].lower(), file) for file in files if (found := PART.search(file.name))]
    indicators = [file for role, file in parts if role == "graph_indicator"]
    if len(indicators) > 1:
        raise InputError(f"found several TU data sets; name one folder: {some(indicators)}")
    return dict(parts) if indicators else {}


def read_tu(parts: dict[str, File]) -> Iterator[Block]:
    indicator = parts["graph_indicator"]
    if "a" not in parts:
        raise InputError(f"the edge list, NAME_A.txt, is missing beside {indicator}")
    graph_of, ends = _numbers(indicator, 1)[:, 0] - 1, _numbers(parts["a"], 2) - 1
    steps = np.diff(graph_of, prepend=0)
    _require(indicator, (steps >= 0) & (graph_of < len(graph_of)), "graphs must count up from 1")
    _require(parts["a"], ((ends >= 0) & (ends < len(graph_of))).all(axis=1), "no such vertex")
    edge_graph = graph_of[ends[:, 0]]
    _require(parts["a"], edge_graph == graph_of[ends[:, 1]], "the edge joins two graphs")

    sizes = np.bincount(graph_of)
    vertex_labels, vertex_names = _labels(parts.get("node_labels"), len(graph_of), "vertices")
    edge_labels, edge_names = _labels(parts.get("edge_labels"), len(ends), "edges")
    classes, class_names = _labels(parts.get("graph_labels"), len(sizes), "graphs")
    edges = np.column_stack([ends - (np.cumsum(sizes) - sizes)[edge_graph, None], edge_labels])
    try:
        graphs = GraphBatch.from_arrays(
            sizes,
            vertex_labels,
            np.bincount(edge_graph, minlength=len(sizes)),
            edges[np.argsort(edge_graph, kind="stable")],
            vertex_names,
            edge_names,
        )
    except MalformedGraph as fault:
        raise InputError(f"{parts['a']}, graph {fault.position + 1}: {fault.problem}") from None
    ids: list[str | None] = [str(number + 1) for number in range(len(sizes))]
    yield Block(text_fields(id=ids, label=[class_names[code] for code in classes]), graphs)


def _numbers(file: File, width: int) -> Ints:
    with open_text(file) as text:
        try:
            numbers = pd.read_csv(text, header=None, dtype=np.int64).to_numpy()
            if numbers.shape[1] == width:
                return np.asarray(numbers)
        except pd.errors.EmptyDataError:
            return np.empty((0, width), np.int64)
        except (ValueError, OverflowError):
            pass
    form = re.compile(r"\s*(" + r"\s*,\s*".join([r"[-+]?\d{1,18}"] * width) + r")?\s*")
    with open_text(file) as text:
        number, line = next(
            ((n, line) for n, line in enumerate(text, 1) if not form.fullmatch(line)), (1, "")
        )
    expected = "one whole number" if width == 1 else "two whole numbers and a comma"
    raise InputError(f"{file}, line {number}: expected {expected}, but found {line.strip()[:60]!r}")


def _labels(file: File | None, count: int, things: str) -> tuple[Ints, list[str]]:
    if file is None:
        return np.zeros(count, np.int64), [""]
    with open_text(file) as text:
        codes, names = pd.factorize(np.array(text.read().replace(", ", ",").split(), object))
    if len(codes) != count:
        raise InputError(f"{file} has {len(codes):,} labels for {count:,} {things}")
    return codes, names.tolist()


def _require(file: File, holds: Any, problem: str) -> None:
    if not holds.all():
        raise InputError(f"{file}, line {holds.argmin() + 1}: {problem}")
