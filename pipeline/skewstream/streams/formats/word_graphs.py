"""Texts as graphs: a vertex for each distinct word or smiley, and an edge between every two."""

import re
from collections.abc import Iterator
from functools import cache
from unicodedata import normalize

import numpy as np
import pyarrow as pa

from skewlearn.arrays import Ints
from skewlearn.graphs.batch import GraphBatch
from skewstream.errors import InputError
from skewstream.streams.formats.records import Block

WORD = re.compile(r"(?<!\w)[:;=][-']?[()dp/|](?!\w)|<3|[@#]?\w+(?:'\w+)*")
MAX_WORDS = 300  # distinct, in one text; the edges grow with their square


def word_graphs(fields: pa.Table, column: str, file: object) -> Iterator[Block]:
    vocabulary: dict[str, int] = {}
    sizes, labels = [], list[int]()
    for text in fields[column].to_pylist():
        words = dict.fromkeys(WORD.findall(normalize("NFKC", text or "").lower().replace("’", "'")))
        if len(words) > MAX_WORDS:
            problem = f"has {len(words):,} distinct words, and the limit is {MAX_WORDS}"
            raise InputError(f"{file}: the text that starts {text[:30]!r} {problem}")
        sizes.append(len(words))
        labels += [vocabulary.setdefault(word, len(vocabulary)) for word in words]
    edges = [_clique(size) for size in sizes]
    graphs = GraphBatch.from_arrays(
        sizes, labels, list(map(len, edges)), np.concatenate(edges), vocabulary, [""]
    )
    yield Block(fields, graphs, graph_field=column)


@cache
def _clique(size: int) -> Ints:
    one, other = np.triu_indices(size, 1)
    return np.column_stack([one, other, np.zeros_like(one)])
