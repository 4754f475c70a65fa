"""Delimited text as a table: which columns are numbers, and how their decimals are marked."""

import re
from collections.abc import Iterator
from itertools import islice

from skewstream.errors import InputError
from skewstream.streams.files import File
from skewstream.streams.formats.delimited import read_rows
from skewstream.streams.formats.layout import MISSING, Layout, is_numeric
from skewstream.streams.formats.records import Block, ReadOptions, column_named

ROWS_SEARCHED = 200_000  # for a first value of a column that starts empty
THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_table(file: File, layout: Layout, options: ReadOptions) -> Iterator[Block]:
    samples = _samples(file, layout)
    text = [column_named(name, layout.names) for name in options.text_columns()]
    if options.label is None:
        text += [name for name in layout.names if samples[name]][-1:]
    is_chosen = is_numeric if options.numbers is None else lambda cells: True
    numeric = {
        name: cells
        for name, cells in samples.items()
        if name not in text and not options.wants_text(name) and is_chosen(cells)
    }
    empty = [name for name, cells in samples.items() if not cells and name not in text]
    for table in read_rows(file, layout, numeric.keys(), _decimal_mark(file, layout, numeric)):
        # A separator at the end of each line leaves a last column without name or values.
        yield Block(
            table.drop_columns([name for name in empty if name == f"column{len(layout.names)}"])
        )


def _samples(file: File, layout: Layout) -> dict[str, list[str]]:
    samples = {name: layout.column(name) for name in layout.names}
    waiting = {place: name for place, name in enumerate(layout.names) if not samples[name]}
    for _, cells in islice(layout.rows(file), ROWS_SEARCHED if waiting else 0):
        for place in [
            place for place in waiting if place < len(cells) and cells[place] not in MISSING
        ]:
            samples[waiting.pop(place)].append(cells[place])
        if not waiting:
            break
    return samples


def _decimal_mark(file: File, layout: Layout, numeric: dict[str, list[str]]) -> str:
    with_comma = [(name, cell) for name, cells in numeric.items() for cell in cells if "," in cell]
    with_point = sum("." in cell for cells in numeric.values() for cell in cells)
    if len(with_comma) <= with_point:
        return "."
    if layout.separator != ";" and all(THOUSANDS_OR_DECIMALS.fullmatch(c) for _, c in with_comma):
        name, cell = with_comma[0]
        raise InputError(
            f"{file}, column {name}: the comma in {cell!r} could mark decimals or thousands; "
            "save numbers with a decimal point and no thousands separator"
        )
    return ","
