"""Parses files into a spool: picks the label out of each block's fields and stores the rest."""

from pathlib import Path

import pyarrow as pa

from skewstream.errors import InputError
from skewstream.streams.files import File
from skewstream.streams.formats.records import Block, ReadOptions, column_named, required_column
from skewstream.streams.formats.registry import read_blocks
from skewstream.streams.spool import SpoolWriter

MAX_CLASSES = 1000


def parse_into(folder: Path, files: list[File], options: ReadOptions, source: Path) -> None:
    spool, notes = SpoolWriter(folder), list[str]()
    label: str | None = None
    for block in read_blocks(files, options):
        notes += block.notes
        if not block.graphs:
            continue
        if not spool.length:
            label = _label_column(block, options, source)
        name = label and column_named(label, block.fields.column_names)
        blank = pa.chunked_array([pa.nulls(len(block.graphs), pa.string())])
        spool.add_labels(block.fields[name] if name else blank)
        spool.add_graphs(block.graphs)
        if len(spool.vocabularies["labels"]) > MAX_CLASSES:
            raise InputError(
                f"{source}: column {label} has over {MAX_CLASSES:,} different values, so it cannot "
                "be the class; name the right column with stream.label"
            )
    if not spool.length:
        raise InputError(f"{source} holds no examples")
    spool.finish(kind="graphs", label=label, notes=notes)


def _label_column(block: Block, options: ReadOptions, source: Path) -> str | None:
    """The named field, or else the last one that is not a name for each graph."""
    names = block.fields.column_names
    if options.label is not None:
        return required_column("stream.label", options.label, names, source)
    for name in reversed(names):
        values = block.fields[name]
        if name.lower() not in ("id", "name") and len(values.unique()) < max(len(values), 10):
            return str(name)
    return None
