"""Streams from files."""

import os
import warnings
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import rdkit

from skewlearn.arrays import Ints
from skewlearn.sources import source_digest
from skewstream.disk_cache import cached_folder
from skewstream.errors import InputError, some
from skewstream.fingerprints import fingerprint
from skewstream.streams import spool
from skewstream.streams.classes import settle_classes
from skewstream.streams.files import content_digest, ending, locate
from skewstream.streams.formats.records import ReadOptions
from skewstream.streams.formats.tu import tu_parts
from skewstream.streams.operations import Selection
from skewstream.streams.parsing import parse_into
from skewstream.streams.stream import Rows, Stream, StreamInfo

CHUNK_SIZES = {"graphs": 1500, "table": 1000}


class ReadingNote(UserWarning):
    """Something in a file was left out or assumed."""


def read_stream(
    path: str | os.PathLike[str], label: str | None = None, positive: object = None
) -> Stream:
    """Read a file, a folder or a zip as a stream. The format comes from the file.

    `label` names the column or field with the class; the default is the last. `positive` names the
    positive class; the default is the rarer of two. Whatever is left out is named in a warning and
    in `info.notes`.
    """
    options = ReadOptions(None if label is None else str(label))
    file = FileStream(Path(path).expanduser(), options, positive)
    stream = file.labelled_part()
    for note in stream.info.notes:
        warnings.warn(note, ReadingNote, stacklevel=2)
    return stream


class FileStream(Stream):
    def __init__(self, path: Path, options: ReadOptions, positive: object) -> None:
        self._path, self._options = path.absolute(), options
        self._content = self._content_fingerprint(path)
        self._key = fingerprint(
            self._content, source_digest(parse_into.__module__), rdkit.__version__
        )
        self._facts = facts = spool.read_facts(self._folder())
        texts = facts["names"]["labels"]
        counts = np.bincount(self._raw_codes(slice(None)) + 1, minlength=len(texts) + 1)
        classes, codes = settle_classes(list(texts), counts[1:], positive)
        self._class_of = np.append(codes, spool.BLANK)
        self.info = StreamInfo(
            kind=facts["kind"],
            length=facts["length"],
            classes=classes,
            chunk_size=CHUNK_SIZES[facts["kind"]],
            fingerprint=fingerprint(self._content, classes),
            origin=self._content,
            notes=tuple(facts["notes"]),
        )

    def examples(self, rows: Rows) -> Any:
        return spool.read_graphs(self._folder(), self._facts, rows)

    def codes(self, rows: Rows) -> Ints:
        return self._class_of[self._raw_codes(rows)]

    def labelled_part(self) -> Stream:
        blank = self._raw_codes(slice(None)) == spool.BLANK
        if blank.all() or not blank.any():
            return self
        places = some(np.flatnonzero(blank) + 1)
        note = f"{self._path.name}: left out for having no label: example {places}"
        return Selection(self, np.flatnonzero(~blank), "labelled", note)

    def _raw_codes(self, rows: Rows) -> Ints:
        return spool.mapped(self._folder(), "labels")[rows]

    def _folder(self) -> Path:
        return cached_folder("streams", self._key, self._parse)

    def _parse(self, folder: Path) -> None:
        parse_into(folder, locate(self._path), self._options, self._path)
        if self._content_fingerprint(self._path) != self._content:
            raise InputError(f"{self._path} has changed since it was opened")

    def _content_fingerprint(self, path: Path) -> str:
        files = locate(path)
        is_whole_zip = isinstance(files[0], zipfile.Path) and path.is_file()
        if is_whole_zip and len(files) > 1 and not tu_parts(files):
            raise InputError(
                f"{path} holds {some((file.name for file in files), 12)}. Name one, as in "
                f"{path}/{files[0].name}, or read them all in order with '{path}/*'"
            )
        return fingerprint([(ending(file), content_digest(file)) for file in files], self._options)
