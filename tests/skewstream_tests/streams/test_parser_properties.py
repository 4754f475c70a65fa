"""Seeded random files for each parser of this project: written, read back, and damaged."""

import re

import numpy as np
import pandas as pd
import pytest

from skewlearn import GraphBatch, HoeffdingTree, frequent_subgraphs
from skewstream import InputError, read_stream

pytestmark = pytest.mark.filterwarnings("ignore::skewstream.streams.reading.ReadingNote")
WORDS = ["plain", "two words", "it's", "a,b", "ünï", "{x}", "50%"]


def random_table(rng):
    numbers = rng.normal(size=(2, 25)) * 10.0 ** rng.integers(-5, 6, (2, 1))
    numbers[rng.random(numbers.shape) < 0.1] = np.nan
    numbers[0, rng.random(25) < 0.3] = 0
    return pd.DataFrame({"p": numbers[0], "word": rng.choice(WORDS, 25), "q": numbers[1]})


def random_graphs(rng):
    sizes, edges = rng.integers(2, 7, 25), []
    for size in sizes:
        pairs = np.transpose(np.triu_indices(size, 1))
        pairs = pairs[rng.random(len(pairs)) < 0.5]
        edges.append(np.column_stack([pairs, rng.integers(2, size=len(pairs))]))
    labels = rng.integers(3, size=sizes.sum())
    return GraphBatch.from_arrays(
        sizes, labels, list(map(len, edges)), np.vstack(edges), "567", "12"
    )


def as_csv(X, y):
    return {"data.csv": X.assign(y=y).to_csv(index=False)}


def as_arff(X, y, sparse=False):
    def cell(value):
        return (
            "'" + value.replace("'", "\\'") + "'"
            if isinstance(value, str)
            else repr(value).replace("nan", "?")
        )

    lines = [
        "@relation r",
        "@attribute p real",
        f"@attribute word {{{','.join(map(cell, WORDS))}}}",
    ]
    lines += ["@attribute q numeric", "@attribute y {0,1}", "@data"]
    for row in X.assign(y=y).to_numpy().tolist():
        pairs = (f"{place} {cell(value)}" for place, value in enumerate(row) if value != 0)
        lines.append("{" + ", ".join(pairs) + "}" if sparse else ",".join(map(cell, row)))
    return {"data.arff": "\n".join([*lines, ""])}


def as_sparse_arff(X, y):
    return as_arff(X, y, sparse=True)


def graph_lines(graph, vertex, first):
    lines = [f"{vertex} {v + first} {label}\n" for v, label in graph.nodes(data="label")]
    return "".join(
        lines + [f"e {a + first} {b + first} {x}\n" for a, b, x in graph.edges(data="label")]
    )


def as_gspan(X, y):
    return {
        "data.gspan": "".join(f"t # {n} {y[n]}\n{graph_lines(g, 'v', 0)}" for n, g in enumerate(X))
    }


def as_nel(X, y):
    return {
        "data.nel": "".join(
            f"{graph_lines(g, 'n', 1)}g G{n}\nx {y[n]}\n\n" for n, g in enumerate(X)
        )
    }


def as_tu(X, y):
    ends = X.edges[:, :2] + np.repeat(X.vertex_start[:-1], np.diff(X.edge_start))[:, None] + 1
    columns = {
        "A": [f"{one}, {other}" for one, other in ends],
        "graph_indicator": np.repeat(np.arange(len(X)), np.diff(X.vertex_start)) + 1,
        "node_labels": X.vertex_names[X.vertex_labels],
        "edge_labels": X.edge_names[X.edges[:, 2]],
        "graph_labels": y,
    }
    return {
        f"data_{part}.txt": "".join(f"{v}\n" for v in values) for part, values in columns.items()
    }


FORMATS = pytest.mark.parametrize(
    ("make", "write"),
    [(random_table, write) for write in (as_csv, as_arff, as_sparse_arff)]
    + [(random_graphs, write) for write in (as_gspan, as_nel, as_tu)],
)


def saved(folder, texts):
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")
    return folder


@FORMATS
def test_a_round_trip(tmp_path, make, write):
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X, y = make(rng), rng.permutation(25) % 2
        stream = read_stream(saved(tmp_path, write(X, y)))
        assert stream.y.tolist() == y.tolist()
        if make is random_table:
            pd.testing.assert_frame_equal(stream.X.astype({"word": str}), X, check_exact=True)
        else:
            assert as_gspan(stream.X, y) == as_gspan(X, y)


def damaged(text, rng):
    start = rng.integers(len(text))
    junk = rng.choice(["", "-1", "99999999999", "\n", ",", "'", '"', "x", " ", "{", "\0", "1e999"])
    return (
        text[:start]
        if rng.random() < 0.25
        else text[:start] + junk + text[start + rng.integers(4) :]
    )


@FORMATS
def test_damage_gets_a_located_error_or_leaves_sound_data(tmp_path, make, write):
    refusals = []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        texts = write(make(rng), rng.permutation(25) % 2)
        name = rng.choice(list(texts))
        try:
            stream = read_stream(saved(tmp_path, texts | {name: damaged(texts[name], rng)}))
        except InputError as refusal:
            refusals.append(str(refusal))
            continue
        X = stream.X
        if stream.info.kind == "table":
            assert np.isfinite(HoeffdingTree().test_then_train(X, np.arange(len(X)) % 2)).all()
        else:
            sizes = np.repeat(np.diff(X.vertex_start), np.diff(X.edge_start))
            assert ((X.edges[:, :2] >= 0) & (X.edges[:, :2] < sizes[:, None])).all()
            assert frequent_subgraphs(X, 1, max_edges=2).complete
    assert len(refusals) > 25
    assert [text for text in refusals if str(tmp_path) not in text] == []
    whole_file = r"has no @data|labels for|holds no examples|is not UTF-8|is empty|no column that"
    places = rf"line \d|row \d|graph \d|column \w|{whole_file}"
    assert [text for text in refusals if not re.search(places, text)] == []
