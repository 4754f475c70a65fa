"""What turns gSpan into branch and bound: Algorithm 2 and Theorem 1 of Pan et al. (2015).

Boosting cares only which graphs hold a pattern. So besides the bound on scores, the search prunes
branches that cannot lead to a new set of graphs. Without that, two papers with one title and
opposite labels would tie on each of their 2⁴⁵ common subgraphs.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Bools, Floats, Ints, Records
from skewlearn.compiled import inlined, subroutine
from skewlearn.draws import uniform
from skewlearn.graphs.embeddings import END, Stack
from skewlearn.graphs.index import SearchIndex

TIE = 1e-12

LEADER = np.dtype([("score", "f8"), ("node", "i8"), ("edges", "i8"), ("graph_set", "i8")])


class Goal(NamedTuple):
    """With no leaders there is no goal, and the search finds every frequent pattern."""

    gains: Floats  # yμ for each graph
    total: float  # T
    leaders: Records  # P: the best so far, best first, no two held by the same graphs
    singled_out: Bools  # whether the tree has a pattern that only this graph holds


def no_goal() -> Goal:
    return Goal(np.empty(0), 0.0, np.empty(0, LEADER), np.empty(0, bool))


@subroutine
def is_promising(goal: Goal, node: int, edges: int, graphs: Ints) -> bool:
    """Score a pattern, and tell whether a supergraph could do better than the last leader."""
    positive, negative, graph_set = 0.0, 0.0, 0
    for graph in graphs:
        positive, negative = (
            positive + max(goal.gains[graph], 0),
            negative - min(goal.gains[graph], 0),
        )
        graph_set += int(uniform(graph + 1) * 2**40)
    score = abs(2 * (positive - negative) - goal.total)
    if score > goal.leaders[-1]["score"] - TIE:
        _nominate(goal.leaders, score, node, edges, graph_set)

    bound = max(2 * positive - goal.total, 2 * negative + goal.total)  # the paper has −T twice
    return bool(bound > goal.leaders[-1]["score"] + TIE)


@inlined
def has_no_new_subset(goal: Goal, graphs: Ints) -> bool:
    """Whether the tree already has a pattern for every smaller set of these graphs."""
    return len(graphs) == 1 or bool(
        len(graphs) == 2 and goal.singled_out[graphs[0]] and goal.singled_out[graphs[1]]
    )


@inlined
def _nominate(leaders: Records, score: float, node: int, edges: int, graph_set: int) -> None:
    for leader in leaders:
        if leader["node"] and leader["graph_set"] == graph_set:
            if edges < leader["edges"]:
                leader["node"], leader["edges"] = node, edges
            return
    place = len(leaders)
    while place and score > leaders[place - 1]["score"] + TIE:
        place -= 1
        if place + 1 < len(leaders):
            leaders[place + 1] = leaders[place]
    if place < len(leaders):
        new = leaders[place]
        new["score"], new["node"], new["edges"], new["graph_set"] = score, node, edges, graph_set


@subroutine
def first_forced_order(index: SearchIndex, stack: Stack, depth: int, support: int) -> int:
    """The order of the first extension that every supergraph can take without losing a graph.

    Each set of graphs has a pattern that holds all such extensions, and that pattern's minimal code
    cannot skip one. So the extensions that come after it lead to no set of their own.
    """
    level, below = stack.levels[depth], stack.levels[depth + 1]
    embeddings, first = below["first_embedding"] - 1 - level["first_embedding"], 2**62
    for extension in stack.extensions[level["first_extension"] : below["first_extension"]]:
        if extension["support"] == support and extension["order"] < first:
            # A new vertex is safe only if its label is unique in its graph: otherwise a supergraph
            # may have used that vertex in some graphs, and not in others.
            backward, taken, safe = (
                extension["target"] < extension["source"],
                extension["last_step"],
                0,
            )
            while taken != END and (backward or index.is_unique[stack.steps[taken]["vertex"]]):
                taken, safe = stack.steps[taken]["previous"], safe + 1
            first = extension["order"] if safe == embeddings else first
    return int(first)
