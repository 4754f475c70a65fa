"""The rows of a delimited text file, parsed in blocks by Arrow."""

from collections.abc import Collection, Iterator
from functools import reduce
from typing import NoReturn

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from skewstream.errors import InputError
from skewstream.streams.files import File, open_bytes
from skewstream.streams.formats.layout import MISSING, NUMBER, Layout

BLOCK_BYTES = 1 << 20
BLOCK_BYTES_PER_COLUMN = 1 << 14  # each block costs a little for each column


def block_bytes(columns: int) -> int:
    return min(max(BLOCK_BYTES, BLOCK_BYTES_PER_COLUMN * columns), 16 * BLOCK_BYTES)


def read_rows(
    file: File, layout: Layout, numeric: Collection[str] = (), decimal_mark: str = "."
) -> Iterator[pa.Table]:
    """Blocks with floats in the `numeric` columns and text in the others, without empty rows."""
    types = {name: pa.float64() if name in numeric else pa.string() for name in layout.names}
    reading = csv.ReadOptions(
        column_names=layout.names,
        skip_rows=layout.skipped_lines,
        block_size=block_bytes(len(types)),
        use_threads=False,
    )
    parsing = csv.ParseOptions(
        delimiter=layout.separator,
        quote_char=layout.quote,
        newlines_in_values=True,
        invalid_row_handler=lambda row: (
            "error" if row.text.strip(f" \t{layout.separator}") else "skip"
        ),
    )
    missing = [form for cell in MISSING for form in (cell, f" {cell}", f"{cell} ", f" {cell} ")]
    converting = csv.ConvertOptions(
        column_types=types, null_values=missing, decimal_point=decimal_mark
    )
    if not layout.sample and not any(layout.rows(file)):
        return
    with open_bytes(file) as raw:
        try:
            for batch in csv.open_csv(raw, reading, parsing, converting):
                yield _without_empty_rows(pa.Table.from_batches([batch]))
        except pa.ArrowInvalid as fault:
            _locate_fault(file, layout, numeric, decimal_mark, fault)


def _without_empty_rows(table: pa.Table) -> pa.Table:
    if not pc.any(_is_blank(table.column(table.num_columns - 1))).as_py():
        return table
    return table.filter(pc.invert(reduce(pc.and_, map(_is_blank, table.columns))))


def _is_blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.string():
        return pc.equal(pc.utf8_trim_whitespace(column), "")
    return column.is_null()


def _locate_fault(
    file: File, layout: Layout, numeric: Collection[str], decimal_mark: str, fault: Exception
) -> NoReturn:
    """Arrow does not know the line, so go through the file again."""
    other_mark = ",."[decimal_mark == ","]
    for line, cells in layout.rows(file):
        if len(cells) != len(layout.names):
            problem = f"{len(cells)} cells where {len(layout.names)} were expected"
            raise InputError(f"{file}, line {line}: {problem}")
        for name, cell in zip(layout.names, cells, strict=True):
            is_number = NUMBER.fullmatch(cell) and other_mark not in cell
            if name in numeric and cell not in MISSING and not is_number:
                raise InputError(
                    f"{file}, line {line}, column {name}: {cell!r} is not a number. Mend it, or "
                    f"read the column as categories with stream.nominal=[{name}]."
                )
    raise InputError(f"{file}: {fault}")
