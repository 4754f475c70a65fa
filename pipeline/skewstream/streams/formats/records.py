"""What the readers of all formats take and give."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import pyarrow as pa

from skewlearn.graphs.batch import GraphBatch
from skewstream.errors import InputError, choices_hint
from skewstream.streams.tables import MAX_FEATURES

GRAPHS_PER_BLOCK = 2000
MAX_VALUES = 5 * 10**9  # of a table, with its zeros
MAX_VERTICES, MAX_EDGES = 100_000, 1_000_000  # of one graph
NO_LABEL = ""


@dataclass(frozen=True)
class ReadOptions:
    label: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # as features, even if they look like ids or give the label away
    text: str | None = None
    time: str | None = None
    time_format: str | None = None
    nominal: tuple[str, ...] = ()  # columns of categories, even if they look like numbers
    numbers: tuple[str, ...] | None = None  # if given, these columns hold numbers and no others

    def text_columns(self) -> list[str]:
        """Columns that are named, and need not hold numbers even if they seem to."""
        return [name for name in (self.label, self.time, *self.drop) if name]

    def wants_text(self, name: str) -> bool:
        """Whether a column must keep its spelling, as an id must, whatever it holds."""
        if self.numbers is None:
            return column_named(name, self.drop + self.nominal) is not None
        return plain_name(name) not in _plain_names(self.numbers)


class Block(NamedTuple):
    """Some records: their fields, among them the label, and their graphs if they are graphs."""

    fields: pa.Table
    graphs: GraphBatch | None = None
    notes: tuple[str, ...] = ()  # what was left out or assumed
    graph_field: str | None = None  # the one that the graphs were made from

    @property
    def size(self) -> int:
        return len(self.fields if self.graphs is None else self.graphs)


def require_width(file: object, columns: int, rows: int = 0) -> None:
    if columns > MAX_FEATURES:
        raise InputError(f"{file} has {columns:,} columns, and the limit is {MAX_FEATURES:,}")
    if columns * rows > MAX_VALUES:
        raise InputError(f"{file} has {columns * rows:,} values, and the limit is {MAX_VALUES:,}")


def text_fields(**columns: list[str | None]) -> pa.Table:
    return pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()})


def record_fields(records: list[dict[str, str]]) -> pa.Table:
    names = dict.fromkeys(name for record in records for name in record)
    return text_fields(**{name: [record.get(name) for record in records] for name in names})


def column_named(wanted: str, names: Iterable[str]) -> str | None:
    """The exact name if it is there, or else the one that differs only in case or spacing."""
    names = list(names)
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


def required_column(key: str, wanted: str, names: list[str], file: object) -> str:
    name = column_named(wanted, names)
    if name is None:
        raise InputError(f"{key}: {file} has no column {wanted!r}. {choices_hint(wanted, names)}")
    return name


def distinct_names(names: Iterable[str]) -> list[str]:
    """Keep every column: a repeated name gets a number, and an empty one gets its place."""
    taken: dict[str, None] = {}
    for place, given in enumerate(names, 1):
        name = base = given.strip() or f"column{place}"
        repeats = 0
        while name in taken:
            repeats += 1
            name = f"{base}.{repeats}"
        taken[name] = None
    return list(taken)


@cache
def _plain_names(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(plain_name, names))


def plain_name(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())
