"""Records the subgraphs that a graph learner leans on most, chunk by chunk."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from skewlearn.arrays import Ints
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.matching import match_subgraphs
from skewlearn.graphs.patterns import Pattern
from skewstream.fingerprints import fingerprint
from skewstream.streams.fragments import as_smarts

RECORDED = 30  # for each chunk


def strongest_in_chunk(
    weighted: Iterable[tuple[Pattern, float]], graphs: GraphBatch, codes: Ints
) -> list[dict[str, Any]]:
    """A row for each subgraph, with its summed weight and its support in each class."""
    strongest = by_strength(weighted)[:RECORDED]
    if not strongest:
        return []
    holds = match_subgraphs(graphs, [pattern for pattern, _ in strongest])
    with np.errstate(invalid="ignore"):
        negative, positive = (
            holds[codes == code].sum(axis=0) / np.sum(codes == code) for code in (0, 1)
        )
    return [
        {
            "subgraph": shape_name(pattern),
            "pattern": json.dumps(pattern),
            "smarts": as_smarts(pattern),
            "weight": weight,
            "positive_support": positive[place],
            "negative_support": negative[place],
        }
        for place, (pattern, weight) in enumerate(strongest)
    ]


def by_strength(weighted: Iterable[tuple[Pattern, float]]) -> list[tuple[Pattern, float]]:
    """Each shape once, with the sum of its weights."""
    weights, patterns = defaultdict[str, float](float), dict[str, Pattern]()
    for pattern, weight in weighted:
        weights[shape_name(pattern)] += weight
        patterns.setdefault(shape_name(pattern), pattern)
    names = sorted(weights, key=lambda name: -abs(weights[name]))
    return [(patterns[name], weights[name]) for name in names]


@lru_cache(maxsize=2**14)
def shape_name(pattern: Pattern) -> str:
    """Each chunk numbers a pattern's vertices its own way, so name it by colour refinement."""
    neighbours: list[list[tuple[str, int]]] = [[] for _ in pattern.vertices]
    for one, other, label in pattern.edges:
        neighbours[one].append((label, other))
        neighbours[other].append((label, one))
    colours: list[Any] = list(pattern.vertices)
    history = [sorted(colours)]
    for _ in pattern.vertices:
        views = [
            (own, sorted((label, colours[v]) for label, v in near))
            for own, near in zip(colours, neighbours, strict=True)
        ]
        history.append(sorted(views))
        colours = [history[-1].index(view) for view in views]
    return fingerprint(repr(history))
