"""Which reader a file gets: by its ending where that settles it, and otherwise by its content."""

import re
from collections.abc import Callable, Iterator

import pyarrow as pa

from skewstream.streams.files import File, ending, open_bytes, require_modest_unpacking
from skewstream.streams.formats.arff import read_arff
from skewstream.streams.formats.csv_tables import read_table
from skewstream.streams.formats.delimited import read_rows
from skewstream.streams.formats.graph_text import read_gspan, read_nel
from skewstream.streams.formats.graphml import read_graphml
from skewstream.streams.formats.layout import Layout, detect_layout
from skewstream.streams.formats.libsvm import read_libsvm
from skewstream.streams.formats.molecules import read_sdf, read_smiles, smiles_column
from skewstream.streams.formats.parquet import read_parquet
from skewstream.streams.formats.records import (
    GRAPHS_PER_BLOCK,
    Block,
    ReadOptions,
    column_named,
    required_column,
)
from skewstream.streams.formats.tu import read_tu, tu_parts
from skewstream.streams.formats.word_graphs import word_graphs

Reader = Callable[[File, ReadOptions], Iterator[Block]]


def read_delimited(file: File, options: ReadOptions) -> Iterator[Block]:
    expected = ["smiles", options.label, options.text, options.time, *options.keep[:20]]
    layout = detect_layout(file, filter(None, expected))
    yield Block(pa.table({}), notes=layout.notes)
    if text := _text_column(file, layout, options):
        for table in read_rows(file, layout):
            for start in range(0, len(table), GRAPHS_PER_BLOCK):
                yield from word_graphs(table.slice(start, GRAPHS_PER_BLOCK), text, file)
    elif smiles := smiles_column(layout):
        yield from read_smiles(file, layout, smiles)
    else:
        yield from read_table(file, layout, options)


def _text_column(file: File, layout: Layout, options: ReadOptions) -> str | None:
    """The named column, or one headed `text` whose cells are mostly several words."""
    if options.text is not None:
        return required_column("stream.text", options.text, layout.names, file)
    name = column_named("text", layout.names)
    cells = layout.column(name) if name and not column_named(name, options.text_columns()) else []
    return name if 2 * sum(" " in cell for cell in cells) > len(cells) else None


BY_ENDING: dict[str, Reader] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".smi": read_delimited,
    ".sdf": read_sdf,
    ".sd": read_sdf,
    ".gspan": read_gspan,
    ".nel": read_nel,
    ".graphml": read_graphml,
    ".arff": read_arff,
    ".parquet": read_parquet,
    ".libsvm": read_libsvm,
    ".svm": read_libsvm,
}
BY_CONTENT: dict[bytes, Reader] = {
    rb"^(\xef\xbb\xbf)?\s*t\s+#": read_gspan,
    rb"V[23]000\s*$": read_sdf,
    rb"<graphml": read_graphml,
    rb"\A\s*n\s+1\s": read_nel,
    rb"\APAR1": read_parquet,
    rb"^@attribute\s": read_arff,
    rb"^[-+\d.]+[ \t]+\d+:[-+\d.e]+(\s+\d+:|\s*$)": read_libsvm,
}


def read_blocks(files: list[File], options: ReadOptions) -> Iterator[Block]:
    if parts := tu_parts(files):
        for part in parts.values():
            require_modest_unpacking(part)
        yield from read_tu(parts)
    else:
        for file in files:
            require_modest_unpacking(file)
            yield from _reader(file)(file, options)


def _reader(file: File) -> Reader:
    if ending(file) in BY_ENDING:
        return BY_ENDING[ending(file)]
    with open_bytes(file) as raw:
        head = raw.read(20_000)
    found = (reader for sign, reader in BY_CONTENT.items() if re.search(sign, head, re.I | re.M))
    return next(found, read_delimited)
