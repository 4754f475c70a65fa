"""How a delimited text file is laid out, judged from its first rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from skewstream.errors import InputError
from skewstream.streams.files import File, ending, open_text
from skewstream.streams.formats.records import column_named, distinct_names, require_width

SEPARATORS = "\t;|, "  # in a tie the first wins: commas and spaces also occur inside cells
SAMPLE_CHARACTERS = 100_000
SAMPLE_LINES = 30  # at least
MISSING = frozenset(["", "?", "NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null"])
NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE)

# Not numbers as they stand, but not categories either: 1,234.5 or 12% or $5.
DRESSED_NUMBER = re.compile(
    r"[-+−(]?[$€£]? ?[-−]?(\d{1,3}([,.'\s]\d{3})+|\d+)([.,]\d+)?\s?[%$€£)]?"
)

Row = tuple[int, list[str]]  # the line on which it ends, and its cells


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    skipped_lines: int  # titles and the header
    has_header: bool
    sample: list[list[str]]  # the first rows of data
    notes: tuple[str, ...] = ()
    quote: str = '"'

    def column(self, name: str) -> list[str]:
        """A column's sampled cells, without the missing ones."""
        place = self.names.index(name)
        return [row[place] for row in self.sample[:300] if row[place] not in MISSING]

    def rows(self, file: File) -> Iterator[Row]:
        """The rows of data, slowly. This serves to find the line of a fault."""
        with open_text(file) as text:
            lines = islice(text, self.skipped_lines, None)
            for line, cells in _rows(lines, self.separator, self.quote):
                yield line + self.skipped_lines, cells


def detect_layout(file: File, expected_names: Iterable[str]) -> Layout:
    """Find the separator, any title and any header. A row with an expected name is the header."""
    with open_text(file) as text:
        lines = text.readlines(SAMPLE_CHARACTERS) + list(islice(text, SAMPLE_LINES))
    if any("\0" in line for line in lines):
        raise InputError(f"{file} is not UTF-8 text in a known format; save it as UTF-8 CSV")
    separators = SEPARATORS.strip(" ") if ending(file) in (".csv", ".tsv") else SEPARATORS
    head = "".join(lines[:200])
    separators = separators[0] + "".join(mark for mark in separators[1:] if mark in head)
    separator = max(separators, key=lambda mark: _regularity(list(_rows(lines[:200], mark))))
    rows = list(_rows(lines, separator))
    if not rows:
        raise InputError(f"{file} is empty")
    width = _usual_width(rows)
    require_width(file, width)
    start = next((place for place, (_, cells) in enumerate(rows) if not _is_title(cells, width)), 0)
    line, first = rows[start]
    body = [cells for _, cells in rows[start + 1 :] if len(cells) == width]
    notes = (f"{file.name}: skipped the title above line {line}",) if start else ()
    if _is_header(first, body, expected_names):
        return Layout(separator, distinct_names(first), line, True, body, notes)
    if start and len(rows[start - 1][1]) > 1 and all(rows[start - 1][1]):
        above, cells = rows[start - 1]
        raise InputError(f"{file}, line {above}: {len(cells)} cells, but later rows have {width}")
    skipped = rows[start - 1][0] if start else 0
    return Layout(separator, distinct_names([""] * width), skipped, False, [first, *body], notes)


def is_numeric(cells: list[str]) -> bool:
    """Mostly numbers. The other cells of such a column are faults, not categories."""
    return 2 * sum(
        1 for cell in cells if NUMBER.fullmatch(cell) or DRESSED_NUMBER.fullmatch(cell)
    ) > len(cells)


def _rows(lines: Iterable[str], separator: str, quote: str = '"') -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, quotechar=quote)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error:  # an unclosed quote has swallowed the rest
        yield reader.line_num, ["an unclosed quote"]


def _usual_width(rows: list[Row]) -> int:
    counts = Counter(len(cells) for _, cells in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _regularity(rows: list[Row]) -> float:
    width = _usual_width(rows) if rows else 1
    return round(sum(len(cells) == width for _, cells in rows) / len(rows), 1) if width > 1 else 0


def _is_title(cells: list[str], width: int) -> bool:
    filled = [cell for cell in cells if cell]
    sparse = not any(cells[1:]) or (2 * len(filled) <= width and not cells[-1])
    return len(cells) != width or (width > 1 and sparse and not is_numeric(filled))


def _is_header(first: list[str], body: list[list[str]], expected_names: Iterable[str]) -> bool:
    if any(column_named(name, first) for name in expected_names):
        return True
    columns = [
        [cell for cell in column if cell not in MISSING] for column in zip(*body[:200], strict=True)
    ]
    above_numbers = [
        cell for cell, column in zip(first, columns, strict=False) if is_numeric(column)
    ]
    if not above_numbers:
        return not any(cell in column for cell, column in zip(first, columns, strict=False))
    counts_up = any(
        above_numbers == list(map(str, range(n, n + len(above_numbers)))) for n in (0, 1)
    )
    has_word = any(cell not in MISSING and not NUMBER.fullmatch(cell) for cell in above_numbers)
    return has_word or (counts_up and len(above_numbers) > 2)
