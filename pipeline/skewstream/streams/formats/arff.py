"""Weka's ARFF, dense or sparse. Plain blocks go to Arrow, and the rest are parsed here."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from skewstream.errors import InputError
from skewstream.streams.files import File, open_text
from skewstream.streams.formats.delimited import block_bytes
from skewstream.streams.formats.records import Block, ReadOptions, distinct_names, require_width

TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[{}'"]|[^\s,{}%'"][^\s,{}%]*""")
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
NUMERIC_TYPES = ("numeric", "real", "integer")


class Attribute(NamedTuple):
    name: str
    is_numeric: bool
    values: list[str] | None  # of a nominal attribute

    @property
    def type(self) -> pa.DataType:
        return pa.float64() if self.is_numeric else pa.string()


def read_arff(file: File, options: ReadOptions) -> Iterator[Block]:
    with open_text(file) as text:
        attributes, line = _read_header(file, text)
        require_width(file, len(attributes))
        names = distinct_names(attribute.name for attribute in attributes)
        schema = pa.schema(zip(names, (attribute.type for attribute in attributes), strict=True))
        while lines := text.read(block_bytes(len(names))) + text.readline():
            table = _parse_plain(lines, attributes, schema)
            if table is None:
                yield from map(Block, _parse_any(file, lines, line, attributes, schema))
            else:
                yield Block(table)
            line += lines.count("\n")


def _read_header(file: File, lines: Iterator[str]) -> tuple[list[Attribute], int]:
    attributes = []
    for number, line in enumerate(lines, 1):
        tokens = _tokens(line)
        match [token.lower() for token in tokens[:1]] + tokens[1:]:
            case ["@attribute", name, "{", *values, "}"]:
                attributes.append(Attribute(_unquoted(name), False, list(map(_unquoted, values))))
            case ["@attribute", name, kind, *_] if kind.lower() in (
                *NUMERIC_TYPES,
                "string",
                "date",
            ):
                attributes.append(Attribute(_unquoted(name), kind.lower() in NUMERIC_TYPES, None))
            case ["@data"] if attributes:
                return attributes, number
            case [] | ["@relation", *_]:
                continue
            case _:
                expected = "@attribute NAME numeric, string, date or {VALUES}, and then @data"
                raise InputError(
                    f"{file}, line {number}: expected {expected}; found {line.strip()[:60]!r}"
                )
    raise InputError(f"{file} has no @data line")


def _parse_plain(lines: str, attributes: list[Attribute], schema: pa.Schema) -> pa.Table | None:
    """None if the lines hold anything but well-formed dense rows."""
    if any(mark in lines for mark in '{%"\\'):
        return None
    if lines.rstrip().endswith(","):  # as MOA writes it
        lines = lines.replace(",\n", "\n")
    try:
        table = csv.read_csv(
            io.BytesIO(lines.encode()),
            csv.ReadOptions(
                column_names=schema.names, use_threads=False, block_size=4 * len(lines) + 1
            ),
            csv.ParseOptions(quote_char="'"),
            csv.ConvertOptions(
                column_types=schema,
                null_values=["?"],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    for attribute, column in zip(attributes, table.columns, strict=True):
        if attribute.values is not None and not {*pc.unique(column).to_pylist()} <= {
            *attribute.values,
            None,
        }:
            return None
    return table


def _parse_any(
    file: File, lines: str, lines_before: int, attributes: list[Attribute], schema: pa.Schema
) -> Iterator[pa.Table]:
    # In a sparse row, an absent value is 0 or the first nominal value.
    absent = [0.0 if a.is_numeric else (a.values or [""])[0] for a in attributes]
    numbered = list(enumerate(lines.split("\n"), lines_before + 1))
    at_once = block_bytes(len(attributes)) // len(attributes) // 8 + 1
    for first in range(0, len(numbered), at_once):
        rows = []
        for number, line in numbered[first : first + at_once]:
            try:
                rows += [_row(tokens, attributes, absent)] if (tokens := _tokens(line)) else []
            except ValueError as fault:
                raise InputError(f"{file}, line {number}{fault}") from None
        if rows:
            yield pa.table(list(zip(*rows, strict=True)), schema=schema)


def _row(
    tokens: list[str], attributes: list[Attribute], absent: list[float | str]
) -> list[float | str | None]:
    if len(tokens) > 3 and tokens[-3] == "{":
        raise ValueError(": rows with weights are not supported")
    if tokens[0] != "{":
        if len(tokens) != len(attributes):
            raise ValueError(f": {len(tokens)} values where {len(attributes)} were expected")
        return list(map(_value, tokens, attributes))
    places, row = tokens[1:-1:2], list[float | str | None](absent)
    if (
        tokens[-1] != "}"
        or len(tokens) % 2
        or not all(p.isdecimal() and int(p) < len(row) for p in places)
    ):
        raise ValueError(f": a sparse row is {{INDEX VALUE, ...}}, with indices below {len(row)}")
    for place, token in zip(map(int, places), tokens[2::2], strict=True):
        row[place] = _value(token, attributes[place])
    return row


def _value(token: str, attribute: Attribute) -> float | str | None:
    text = _unquoted(token)
    try:
        if token == "?" or attribute.is_numeric:
            return None if token == "?" else float(text)
    except ValueError:
        raise ValueError(f", column {attribute.name}: {text!r} is not a number") from None
    if attribute.values is not None and text not in attribute.values:
        raise ValueError(f", column {attribute.name}: {text!r} is not among its declared values")
    return text


def _tokens(line: str) -> list[str]:
    return [token for token in TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
