"""Parquet tables."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from skewstream.errors import blaming
from skewstream.streams.files import File, open_bytes
from skewstream.streams.formats.records import Block, ReadOptions, distinct_names, require_width

VALUES_PER_BLOCK = 2**20


def read_parquet(file: File, options: ReadOptions) -> Iterator[Block]:
    with open_bytes(file) as raw, blaming(str(file), pa.ArrowException):
        parquet = pq.ParquetFile(raw, buffer_size=2**16, pre_buffer=False)
        schema = parquet.schema_arrow
        require_width(file, len(schema), parquet.metadata.num_rows)
        pandas = schema.pandas_metadata or {"columns": []}
        # Parquet stores categories that are numbers as plain numbers.
        nominal = {c["field_name"] for c in pandas["columns"] if c["pandas_type"] == "categorical"}
        nominal |= set(filter(options.wants_text, schema.names))
        places = [i for i, name in enumerate(schema.names) if not name.startswith("__index_level_")]
        names = distinct_names(schema.names[place] for place in places)
        for batch in parquet.iter_batches(
            max(VALUES_PER_BLOCK // len(schema), 4000), use_threads=False
        ):
            columns = [
                plain_column(batch[place], schema.names[place] in nominal) for place in places
            ]
            yield Block(pa.table(columns, names))


def plain_column(column: pa.Array, is_nominal: bool) -> pa.Array:
    """As floats, or else as text."""
    kind = column.type
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if is_number and not is_nominal:
        return column.cast(pa.float64(), safe=False)
    return column if pa.types.is_nested(kind) else column.cast(pa.string())
