"""Streams one after another, with a sudden drift at each join."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from skewlearn.arrays import Ints
from skewlearn.graphs.batch import GraphBatch
from skewstream.errors import InputError
from skewstream.fingerprints import fingerprint
from skewstream.streams.classes import settle_classes
from skewstream.streams.stream import Rows, Stream
from skewstream.streams.tables import Feature


class Concatenation(Stream):
    def __init__(self, parts: Sequence[Stream], positive: object = None) -> None:
        infos, self._parts = [part.info for part in parts], parts
        if (
            len({(i.kind, *((f.name, f.categories is None) for f in i.features)) for i in infos})
            > 1
        ):
            raise InputError(
                "streams can be joined only if they have the same columns, or are all graphs"
            )
        if len({bool(info.classes) for info in infos}) > 1:
            raise InputError("streams with labels cannot be joined to streams without")
        texts = [str(name) for info in infos for name in info.classes]
        counts = [np.bincount(part.codes(slice(None))) for part in parts if part.info.classes]
        classes, codes = settle_classes(texts, np.concatenate([[], *counts]), positive)
        self._class_of = np.split(codes, np.cumsum([len(info.classes) for info in infos]))
        self._starts = np.cumsum([0, *map(len, parts)])
        self.info = replace(
            infos[0],
            length=int(self._starts[-1]),
            classes=classes,
            fingerprint=fingerprint([info.fingerprint for info in infos], classes),
            source=str([info.source for info in infos]),
            origin=fingerprint([info.origin for info in infos]),
            files=tuple(file for info in infos for file in info.files),
            features=tuple(map(_merged, *(info.features for info in infos))),
            drifts=tuple((start, start) for start in self._starts[1:-1].tolist()),
            notes=tuple(note for info in infos for note in info.notes),
        )

    def examples(self, rows: Rows) -> Any:
        pieces, order = self._gather(rows, lambda part, own: self._parts[part].examples(own))
        if self.info.kind == "graphs":
            return GraphBatch.concatenate(pieces)[order]
        kinds = {
            name: pd.CategoricalDtype(values)
            for name, values in self.info.features
            if values is not None
        }
        return (
            pd.concat([piece.astype(kinds) for piece in pieces]).iloc[order].reset_index(drop=True)
        )

    def codes(self, rows: Rows) -> Ints:
        pieces, order = self._gather(
            rows, lambda part, own: self._class_of[part][self._parts[part].codes(own)]
        )
        return np.asarray(np.concatenate(pieces)[order])

    def times(self, rows: Rows) -> Any:
        pieces, order = self._gather(rows, lambda part, own: self._parts[part].times(own))
        return np.concatenate(pieces)[order]

    def _gather(self, rows: Rows, read: Callable[[int, Ints], Any]) -> tuple[list[Any], Ints]:
        wanted = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        owner = np.searchsorted(self._starts, wanted, "right") - 1
        pieces = [
            read(part, wanted[owner == part] - self._starts[part])
            for part in np.unique(owner).tolist() or [0]
        ]
        return pieces, np.argsort(np.argsort(owner, kind="stable"))


def _merged(*features: Feature) -> Feature:
    values = tuple(
        dict.fromkeys(value for feature in features for value in feature.categories or ())
    )
    return features[0] if features[0].categories is None else Feature(features[0].name, values)
