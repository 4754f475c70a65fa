"""Parses files into a spool: sorts each block's fields into label, time and features."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from skewlearn.graphs.batch import GraphBatch
from skewlearn.table import LARGEST_VALUE, MAX_CATEGORIES
from skewstream.errors import InputError
from skewstream.streams.formats.records import (
    MAX_EDGES,
    MAX_VERTICES,
    NO_LABEL,
    Block,
    ReadOptions,
    column_named,
    require_width,
    required_column,
)
from skewstream.streams.screening import doubt_about_label, unfit_column
from skewstream.streams.spool import SpoolWriter
from skewstream.streams.times import parse_times

MAX_CLASSES = 1000


class Roles(NamedTuple):
    label: str | None
    time: str | None
    features: list[str]
    notes: list[str]


def parse_into(folder: Path, blocks: Iterable[Block], options: ReadOptions, source: Path) -> None:
    spool, notes, first = SpoolWriter(folder), list[str](), None
    times: list[pa.Array] = []
    for block in blocks:
        notes += block.notes
        if not block.size:
            continue
        for wanted in options.nominal:
            block = _with_text(
                block, required_column("stream.nominal", wanted, block.fields.column_names, source)
            )
        if first is None:
            first, roles = block, _roles(block, options, source)
        if (block.graphs is None) != (first.graphs is None):
            raise InputError(f"{source} holds both graphs and table rows")
        if block.graphs is None:
            _add_rows(spool, block.fields, first.fields.schema, roles.features, source)
        else:
            _require_small_graphs(block.graphs, spool.length, source)
            spool.add_graphs(block.graphs)
        spool.add_labels(_field(block, roles.label))
        times += _field(block, roles.time).chunks if roles.time else []
        if len(spool.vocabularies["labels"]) > MAX_CLASSES:
            raise InputError(
                f"{source}: column {roles.label} has over {MAX_CLASSES:,} different values, so it "
                "cannot be the class; name the right column with stream.label"
            )
    if first is None:
        raise InputError(f"{source} holds no examples")
    if times:
        subject = f"{source}, column {roles.time}"
        spool.add_times(parse_times(pa.chunked_array(times), options.time_format, subject))
    notes += [
        f"{source.name}, {key}: case is ignored, so {text}" for key, text in spool.respelled.items()
    ]
    kind = "table" if first.graphs is None else "graphs"
    spool.finish(kind=kind, label=roles.label, features=roles.features, notes=notes + roles.notes)


def _with_text(block: Block, name: str) -> Block:
    place, texts = block.fields.column_names.index(name), block.fields[name].cast(pa.string())
    return block._replace(fields=block.fields.set_column(place, name, texts))


def _roles(block: Block, options: ReadOptions, source: Path) -> Roles:
    names = block.fields.column_names
    dropped = [required_column("stream.drop", name, names, source) for name in options.drop]
    kept = [required_column("stream.keep", name, names, source) for name in options.keep]
    time = options.time and required_column("stream.time", options.time, names, source)
    names = [name for name in names if name not in (*dropped, time, block.graph_field)]
    if options.label == NO_LABEL:
        label = None
    elif options.label is not None:
        label = required_column("stream.label", options.label, names, source)
    else:
        label = (
            names[-1] if names and block.graphs is None else _last_repeating(block.fields, names)
        )
        if label and (doubt := doubt_about_label(label, block.fields)):
            raise InputError(f"{source}: {doubt}; name the label's column with stream.label")
    if block.graphs is not None:
        return Roles(label, time, [], [])
    faults = {
        name: name not in kept and unfit_column(name, block.fields[name])
        for name in names
        if name != label
    }
    notes = [
        f"{source.name}: column {name} {fault}, so it is left out; stream.keep=[{name}] keeps it"
        for name, fault in faults.items()
        if fault
    ]
    features = [name for name, fault in faults.items() if not fault]
    if not features:
        raise InputError("; ".join([f"{source} has no column that can be a feature", *notes]))
    return Roles(label, time, features, notes)


def _require_small_graphs(graphs: GraphBatch, before: int, source: Path) -> None:
    limits = (
        ("vertices", graphs.vertex_start, MAX_VERTICES),
        ("edges", graphs.edge_start, MAX_EDGES),
    )
    for parts, starts, limit in limits:
        if (sizes := np.diff(starts)).max() > limit:
            raise InputError(
                f"{source}, graph {before + sizes.argmax() + 1}: it has {sizes.max():,} {parts}, "
                f"and the limit is {limit:,}"
            )


def _last_repeating(fields: pa.Table, names: list[str]) -> str | None:
    """The last field of a graph that is not a name for it."""
    for name in reversed(names):
        values = set(fields[name].to_pylist()) - {"", None}
        if name.lower() not in ("id", "name") and 0 < len(values) < max(len(fields), 10):
            return name
    return None


def _field(block: Block, wanted: str | None) -> pa.ChunkedArray:
    name = wanted and column_named(wanted, block.fields.column_names)
    blank = pa.nulls(block.size, pa.string())
    return block.fields[name] if name else pa.chunked_array([blank])


def _add_rows(
    spool: SpoolWriter, fields: pa.Table, schema: pa.Schema, features: list[str], source: Path
) -> None:
    if fields.schema != schema and (differing := set(fields.schema) ^ set(schema)):
        raise InputError(f"the files of {source} differ in column {next(iter(differing)).name}")
    require_width(source, len(features), spool.length + len(fields))
    values = spool.encode_rows(fields.select(features))
    if (beyond := np.abs(values) > LARGEST_VALUE).any():
        row, column = np.argwhere(beyond)[0]
        problem = f"{values[row, column]} is too large; leave the cell empty if it is missing"
        raise InputError(
            f"{source}, row {spool.length + row + 1}, column {features[column]}: {problem}"
        )
    sizes = {name: len(spool.vocabularies.get(f"column {name}", ())) for name in features}
    if sum(sizes.values()) > MAX_CATEGORIES:
        widest = max(sizes, key=lambda name: sizes[name])
        raise InputError(
            f"{source} has over {MAX_CATEGORIES:,} categories; try stream.drop=[{widest}]"
        )
    spool.add_rows(values)
