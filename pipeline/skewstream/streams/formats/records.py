"""What the readers of all formats take and give."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from skewlearn.graphs.batch import GraphBatch
from skewstream.errors import InputError, choices_hint
from skewstream.streams.tables import MAX_FEATURES

GRAPHS_PER_BLOCK = 2000


@dataclass(frozen=True)
class ReadOptions:
    label: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()  # as features, even if they look like ids or give the label away
    text: str | None = None
    time: str | None = None
    time_format: str | None = None

    def text_columns(self) -> list[str]:
        """Columns that are named, and need not hold numbers even if they seem to."""
        return [name for name in (self.label, self.time, *self.drop) if name]


class Block(NamedTuple):
    """Some records: their fields, among them the label, and their graphs if they are graphs."""

    fields: pa.Table
    graphs: GraphBatch | None = None
    notes: tuple[str, ...] = ()  # what was left out or assumed


def require_width(file: object, columns: int) -> None:
    if columns > MAX_FEATURES:
        raise InputError(f"{file} has {columns:,} columns, and the limit is {MAX_FEATURES:,}")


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
    return next((name for name in names if _plain(name) == _plain(wanted)), None)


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


def _plain(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").replace("-", " ").split())
