"""Python iterables as the source of a spool."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from skewlearn.folders import cache_folder
from skewlearn.graphs.batch import GraphBatch, as_batch, holds_graphs, label_text
from skewstream.disk_cache import cached_folder
from skewstream.errors import InputError, blaming
from skewstream.streams.files import content_digest
from skewstream.streams.formats.parquet import plain_column
from skewstream.streams.formats.records import GRAPHS_PER_BLOCK, Block, ReadOptions
from skewstream.streams.parsing import parse_into
from skewstream.streams.spooled import Source

MAX_EXAMPLES = 10**7  # without `length`, past which a generator is taken to have no end
LABEL = "its second value"


def python_source(
    make: Callable[[], Iterable[Any]], name: str, length: int | None = None, content: str = ""
) -> Source:
    """A generator may give something else each time, so its spool is named by its content.

    If that `content` is known and in the cache, the generator is not run.
    """

    def parse(folder: Path) -> str:
        parse_into(folder, _blocks(make(), name, length), ReadOptions(LABEL), Path(name))
        parts = "".join(content_digest(file) for file in sorted(folder.iterdir()))
        return hashlib.sha256(parts.encode()).hexdigest()[:16]

    def parse_again(folder: Path) -> None:
        if parse(folder) != content:
            raise InputError(
                f"{name} gives other examples each time; seed it from a `seed` argument"
            )

    if not content:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            content, files = parse(Path(scratch)), list(Path(scratch).iterdir())
            cached_folder("streams", content, lambda to: [f.rename(to / f.name) for f in files])
    return Source(Path(name), content, (), partial(cached_folder, "streams", content, parse_again))


def _blocks(pairs: Iterable[Any], name: str, length: int | None) -> Iterator[Block]:
    count, schema = 0, None
    for X, y in _batches(pairs, name, length):
        kept = slice(None if length is None else length - count)
        with blaming(f"{name}, from example {count + 1}", TypeError, pa.ArrowException):
            block = _block(X[kept], list(y)[kept], schema)
        count, schema = count + block.size, block.fields.schema
        yield block
        if count == length:
            return
        if length is None and count > MAX_EXAMPLES:
            raise InputError(f"{name} gives over {MAX_EXAMPLES:,} examples; set stream.length")


def _batches(pairs: Iterable[Any], name: str, length: int | None) -> Iterator[tuple[Any, Any]]:
    """Single examples are gathered, and blocks pass as they are."""
    examples, labels = [], []
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(
                f"{name} must give pairs of an example and its label, not {pair!r:.60}"
            )
        X, y = pair
        is_block = np.ndim(y) > 0 or isinstance(X, pd.DataFrame | GraphBatch)
        if not is_block:
            examples.append(X.copy() if hasattr(X, "copy") else X)  # a generator may reuse it
            labels.append(y)
        if examples and (is_block or len(examples) in (GRAPHS_PER_BLOCK, length)):
            yield examples, labels
            examples, labels = [], []
        if is_block and len(X):
            yield X, [None] * len(X) if y is None else y
    if examples:
        yield examples, labels


def _block(X: Any, y: list[Any], earlier: pa.Schema | None) -> Block:
    if len(X) != len(y):
        raise ValueError(f"{len(X)} examples come with {len(y)} labels")
    labels = pa.array([None if label is None else label_text(label) for label in y], pa.string())
    if holds_graphs(X):
        return Block(pa.table({LABEL: labels}), as_batch(X))
    frame = pd.DataFrame(X)
    if not isinstance(X, pd.DataFrame) and not isinstance(X[0], Mapping | pd.Series):
        frame.columns = [f"x{place + 1}" for place in range(frame.shape[1])]
    columns = {
        str(name): plain_column(pa.array(values, from_pandas=True), values.dtype == "category")
        for name, values in frame.items()
        if earlier is None or values.notna().any()
    }
    if earlier and (new := columns.keys() - set(earlier.names)):
        raise ValueError(f"the feature {new.pop()} is new; give it in the first example, as None")
    for field in earlier or ():  # a feature that a whole block lacks is missing there
        columns.setdefault(field.name, pa.nulls(len(y), field.type))
    return Block(pa.table(columns | {LABEL: labels}))
