"""Writes a stream in the formats that other tools read."""

import re
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import csv

from skewlearn.arrays import Array
from skewstream.streams.formats.records import distinct_names
from skewstream.streams.stream import StreamInfo

Blocks = Iterator[tuple[Any, Array | None]]
Writer = Callable[[BinaryIO, StreamInfo, Blocks], None]


def write_parquet(file: BinaryIO, info: StreamInfo, blocks: Blocks) -> None:
    _write_tables(pq.ParquetWriter, file, blocks)


def write_csv(file: BinaryIO, info: StreamInfo, blocks: Blocks) -> None:
    _write_tables(csv.CSVWriter, file, blocks)


def write_arff(file: BinaryIO, info: StreamInfo, blocks: Blocks) -> None:
    kinds = [feature.categories for feature in info.features] + [info.classes] * bool(info.classes)
    names = distinct_names([*(feature.name for feature in info.features), "class"])
    file.write(b"@relation stream\n\n")
    for name, values in zip(names, kinds, strict=False):
        kind = "numeric" if values is None else "{" + ",".join(map(_quoted, values)) + "}"
        file.write(f"@attribute {_quoted(name)} {kind}\n".encode())
    file.write(b"\n@data\n")
    for X, y in blocks:
        cells = [_arff_cells(column) for column in _table(X, y).columns]
        lines = pc.binary_join_element_wise(
            *cells, ",", null_handling="replace", null_replacement="?"
        )
        file.write("\n".join([*lines.to_pylist(), ""]).encode())


def write_gspan(file: BinaryIO, info: StreamInfo, blocks: Blocks) -> None:
    number = 0
    for graphs, y in blocks:
        vertex_names, edge_names = (
            [" ".join(name.split()) or "0" for name in names]
            for names in (graphs.vertex_names, graphs.edge_names)
        )
        vertices = np.split(graphs.vertex_labels, graphs.vertex_start[1:-1])
        for place, edges in enumerate(np.split(graphs.edges, graphs.edge_start[1:-1])):
            lines = [f"t # {number}" + ("" if y is None else f" {'_'.join(str(y[place]).split())}")]
            lines += [
                f"v {v} {vertex_names[label]}" for v, label in enumerate(vertices[place].tolist())
            ]
            lines += [
                f"e {one} {other} {edge_names[label]}" for one, other, label in edges.tolist()
            ]
            file.write("\n".join([*lines, ""]).encode())
            number += 1
    file.write(b"t # -1\n")


WRITERS: dict[str, dict[str, Writer]] = {
    "table": {".parquet": write_parquet, ".csv": write_csv, ".arff": write_arff},
    "graphs": {".gspan": write_gspan, ".txt": write_gspan, ".data": write_gspan},
}


def _write_tables(open_writer: Any, file: BinaryIO, blocks: Blocks) -> None:
    first = _table(*next(blocks))
    with open_writer(file, first.schema) as writer:
        writer.write_table(first)
        for X, y in blocks:
            writer.write_table(_table(X, y))


def _table(X: pd.DataFrame, y: Array | None) -> pa.Table:
    table = pa.Table.from_pandas(X, preserve_index=False)
    return table if y is None else table.append_column(distinct_names([*X, "class"])[-1], [y])


def _arff_cells(column: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = column.cast(pa.string())
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return texts
    distinct = pc.unique(texts).drop_null()
    quoted = pa.array(map(_quoted, distinct.to_pylist()), pa.string())
    return quoted.take(pc.index_in(texts, distinct))


def _quoted(value: object) -> str:
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text).replace("\n", "\\n").replace("\r", "\\r") + "'"
