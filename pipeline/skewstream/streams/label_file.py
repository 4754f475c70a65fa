"""Labels that lie in a file of their own."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from skewstream.errors import InputError, some
from skewstream.streams.files import File, locate
from skewstream.streams.formats.records import (
    NO_LABEL,
    Block,
    ReadOptions,
    column_named,
    required_column,
)
from skewstream.streams.formats.registry import read_blocks

UNNAMED = re.compile(r"column\d+")  # in a file with no header


class LabelFile:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path, self._given = path, options
        blocks = read_blocks(locate(path), ReadOptions(options.label, numbers=()))
        tables = [block.fields for block in blocks if block.size]
        if not tables:
            raise InputError(f"{path} holds no labels")
        self._table = pa.concat_tables(tables)
        names = self._table.column_names
        if not options.label and len(names) > 2:
            raise InputError(f"{path} has {some(names)}; name the label's with stream.label")
        plainest = min(reversed(names), key=lambda name: len(self._table[name].unique()))
        self._label = required_column("stream.label", options.label or plainest, names, path)
        self._keys = [name for name in names if name != self._label]
        name = path.name if UNNAMED.fullmatch(self._label) else self._label
        self.options = replace(options, label=name)

    def joined(self, files: list[File], source: Path) -> Iterator[Block]:
        """The data's blocks, with the label in place of the column that they are matched by."""
        if not self._keys:
            yield from self._in_order(self._data(files), source)
        elif first := next((block for block in self._data(files, *self._keys) if block.size), None):
            own, theirs = self._key(first, source)
            yield from self._by_key(self._data(files, theirs), own, theirs, source)

    def _data(self, files: list[File], *as_text: str) -> Iterator[Block]:
        drop = (*self._given.drop, *as_text)
        return read_blocks(files, replace(self._given, label=NO_LABEL, drop=drop))

    def _in_order(self, blocks: Iterator[Block], source: Path) -> Iterator[Block]:
        labels, start = _texts(self._table[self._label]), 0
        for block in blocks:
            start += block.size
            if start <= len(labels):
                yield self._labelled(block, labels[start - block.size : start])
        if start != len(labels):
            raise InputError(
                f"{self._path} has {len(labels):,} labels for the {start:,} readable examples of "
                f"{source}; give both files an id column to match them by"
            )

    def _by_key(
        self, blocks: Iterator[Block], own: str, theirs: str, source: Path
    ) -> Iterator[Block]:
        label_of: dict[str, str] = {}
        for key, label in zip(
            _texts(self._table[own]), _texts(self._table[self._label]), strict=True
        ):
            if key and label_of.setdefault(key, label) != label:
                raise InputError(f"{self._path}: {own} {key!r} has two different labels")
        matched = False
        for block in blocks:
            if not block.size:
                yield block
                continue
            name = required_column("stream.labels", theirs, block.fields.column_names, source)
            labels = [label_of.get(key, "") for key in _texts(block.fields[name])]
            matched = matched or any(labels)
            if not column_named(name, [*self._given.text_columns(), *self._given.keep]):
                block = block._replace(fields=block.fields.drop_columns(name))
            yield self._labelled(block, labels)
        if not matched:
            raise InputError(f"no {own} in {self._path} is among those of {source}")

    def _key(self, block: Block, source: Path) -> tuple[str, str]:
        """The column to match by, as each file names it."""
        names = block.fields.column_names
        shared = [key for key in self._keys if column_named(key, names)]
        if len(self._keys) == 1 and not shared and block.graphs is not None and "id" in names:
            return self._keys[0], "id"
        for key in shared:
            values = self._table[key]
            if len(shared) == 1 or len(values.unique()) == len(values):
                return key, key
        raise InputError(
            f"{self._path} has no column of ids that {source} has too: it has {some(self._keys)}, "
            f"and the data has {some(names)}"
        )

    def _labelled(self, block: Block, labels: list[str]) -> Block:
        if not block.size:
            return block
        name, fields = str(self.options.label), block.fields
        others = [own for own in fields.column_names if not column_named(own, [name])]
        columns = [*fields.select(others).columns, pa.array(labels, pa.string())]
        return block._replace(fields=pa.table(columns, [*others, name]))


def _texts(column: pa.ChunkedArray) -> list[str]:
    return [(text or "").strip() for text in column.cast(pa.string()).to_pylist()]
