"""Streams from files, and from Python."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from skewstream.errors import InputError
from skewstream.streams.concatenation import Concatenation
from skewstream.streams.file_source import file_source
from skewstream.streams.formats.records import ReadOptions
from skewstream.streams.python_source import python_source
from skewstream.streams.spooled import SpooledStream
from skewstream.streams.stream import Stream

AnyPath = str | os.PathLike[str]
Columns = str | Sequence[str] | None


class ReadingNote(UserWarning):
    """Something in a file was left out or assumed."""


def read_stream(
    path: AnyPath | Sequence[AnyPath],
    label: str | None = None,
    positive: object = None,
    drop: Columns = None,
    keep: Columns = None,
    text: str | None = None,
    time: str | None = None,
    time_format: str | None = None,
    labels: AnyPath | None = None,
    nominal: Columns = None,
) -> Stream:
    """Read a file, a folder or a zip as a stream. The format comes from the file.

    Whatever is left out is named in a warning and in `info.notes`.

    Parameters
    ----------
    path : several paths are joined, with a sudden drift at each join.
    label : the column or field with the class; by default the last. "" says that there is none.
    positive : the positive class; by default the rarer of two.
    drop : columns to ignore.
    keep : columns to use although they look like ids, dates or copies of the label.
    text : a column whose words become graphs; by default one headed `text`.
    time, time_format : a column to order the examples by, and its strftime format.
    labels : a second file with the labels. It is matched by a column that both files have or, if
        it has only the one column, by order.
    nominal : columns of categories that look like numbers, such as postal codes.
    """
    label, text, time = (None if name is None else str(name) for name in (label, text, time))
    options = ReadOptions(
        label, _names(drop), _names(keep), text, time, time_format, _names(nominal)
    )
    paths = [path] if isinstance(path, str | os.PathLike) else path
    if not paths:
        raise InputError("stream.path is an empty list")
    own_positive = positive if len(paths) == 1 else None  # one file may lack that class
    second = None if labels is None else Path(labels).expanduser().absolute()
    sources = (file_source(Path(each).expanduser().absolute(), options, second) for each in paths)
    parts = [SpooledStream(source, options, own_positive).usable_part() for source in sources]
    stream = parts[0] if len(parts) == 1 else Concatenation(parts, positive)
    return _announced(stream)


def stream_from(examples: Iterable[Any], positive: object = None) -> Stream:
    """Go once through pairs of an example and its label, and keep them on disk as a stream.

    An example is a dict of features, a sequence of numbers or a networkx graph. A pair may also be
    a block of examples, such as a DataFrame, and its labels. Labels may be None.
    """
    source = python_source(lambda: examples, getattr(examples, "__name__", "the examples"))
    return _announced(SpooledStream(source, ReadOptions(), positive).usable_part())


def _announced(stream: Stream) -> Stream:
    for note in stream.info.notes:
        warnings.warn(note, ReadingNote, stacklevel=3)
    return stream


def _names(columns: Columns) -> tuple[str, ...]:
    if columns is None:
        return ()
    return tuple(map(str, columns if isinstance(columns, list | tuple) else [columns]))
