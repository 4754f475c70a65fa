"""A stream that is read from a spool."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints
from skewstream.errors import some
from skewstream.fingerprints import fingerprint
from skewstream.streams import spool
from skewstream.streams.classes import refuse_stray_labels, settle_classes
from skewstream.streams.formats.records import ReadOptions, column_named
from skewstream.streams.operations import Selection
from skewstream.streams.screening import decides_the_class
from skewstream.streams.stream import Rows, Stream, StreamInfo
from skewstream.streams.tables import Feature, as_frame

CHUNK_SIZES = {"graphs": 1500, "table": 1000}
SCREENED_VALUES = 2**21


class Source(NamedTuple):
    name: Path
    content: str  # a digest
    files: tuple[tuple[str, str], ...]
    folder: Callable[[], Path]  # the spool's, filled again if the cache has let it go


class SpooledStream(Stream):
    def __init__(self, source: Source, options: ReadOptions, positive: object) -> None:
        self._path, self._options, self._folder = source.name, options, source.folder
        self._facts = facts = spool.read_facts(self._folder())
        texts = facts["names"]["labels"]
        counts = np.array(facts["label_counts"])
        self._blank_labels = facts["length"] - counts.sum()
        refuse_stray_labels(list(texts), counts, f"{source.name}, column {facts['label']}")
        classes, codes = settle_classes(list(texts), counts, positive)
        self._class_of = np.append(codes, spool.BLANK)
        self._columns, notes = self._screen_features()
        features = [facts["features"][column] for column in self._columns]
        categories = [facts["names"].get(f"column {name}") for name in features]
        self.info = StreamInfo(
            kind=facts["kind"],
            length=facts["length"],
            classes=classes,
            chunk_size=CHUNK_SIZES[facts["kind"]],
            fingerprint=fingerprint(source.content, options, classes),
            source=str(self._path),
            origin=source.content,
            files=source.files,
            label=facts["label"],
            text=options.text,
            features=tuple(
                Feature(name, None if values is None else tuple(values))
                for name, values in zip(features, categories, strict=True)
            ),
            notes=(*facts["notes"], *notes),
        )

    def examples(self, rows: Rows) -> Any:
        if self.info.kind == "graphs":
            return spool.read_graphs(self._folder(), self._facts, rows)
        values = spool.read_values(self._folder(), self._facts, rows)
        if len(self._columns) < values.shape[1]:
            values = values.take(self._columns, axis=1)
        return as_frame(values, self.info.features)

    def codes(self, rows: Rows) -> Ints:
        return self._class_of[self._raw_codes(rows)]

    def times(self, rows: Rows) -> Floats:
        if self._options.time is None:
            return super().times(rows)
        return np.array(spool.mapped(self._folder(), "times")[rows])

    def usable_part(self) -> Stream:
        """The examples that have a label, in order of time if they have one."""
        stream = self._labelled_part()
        if self._options.time is None:
            return stream
        return Selection(stream, np.argsort(stream.times(slice(None)), kind="stable"), "by time")

    def _labelled_part(self) -> Stream:
        if self._blank_labels in (0, len(self)):
            return self
        blank = self._raw_codes(slice(None)) == spool.BLANK
        places = some(np.flatnonzero(blank) + 1)
        note = f"{self._path.name}: left out for having no label: example {places}"
        return Selection(self, np.flatnonzero(~blank), "labelled", note)

    def _screen_features(self) -> tuple[list[int], list[str]]:
        """The columns that stay features, and notes on those that give the label away."""
        names, columns, notes = self._facts["features"], [], []
        if not names:
            return [], []
        rows = self._balanced_sample(min(SCREENED_VALUES // len(names), 5000))
        codes, sample = self.codes(rows), spool.read_values(self._folder(), self._facts, rows).T
        for column, (name, values) in enumerate(zip(names, sample, strict=True)):
            columns.append(column)
            if column_named(name, self._options.keep) or not decides_the_class(values, codes):
                continue
            if len(np.unique(values[~np.isnan(values)])) <= codes.max() + 2 and len(names) > 1:
                columns.pop()
                remedy = f"so it is left out; stream.keep=[{name}] keeps it"
            else:
                remedy = f"which is suspect; stream.drop=[{name}] leaves it out"
            notes.append(f"{self._path.name}: column {name} alone gives the class, {remedy}")
        return columns, notes

    def _balanced_sample(self, size: int) -> Ints:
        """Labelled rows, with about as many of each class as far as it has them."""
        counts, rng = np.array(self._facts["label_counts"]), np.random.default_rng(0)
        chances, parts = np.append(size / (len(counts) * counts), 0), []  # the last is for BLANK
        for start in range(0, self._facts["length"], 2**18):
            codes = self._raw_codes(slice(start, start + 2**18))
            parts.append(start + np.flatnonzero(rng.random(len(codes)) < chances[codes]))
        return np.concatenate(parts)

    def _raw_codes(self, rows: Rows) -> Ints:
        return spool.mapped(self._folder(), "labels")[rows]
