"""DFS codes and the test for the minimal one (Yan and Han 2002, section 2).

A code lists a pattern's edges as (source, target, kind), with vertices numbered as a depth-first
walk meets them. An edge is *forward* if it brings in its target, and otherwise *backward*. Of a
pattern's many codes the search keeps the smallest, and so meets each pattern once.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Ints, Records
from skewlearn.compiled import inlined, subroutine

MAX_EDGES = 255  # in a pattern
FORWARD = 1 << 48

CODE_EDGE = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("rank", "i4"),
        ("reverse_rank", "i4"),
        ("rightmost", "i4"),  # the newest vertex before this edge
        ("cursor", "i4"),  # the next neighbour that the rival walk tries for this edge
    ]
)
CODE_VERTEX = np.dtype(
    [
        ("parent", "i4"),
        ("degree", "i4"),
        ("visited", "i4"),  # the pattern vertex that the rival walk gives this number
        ("number", "i4"),  # the inverse: the number that the rival walk gives this vertex, or -1
    ]
)


class Code(NamedTuple):
    """The code under test, with its pattern as neighbour lists."""

    edges: Records
    vertices: Records
    neighbours: Ints  # [vertex, i] is (the i-th neighbour, the rank of the arc to it)


def empty_code() -> Code:
    size = MAX_EDGES + 1
    neighbours = np.empty((size, size, 2), np.int32)
    return Code(np.zeros(size, CODE_EDGE), np.zeros(size, CODE_VERTEX), neighbours)


@inlined
def edge_order(source: int, target: int, rank: int) -> int:
    """Sort key of the edges that can extend one code: backward first, then deepest source first."""
    if target < source:
        return (int(target) << 32) + int(rank)
    return FORWARD + (int(MAX_EDGES - source) << 32) + int(rank)


@inlined
def set_edge(code: Code, place: int, source: int, target: int, rank: int, reverse: int) -> None:
    edge = code.edges[place]
    edge["source"], edge["target"] = source, target
    edge["rank"], edge["reverse_rank"] = rank, reverse


@subroutine
def first_defeat(code: Code, length: int) -> int:
    """A place at which another walk over the first `length` edges is smaller, or else `length`.

    A walk that wins before the last place also beats every code that grows from the same prefix
    and holds the last edge.
    """
    first_rank = code.edges[0]["rank"]
    for place in range(length):
        if min(code.edges[place]["rank"], code.edges[place]["reverse_rank"]) < first_rank:
            return 0
    size, defeat = _list_neighbours(code, length), length
    for start in range(size):
        if _starts_with(code, start, first_rank):
            defeat = _smaller_walk(code, length, start)
            if defeat < length:
                break
    return defeat


@inlined
def _list_neighbours(code: Code, length: int) -> int:
    size = 1
    code.vertices[0]["degree"], code.vertices[0]["number"] = 0, -1
    for place in range(length):
        edge = code.edges[place]
        edge["rightmost"] = size - 1
        if edge["target"] == size:
            new = code.vertices[size]
            new["parent"], new["degree"], new["number"] = edge["source"], 0, -1
            size += 1
        _add_neighbour(code, edge["source"], edge["target"], edge["rank"])
        _add_neighbour(code, edge["target"], edge["source"], edge["reverse_rank"])
    return size


@inlined
def _add_neighbour(code: Code, vertex: int, neighbour: int, rank: int) -> None:
    degree = code.vertices[vertex]["degree"]
    code.neighbours[vertex, degree, 0], code.neighbours[vertex, degree, 1] = neighbour, rank
    code.vertices[vertex]["degree"] = degree + 1


@inlined
def _starts_with(code: Code, vertex: int, rank: int) -> bool:
    found = False
    for i in range(code.vertices[vertex]["degree"]):
        found |= code.neighbours[vertex, i, 1] == rank
    return found


@inlined
def _smaller_walk(code: Code, length: int, start: int) -> int:
    """Backtrack through the walks from `start` that tie with the code so far."""
    code.vertices[0]["visited"], code.vertices[start]["number"] = start, 0
    place, arriving = 0, True
    while place >= 0:
        edge = code.edges[place]
        forward = edge["target"] > edge["source"]
        if arriving:
            difference = _smallest_next_edge(code, place) - edge_order(
                edge["source"], edge["target"], edge["rank"]
            )
            if difference < 0:
                return place
            edge["cursor"] = 0
            tied = difference == 0 and place + 1 < length
            arriving = tied and (not forward or _take_forward_edge(code, place))
        elif forward:
            code.vertices[code.vertices[edge["target"]]["visited"]]["number"] = -1
            arriving = _take_forward_edge(code, place)
        place += 1 if arriving else -1
    code.vertices[start]["number"] = -1
    return length


@inlined
def _smallest_next_edge(code: Code, place: int) -> int:
    """The order of the smallest edge that the rival walk can take next."""
    rightmost = source = code.edges[place]["rightmost"]
    last = code.edges[max(place - 1, 0)]
    closed_up_to = last["target"] if last["target"] < last["source"] else -1
    smallest = none = 2 * FORWARD
    while smallest == none:
        vertex, parent = code.vertices[source]["visited"], code.vertices[source]["parent"]
        for i in range(code.vertices[vertex]["degree"]):
            number = code.vertices[code.neighbours[vertex, i, 0]]["number"]
            rank = code.neighbours[vertex, i, 1]
            if number < 0:
                smallest = min(smallest, edge_order(source, rightmost + 1, rank))
            elif source == rightmost and closed_up_to < number != parent:
                smallest = min(smallest, edge_order(source, number, rank))
        source = parent
    return smallest


@inlined
def _take_forward_edge(code: Code, place: int) -> bool:
    """Give the edge's target number to the next unvisited neighbour that ties, if there is one."""
    edge = code.edges[place]
    vertex = code.vertices[edge["source"]]["visited"]
    for i in range(edge["cursor"], code.vertices[vertex]["degree"]):
        neighbour = code.neighbours[vertex, i, 0]
        if code.neighbours[vertex, i, 1] == edge["rank"] and code.vertices[neighbour]["number"] < 0:
            edge["cursor"] = i + 1
            code.vertices[neighbour]["number"] = edge["target"]
            code.vertices[edge["target"]]["visited"] = neighbour
            return True
    return False
