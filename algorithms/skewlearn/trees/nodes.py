"""The shape of all trees of a forest, in one pool of nodes.

Every test is binary: is the value inside an interval? A split by category is a balanced run of such
tests. The interval is the lighter side, so a missing value, or a category that is newer than the
test, goes to the heavier one.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Floats, Ints, Records
from skewlearn.compiled import inlined, signed, subroutine, unsigned
from skewlearn.trees.splits import Branches
from skewlearn.trees.statistics import Statistics, reset

NO_SLOT = -1

NODE = np.dtype(
    [
        ("low", "f8"),
        ("high", "f8"),
        ("feature", "u4"),
        ("outside", "u4"),  # a child; the other is the next node. A leaf is its own child.
        ("slot", "i4"),  # of its statistics
        ("tree", "u4"),
        ("born", "i8"),  # by its tree's clock. Only CVFDT uses the fields after this.
        ("alternate", "i8"),  # the root of a rival subtree, or −1
        ("alternate_lead", "i8"),  # how many more examples the rival has got right in this trial
        ("trials", "i8"),
    ]
)
TREE = np.dtype([("root", "i8"), ("slots", "i8"), ("clock", "i8")])


class Pool(NamedTuple):
    nodes: Records
    trees: Records
    free_pairs: Ints  # a stack of unused pairs of nodes; its first element is its height
    free_slots: Ints  # the same for slots


@inlined
def take(stack: Ints) -> int:
    stack[0] -= 1
    return int(stack[stack[0] + 1])


@inlined
def give(stack: Ints, item: int) -> None:
    stack[0] += 1
    stack[stack[0]] = item


@inlined
def is_leaf(pool: Pool, node: int) -> bool:
    return bool(pool.nodes[node]["outside"] == node)


@inlined
def child(pool: Pool, node: int, value: float) -> int:
    test = pool.nodes[node]
    return unsigned(test["outside"]) + unsigned((test["low"] <= value) & (value <= test["high"]))


@inlined
def descend(pool: Pool, node: int, values: Floats) -> int:
    while not is_leaf(pool, node):
        node = child(pool, node, values[pool.nodes[node]["feature"]])
    return node


@inlined
def descend_together(pool: Pool, root: int, values: Floats, reached: Ints) -> None:
    """Move rows down a level at a time. The processor overlaps them, and guesses no branches.

    Each row's leaf is left in reached[0]. The rows that are still moving are listed in reached[1].
    """
    for row in range(len(values)):
        reached[0, row], reached[1, row] = root, row
    moving = unsigned(len(values))
    while moving:
        count, moving = moving, unsigned(0)
        for place in range(count):
            row = reached[1, place]
            node = child(pool, reached[0, row], values[row, pool.nodes[reached[0, row]]["feature"]])
            reached[0, row], reached[1, moving] = node, row
            moving += unsigned(not is_leaf(pool, node))


@subroutine
def plant(pool: Pool, stats: Statistics, tree: int, inherited: Floats) -> int:
    """A new root for a tree or a subtree."""
    root = take(pool.free_pairs)
    _make_bare(pool, root, tree)
    _make_bare(pool, root + 1, tree)
    _give_slot(pool, stats, root, inherited)
    return root


@subroutine
def split(
    pool: Pool, stats: Statistics, top: int, feature: int, branches: Branches, count: int
) -> None:
    """Put `count` new leaves below a leaf, which keeps its slot."""
    highest = branches.bounds[count - 1]
    for branch in range(count):
        node, first, end = top, 0, count
        while end - first > 1:
            middle = (first + end) // 2
            if is_leaf(pool, node):
                lighter_first = (
                    branches.weights[first:middle].sum() < branches.weights[middle:end].sum()
                )
                _set_test(
                    pool, node, feature, (branches.bounds[middle - 1], highest), lighter_first
                )
            goes_first = branch < middle
            node = signed(child(pool, node, -np.inf if goes_first else highest))
            first, end = (first, middle) if goes_first else (middle, end)
        _give_slot(pool, stats, node, branches.weights[branch])


@inlined
def threshold_of(pool: Pool, node: int) -> float:
    test = pool.nodes[node]
    return float(test["high"] if test["low"] == -np.inf else test["low"])


@subroutine
def discard(pool: Pool, pair: int) -> None:
    """Free a pair of nodes and all below them. The stack of free pairs serves as the queue."""
    give(pool.free_pairs, pair)
    place = pool.free_pairs[0]
    while place <= pool.free_pairs[0]:
        for node in range(pool.free_pairs[place], pool.free_pairs[place] + 2):
            release_slot(pool, node)
            if not is_leaf(pool, node):
                give(pool.free_pairs, pool.nodes[node]["outside"])
            if pool.nodes[node]["alternate"] >= 0:
                give(pool.free_pairs, pool.nodes[node]["alternate"])
        place += 1


@subroutine
def transplant(pool: Pool, node: int) -> None:
    """Put a node's alternate, which is never a leaf, in its place."""
    alternate = pool.nodes[node]["alternate"]
    discard(pool, signed(pool.nodes[node]["outside"]))
    release_slot(pool, node)
    pool.nodes[node] = pool.nodes[alternate]
    give(pool.free_pairs, alternate)


@inlined
def release_slot(pool: Pool, node: int) -> None:
    if pool.nodes[node]["slot"] != NO_SLOT:
        give(pool.free_slots, pool.nodes[node]["slot"])
        pool.trees[pool.nodes[node]["tree"]]["slots"] -= 1
        pool.nodes[node]["slot"] = NO_SLOT


@inlined
def _set_test(
    pool: Pool, node: int, feature: int, bounds: tuple[float, float], lighter_first: bool
) -> None:
    test, pair, (bound, highest) = pool.nodes[node], take(pool.free_pairs), bounds
    test["low"] = -np.inf if lighter_first else np.nextafter(bound, np.inf)
    test["high"] = bound if lighter_first else highest
    test["feature"], test["outside"] = feature, pair
    _make_bare(pool, pair, test["tree"])
    _make_bare(pool, pair + 1, test["tree"])


@inlined
def _make_bare(pool: Pool, node: int, tree: int) -> None:
    leaf = pool.nodes[node]
    leaf["low"], leaf["high"], leaf["feature"], leaf["outside"] = np.inf, -np.inf, 0, node
    leaf["slot"], leaf["tree"] = NO_SLOT, tree
    leaf["born"], leaf["alternate"] = pool.trees[tree]["clock"], -1


@inlined
def _give_slot(pool: Pool, stats: Statistics, node: int, inherited: Floats) -> None:
    pool.nodes[node]["slot"] = slot = take(pool.free_slots)
    pool.trees[pool.nodes[node]["tree"]]["slots"] += 1
    reset(stats, slot, inherited)
