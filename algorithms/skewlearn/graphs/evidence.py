"""The subgraphs behind a model's scores."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from skewlearn.base import Evidence
from skewlearn.graphs.matching import match_subgraphs
from skewlearn.graphs.patterns import Pattern

Weighted = tuple[Pattern, float]


class PatternEvidence:
    """For a learner whose scores are a weighted vote of patterns."""

    def subgraph_weights(self) -> list[Weighted]:
        raise NotImplementedError

    def strongest_subgraphs(self, X: Any, count: int | None = None) -> Evidence:
        strongest = by_strength(self.subgraph_weights())[:count]
        if not strongest:
            return Evidence([], np.empty((len(X), 0), bool))
        return Evidence(strongest, match_subgraphs(X, [pattern for pattern, _ in strongest]))

    def explain(self, X: Any, count: int = 5) -> list[list[Weighted]]:
        weighted, holds = self.strongest_subgraphs(X)
        return [[weighted[place] for place in np.flatnonzero(row)[:count]] for row in holds]


def by_strength(weighted: Iterable[Weighted]) -> list[Weighted]:
    """Each shape once, with the sum of its weights."""
    weights, patterns = defaultdict[str, float](float), dict[str, Pattern]()
    for pattern, weight in weighted:
        weights[shape_of(pattern)] += weight
        patterns.setdefault(shape_of(pattern), pattern)
    shapes = sorted(weights, key=lambda shape: -abs(weights[shape]))
    return [(patterns[shape], weights[shape]) for shape in shapes]


@lru_cache(maxsize=2**14)
def shape_of(pattern: Pattern) -> str:
    """Each chunk numbers a pattern's vertices its own way, so name it by colour refinement."""
    neighbours: list[list[tuple[str, int]]] = [[] for _ in pattern.vertices]
    for one, other, label in pattern.edges:
        neighbours[one].append((label, other))
        neighbours[other].append((label, one))
    colours: list[Any] = [(label, v < pattern.closed) for v, label in enumerate(pattern.vertices)]
    history = [sorted(colours)]
    for _ in pattern.vertices:
        views = [
            (own, sorted((label, colours[v]) for label, v in near))
            for own, near in zip(colours, neighbours, strict=True)
        ]
        history.append(sorted(views))
        colours = [history[-1].index(view) for view in views]
    return hashlib.sha256(repr(history).encode()).hexdigest()[:16]
