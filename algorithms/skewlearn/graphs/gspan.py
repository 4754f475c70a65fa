"""gSpan's depth-first search of the DFS code tree (Yan and Han 2002).

The tree is kept, so a search can stop, get more room or a new goal, and go on.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Ints, Record, Records
from skewlearn.compiled import inlined, kernel, signed, subroutine
from skewlearn.graphs.bounds import Goal, first_forced_order, has_no_new_subset, is_promising
from skewlearn.graphs.dfs_code import Code, first_defeat, set_edge
from skewlearn.graphs.embeddings import Stack, Wanted, list_graphs, push_edge, push_vertex
from skewlearn.graphs.index import SearchIndex

DONE, NODES_FULL, LISTS_FULL, STACK_FULL, BUDGET_SPENT = range(5)
UNEXPANDED = -1

NODE = np.dtype(
    [
        ("first_graph", "i8"),  # in Tree.graphs
        ("support", "i4"),
        ("parent", "i4"),
        ("first_child", "i4"),  # children lie side by side
        ("children", "i4"),
        ("edges", "i4"),
        ("source", "i4"),  # the last edge of the code
        ("target", "i4"),
        ("kind", "i4"),  # or, for a single vertex, its label
        ("extension", "i4"),  # which of its parent's extensions it is
    ],
    align=True,
)
TALLY = np.dtype([("nodes", "i8"), ("graphs", "i8"), ("work", "i8")])


class Tree(NamedTuple):
    """Node 0 is the empty pattern, and its children are the single vertices."""

    nodes: Records
    graphs: Ints  # the graphs that hold each node's pattern
    tally: Records  # one record: the nodes and graphs in use, and the steps examined


class Limits(NamedTuple):
    min_count: int
    max_edges: int
    max_work: int  # 0 visits the tree without growing it
    keeps_rare: bool  # whether a pattern of one graph may be a leaf


@kernel
def explore(
    index: SearchIndex, tree: Tree, stack: Stack, code: Code, path: Ints, limits: Limits, goal: Goal
) -> int:
    """Visit the tree in depth-first order, and add the children that are missing."""
    node = 1 if tree.nodes[0]["children"] else 0
    while node:
        pattern = tree.nodes[node]
        path[pattern["edges"]] = node
        descend = pattern["edges"] < limits.max_edges
        if len(goal.leaders):
            graphs = tree.graphs[
                pattern["first_graph"] : pattern["first_graph"] + pattern["support"]
            ]
            descend &= is_promising(goal, node, pattern["edges"], graphs)
            descend &= pattern["first_child"] != UNEXPANDED or not has_no_new_subset(goal, graphs)
        if descend and pattern["first_child"] == UNEXPANDED and limits.max_work:
            if tree.tally[0]["work"] > limits.max_work:
                return BUDGET_SPENT
            if not _embed_path(index, tree, stack, code, path, pattern["edges"], limits):
                return STACK_FULL
            outcome = _add_children(index, tree, stack, code, node, limits, goal)
            if outcome != DONE:
                return outcome
        node = pattern["first_child"] if descend and pattern["children"] else _next(tree, node)
    return DONE


@inlined
def _next(tree: Tree, node: int) -> int:
    """The node after this one's subtree, or 0."""
    while node:
        parent = tree.nodes[tree.nodes[node]["parent"]]
        if node + 1 < parent["first_child"] + parent["children"]:
            return node + 1
        node = tree.nodes[node]["parent"]
    return 0


@inlined
def _embed_path(
    index: SearchIndex, tree: Tree, stack: Stack, code: Code, path: Ints, edges: int, limits: Limits
) -> bool:
    """Bring the stack and the code in line with the path, reusing the levels that already are."""
    for depth in range(edges + 1):
        level, pattern = stack.levels[depth], tree.nodes[path[depth]]
        if level["node"] == path[depth]:
            continue
        level["node"] = -1
        if depth == 0:
            fits = push_vertex(index, stack, pattern["kind"])
        else:
            chosen = _extension_of(stack, pattern)
            _write_edge(index, stack, code, depth - 1, chosen)
            wanted = Wanted(limits.min_count, signed(code.edges[0]["rank"]), limits.keeps_rare)
            fits = push_edge(index, stack, depth, chosen, wanted)
        if not fits:
            return False
        level["node"] = path[depth]
        tree.tally[0]["work"] += stack.levels[depth + 1]["first_step"] - level["first_step"]
    return True


@inlined
def _extension_of(stack: Stack, pattern: Record) -> int:
    """A level that is built again keeps extensions that were pruned, which moves the later ones."""
    place: int = stack.levels[pattern["edges"] - 1]["first_extension"] + pattern["extension"]
    while True:
        edge = stack.extensions[place]
        is_between = edge["source"] == pattern["source"] and edge["target"] == pattern["target"]
        if is_between and edge["kind"] == pattern["kind"]:
            return place
        place += 1


@inlined
def _write_edge(index: SearchIndex, stack: Stack, code: Code, place: int, extension: int) -> None:
    edge = stack.extensions[extension]
    kind = index.kinds[edge["kind"]]
    reverse_rank = index.kinds[kind["reverse"]]["rank"]
    set_edge(code, place, edge["source"], edge["target"], kind["rank"], reverse_rank)


@subroutine
def _add_children(
    index: SearchIndex, tree: Tree, stack: Stack, code: Code, node: int, limits: Limits, goal: Goal
) -> int:
    """Add the frequent extensions whose codes are minimal: all of them, or none."""
    pattern, tally = tree.nodes[node], tree.tally[0]
    depth, nodes_end, graphs_end = pattern["edges"], tally["nodes"], tally["graphs"]
    first = stack.levels[depth]["first_extension"]
    last_order = (
        first_forced_order(index, stack, depth, pattern["support"]) if len(goal.leaders) else 2**62
    )
    for extension in range(first, stack.levels[depth + 1]["first_extension"]):
        edge = stack.extensions[extension]
        if len(goal.leaders) and edge["support"] == 1:
            # One pattern for each graph is enough, and it need not be minimal.
            if goal.singled_out[edge["last_graph"]]:
                continue
        elif edge["support"] < limits.min_count or edge["order"] > last_order:
            continue
        else:
            _write_edge(index, stack, code, depth, extension)
            tally["work"] += depth * depth  # what the test costs, in steps
            defeat = first_defeat(code, depth + 1)
            if defeat < depth and not len(goal.leaders):
                edge["support"] = 0  # so that no child inherits it
            if defeat <= depth:
                continue
        if nodes_end == len(tree.nodes):
            return NODES_FULL
        if graphs_end + edge["support"] >= len(tree.graphs):
            return LISTS_FULL
        child = tree.nodes[nodes_end]
        child["first_graph"], child["support"] = graphs_end, edge["support"]
        child["parent"], child["first_child"], child["children"] = node, UNEXPANDED, 0
        child["edges"], child["extension"] = depth + 1, extension - first
        child["source"], child["target"], child["kind"] = (
            edge["source"],
            edge["target"],
            edge["kind"],
        )
        graphs_end = list_graphs(stack, extension, tree.graphs, graphs_end)
        nodes_end += 1
    pattern["first_child"], pattern["children"] = tally["nodes"], nodes_end - tally["nodes"]
    for child in tree.nodes[tally["nodes"] : nodes_end]:
        if len(goal.leaders) and child["support"] == 1:
            goal.singled_out[tree.graphs[child["first_graph"]]] = True
    tally["nodes"], tally["graphs"] = nodes_end, graphs_end
    return DONE
