"""A parsed file as flat arrays on disk, so that any rows of it can be read at once.

A file is parsed once, however many runs, workers and sweeps read it, and no process holds more of
it than the rows in use.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewlearn.arrays import Array, Floats, Ints
from skewlearn.graphs.batch import GraphBatch
from skewstream.streams.formats.layout import MISSING
from skewstream.streams.stream import Rows

TYPES = {
    "labels": np.int32,
    "values": np.float64,
    "times": np.float64,
    "vertex_start": np.int64,
    "vertex_labels": np.int32,
    "edge_start": np.int64,
    "edges": np.int32,
}
BLANK = -1


class SpoolWriter:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._vertices = self._edges = 0
        self.length = 0
        self.respelled: dict[str, str] = {}  # an example for each vocabulary
        self._label_counts: Counter[int] = Counter()
        self._spellings: dict[tuple[str, str], str] = {}
        self.vocabularies: dict[str, dict[str, int]] = defaultdict(dict)
        self._append("vertex_start", [0])
        self._append("edge_start", [0])

    def add_labels(self, labels: pa.ChunkedArray) -> None:
        codes = np.take(*self._distinct_codes("labels", labels))
        self._append("labels", codes)
        self._label_counts.update(dict(enumerate(np.bincount(codes[codes != BLANK]).tolist())))
        self.length += len(labels)

    def encode_rows(self, features: pa.Table) -> Floats:
        """One matrix, with nominal values as their codes."""
        values = np.empty((features.num_columns, len(features)))
        for place, (name, column) in enumerate(
            zip(features.column_names, features.columns, strict=True)
        ):
            if column.type == pa.string():
                codes, rows = self._distinct_codes(f"column {name}", column)
                np.where(codes == BLANK, np.nan, codes).take(rows, out=values[place], mode="wrap")
            else:
                values[place] = column.to_numpy()
        return values.T

    def add_rows(self, values: Floats) -> None:
        self._append("values", values)

    def add_times(self, times: Floats) -> None:
        self._append("times", times)

    def add_graphs(self, graphs: GraphBatch) -> None:
        edges = graphs.edges.copy()
        edges[:, 2] = self._encode("edges", graphs.edge_names)[edges[:, 2]]
        self._append("edges", edges)
        self._append(
            "vertex_labels", self._encode("vertices", graphs.vertex_names)[graphs.vertex_labels]
        )
        self._append("vertex_start", self._vertices + graphs.vertex_start[1:])
        self._append("edge_start", self._edges + graphs.edge_start[1:])
        self._vertices += len(graphs.vertex_labels)
        self._edges += len(edges)

    def finish(self, **facts: Any) -> None:
        names = {key: list(codes) for key, codes in self.vocabularies.items()}
        counts = [self._label_counts[code] for code in range(len(self.vocabularies["labels"]))]
        text = json.dumps({"length": self.length, "names": names, "label_counts": counts, **facts})
        (self._folder / "facts.json").write_text(text)

    def _encode(self, vocabulary: str, names: Iterable[str]) -> Ints:
        codes = self.vocabularies[vocabulary]
        return np.array([codes.setdefault(name, len(codes)) for name in names], np.int32)

    def _distinct_codes(self, vocabulary: str, column: pa.ChunkedArray) -> tuple[Ints, Ints]:
        """The code of each distinct text, or BLANK, and which of them each row has."""
        encoded = pc.dictionary_encode(
            column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        )
        texts = np.array(
            [normalize("NFKC", str(value)).strip() for value in encoded.dictionary.to_pylist()]
            + [""],
            object,
        )
        present = np.array([text not in MISSING for text in texts])
        codes = np.full(len(texts), BLANK, np.int32)
        codes[present] = self._encode(
            vocabulary, (self._spelling(vocabulary, text) for text in texts[present])
        )
        rows = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return codes, rows.to_numpy()

    def _spelling(self, vocabulary: str, text: str) -> str:
        """Yes and YES are one value, but short codes such as Aa and aa, or Co and CO, are two."""
        if len(text) < 3 and text.casefold() != "no":
            return text
        first = self._spellings.setdefault((vocabulary, text.casefold()), text)
        if first != text:
            self.respelled.setdefault(vocabulary, f"{text!r} is read as {first!r}")
        return first

    def _append(self, name: str, values: Any) -> None:
        with (self._folder / name).open("ab") as file:
            file.write(np.ascontiguousarray(values, TYPES[name]).data)


def read_facts(folder: Path) -> dict[str, Any]:
    facts: dict[str, Any] = json.loads((folder / "facts.json").read_text())
    facts["names"] = defaultdict(list, {k: np.array(v, object) for k, v in facts["names"].items()})
    return facts


def read_graphs(folder: Path, facts: dict[str, Any], rows: Rows) -> GraphBatch:
    return GraphBatch(
        mapped(folder, "vertex_start"),
        mapped(folder, "vertex_labels"),
        mapped(folder, "edge_start"),
        mapped(folder, "edges").reshape(-1, 3),
        facts["names"]["vertices"],
        facts["names"]["edges"],
    )[rows]


def read_values(folder: Path, facts: dict[str, Any], rows: Rows) -> Floats:
    return np.array(mapped(folder, "values").reshape(facts["length"], -1)[rows])


def mapped(folder: Path, name: str) -> Array:
    """Map the array afresh for each use: pages of a lasting map would add up in memory."""
    if not (folder / name).stat().st_size:
        return np.empty(0, TYPES[name])
    return np.asarray(np.memmap(folder / name, TYPES[name], mode="r"))
