"""Where the patterns on the search's current path occur, and how each occurrence can grow.

Level d holds the pattern of d edges: its *embeddings*, its candidate *extensions* by one edge, and
its *steps*, each of which grows one embedding by one extension. The steps of an extension become
the next level's embeddings. A new embedding looks only at the neighbours of its newest vertex and
inherits every other step from its parent, as Gaston does (Nijssen and Kok 2004). An inherited step
that reaches the newest vertex closes a cycle, so it turns into a backward edge.
"""

from typing import NamedTuple

import numpy as np

from skewlearn.arrays import Ints, Record, Records
from skewlearn.compiled import inlined, prefetch, signed, subroutine, unsigned
from skewlearn.graphs.dfs_code import MAX_EDGES, edge_order
from skewlearn.graphs.index import SearchIndex

END = np.uint32(2**32 - 1)  # of a linked list
ONE = unsigned(1)
BATCH = 64  # embeddings

LEVEL = np.dtype(
    [
        ("node", "i8"),  # the pattern, in the search tree
        ("rightmost", "i8"),  # its newest vertex
        ("first_extension", "i8"),
        ("first_embedding", "i8"),
        ("first_step", "i8"),
    ]
)
EXTENSION = np.dtype(
    [
        ("order", "i8"),
        ("source", "i4"),
        ("target", "i4"),
        ("kind", "i4"),
        ("support", "u4"),
        ("last_graph", "u4"),
        ("last_step", "u4"),
    ]
)
EMBEDDING = np.dtype(
    [
        ("used", "u8"),  # a bit for each vertex, modulo 64
        ("vertex", "u4"),  # the newest
        ("parent", "u4"),
        ("graph", "u4"),
        ("first_step", "u4"),
    ]
)
STEP = np.dtype([("extension", "u4"), ("vertex", "u4"), ("embedding", "u4"), ("previous", "u4")])
ERRAND = np.dtype(  # what a new embedding has to look through
    [(name, "u4") for name in ("first_step", "end_step", "first_arc", "arcs", "bits_are_shared")]
)


class Wanted(NamedTuple):
    min_count: int
    min_rank: int
    keeps_rare: bool  # whether extensions below `min_count` are of any use


class Stack(NamedTuple):
    """Each level's records lie end to end, up to where the next level's begin."""

    levels: Records
    extensions: Records
    heirs: Ints  # [e, 0] is what extension e becomes one level down; [e, 1] if it closes a cycle
    embeddings: Records
    steps: Records
    errands: Records  # for one batch


def empty_stack(size: int) -> Stack:
    levels = np.zeros(MAX_EDGES + 2, LEVEL)
    levels["node"] = -1
    return Stack(
        levels,
        np.empty(size // 4, EXTENSION),
        np.empty((size // 4, 2), np.uint32),
        np.empty(size // 2, EMBEDDING),
        np.empty(size, STEP),
        np.empty(BATCH, ERRAND),
    )


@subroutine
def push_vertex(index: SearchIndex, stack: Stack, label: int) -> bool:
    """Make level 0 the pattern of one vertex. False if the stack is too small."""
    first, count = (
        index.first_vertex[label],
        index.first_vertex[label + 1] - index.first_vertex[label],
    )
    kinds = index.first_kind[label + 1] - index.first_kind[label]
    if count >= len(stack.embeddings) or kinds > len(stack.extensions):
        return False
    stack.levels[0]["rightmost"] = 0
    stack.levels[1]["first_extension"] = _offer_kinds(
        index, stack, 0, 0, index.first_kind[label], label
    )
    step = unsigned(0)
    for place in range(unsigned(count)):
        vertex, new = index.vertices[first + place], stack.embeddings[place]
        new["used"], new["vertex"], new["parent"] = _bit(vertex), vertex, END
        new["graph"], new["first_step"] = index.graph_of[vertex], step
        _look_up_arcs(index, stack.errands[0], new)
        if step + stack.errands[0]["arcs"] >= len(stack.steps):
            return False
        step = _step_outwards(
            index, stack, stack.errands[0], place, step, -index.first_kind[label], 0
        )
    _tally(stack, 0, step)
    _close_level(stack, 0, count, step)
    return True


@subroutine
def push_edge(index: SearchIndex, stack: Stack, depth: int, chosen: int, wanted: Wanted) -> bool:
    """Make level `depth` from an extension of the level above. False if the stack is too small."""
    min_count, min_rank, _ = wanted
    level, edge = stack.levels[depth], stack.extensions[chosen]
    forward = edge["target"] > edge["source"]
    label = index.kinds[edge["kind"]]["head_label"]
    first_kind, inheritable = index.first_kind[label], level["first_extension"]
    if 3 * inheritable + index.first_kind[label + 1] - first_kind > len(stack.extensions):
        return False
    level["rightmost"] = max(edge["source"], edge["target"])
    while first_kind < index.first_kind[label + 1] and index.kinds[first_kind]["rank"] < min_rank:
        first_kind += 1
    first_own = end = _inherit_extensions(index, stack, depth, chosen, min_count)
    if forward:
        end = _offer_kinds(index, stack, first_own, level["rightmost"], first_kind, label)
    stack.levels[depth + 1]["first_extension"] = end

    place, step = unsigned(level["first_embedding"]), unsigned(level["first_step"])
    taken, graphs_left = edge["last_step"], signed(edge["support"])
    while taken != END and not _is_hopeless(stack, depth, graphs_left, wanted):
        if place + BATCH + 2 >= len(stack.embeddings):
            return False
        taken, count, most, graphs = _gather(index, stack, taken, place)
        if step + most > len(stack.steps):
            return False
        first_step, graphs_left = step, graphs_left - graphs
        for errand in stack.errands[:count]:
            stack.embeddings[place]["first_step"] = step
            step = _inherit_steps(stack, errand, place, step)
            if forward:
                step = _step_outwards(
                    index, stack, errand, place, step, first_own - first_kind, first_own
                )
            place += ONE
        _tally(stack, first_step, step)
    _close_level(stack, depth, place, step)
    return True


@inlined
def _is_hopeless(stack: Stack, depth: int, graphs_left: int, wanted: Wanted) -> bool:
    """Whether no extension can still become frequent, as in half of all patterns."""
    lacking = wanted.min_count - graphs_left
    if lacking <= 0 or wanted.keeps_rare:
        return False
    first, end = stack.levels[depth]["first_extension"], stack.levels[depth + 1]["first_extension"]
    for extension in stack.extensions[first:end]:  # noqa: SIM110 (numba has no generators)
        if extension["support"] >= lacking:
            return False
    return True


@inlined
def _gather(index: SearchIndex, stack: Stack, taken: int, place: int) -> tuple[int, int, int, int]:
    """Turn a batch of steps into embeddings. In a loop of their own, the cache misses overlap.

    Returns the next step, the embeddings made, the most steps they take and the graphs they finish.
    """
    count = most = graphs = unsigned(0)
    graph = stack.embeddings[stack.steps[taken]["embedding"]]["graph"]
    while taken != END and count < BATCH:
        origin, new, errand = (
            stack.steps[taken],
            stack.embeddings[place + count],
            stack.errands[count],
        )
        parent, vertex = stack.embeddings[origin["embedding"]], origin["vertex"]
        new["used"], new["vertex"] = parent["used"] | _bit(vertex), vertex
        new["parent"], new["graph"] = origin["embedding"], parent["graph"]
        errand["first_step"] = parent["first_step"]
        errand["end_step"] = stack.embeddings[origin["embedding"] + ONE]["first_step"]
        _look_up_arcs(index, errand, new)
        most += unsigned(errand["end_step"] - errand["first_step"]) + errand["arcs"]
        graphs, graph = graphs + unsigned(parent["graph"] != graph), parent["graph"]
        taken, count = origin["previous"], count + ONE
    return taken, count, most + ONE, signed(graphs)


@inlined
def _look_up_arcs(index: SearchIndex, errand: Record, embedding: Record) -> None:
    errand["first_arc"] = first = index.arcs.first_arc[embedding["vertex"]]
    errand["arcs"] = index.arcs.first_arc[embedding["vertex"] + ONE] - first
    errand["bits_are_shared"] = index.graph_size[embedding["graph"]] > 64
    prefetch(index.arcs.head, first)
    prefetch(index.arcs.tag, first)


@inlined
def _inherit_extensions(
    index: SearchIndex, stack: Stack, depth: int, chosen: int, min_count: int
) -> int:
    """Pass down the frequent extensions that may follow the chosen one in a minimal code."""
    edge, rightmost = stack.extensions[chosen], stack.levels[depth]["rightmost"]
    end: int = stack.levels[depth]["first_extension"]
    for sibling in range(stack.levels[depth - 1]["first_extension"], end):
        old = stack.extensions[sibling]
        stack.heirs[sibling, 0] = stack.heirs[sibling, 1] = END
        if old["support"] < min_count or old["order"] < edge["order"]:
            continue
        if old["target"] > old["source"]:
            stack.heirs[sibling, 0] = end
            end = _offer(index, stack, end, old["source"], rightmost + 1, old["kind"])
            if edge["target"] > edge["source"] != old["source"]:
                stack.heirs[sibling, 1] = end
                reverse = index.kinds[old["kind"]]["reverse"]
                end = _offer(index, stack, end, rightmost, old["source"], reverse)
        elif old["target"] != edge["target"]:
            # A backward step holds the rightmost vertex, which a backward edge leaves in place.
            stack.heirs[sibling, 1] = end
            end = _offer(index, stack, end, old["source"], old["target"], old["kind"])
    return end


@inlined
def _offer_kinds(
    index: SearchIndex, stack: Stack, end: int, source: int, first_kind: int, label: int
) -> int:
    for kind in range(first_kind, index.first_kind[label + 1]):
        end = _offer(index, stack, end, source, source + 1, kind)
    return end


@inlined
def _offer(
    index: SearchIndex, stack: Stack, place: int, source: int, target: int, kind: int
) -> int:
    new = stack.extensions[place]
    new["order"] = edge_order(source, target, index.kinds[kind]["rank"])
    new["source"], new["target"], new["kind"] = source, target, kind
    new["support"], new["last_graph"], new["last_step"] = 0, END, END
    return place + 1


@inlined
def _inherit_steps(stack: Stack, errand: Record, place: int, step: int) -> int:
    # Here and below a step is always written, and kept by moving on: a branch would be a coin toss.
    vertex = stack.embeddings[place]["vertex"]
    for inherited in range(errand["first_step"], errand["end_step"]):
        old, new = stack.steps[inherited], stack.steps[step]
        heir = stack.heirs[old["extension"], unsigned(old["vertex"] == vertex)]
        new["extension"], new["vertex"], new["embedding"] = heir, old["vertex"], place
        step += unsigned(heir != END)
    return step


@inlined
def _step_outwards(
    index: SearchIndex, stack: Stack, errand: Record, place: int, step: int, shift: int, first: int
) -> int:
    """An arc's kind plus `shift` is its extension, unless that comes before the `first`."""
    embedding, arcs = stack.embeddings[place], index.arcs
    used, bits_are_shared = embedding["used"], errand["bits_are_shared"]
    for arc in range(unsigned(errand["first_arc"]), unsigned(errand["first_arc"] + errand["arcs"])):
        head, extension, new = arcs.head[arc], arcs.tag[arc] + shift, stack.steps[step]
        free = used & _bit(head) == 0
        if bits_are_shared and not free:
            free = not _holds(stack, embedding, head)
        new["extension"], new["vertex"], new["embedding"] = extension, head, place
        step += unsigned(free & (extension >= first))
    return step


@inlined
def _holds(stack: Stack, embedding: Record, vertex: int) -> bool:
    while embedding["vertex"] != vertex and embedding["parent"] != END:
        embedding = stack.embeddings[embedding["parent"]]
    return bool(embedding["vertex"] == vertex)


@inlined
def _bit(vertex: int) -> int:
    return ONE << unsigned(vertex & 63)


@inlined
def _tally(stack: Stack, first: int, end: int) -> None:
    """Count each extension's graphs and link its steps."""
    for place in range(unsigned(first), end):
        step = stack.steps[place]
        extension = stack.extensions[step["extension"]]
        graph = stack.embeddings[step["embedding"]]["graph"]
        extension["support"] += graph != extension["last_graph"]
        step["previous"] = extension["last_step"]
        extension["last_graph"], extension["last_step"] = graph, place


@inlined
def _close_level(stack: Stack, depth: int, embeddings_end: int, steps_end: int) -> None:
    stack.embeddings[embeddings_end]["first_step"] = steps_end  # ends the last embedding's steps
    below = stack.levels[depth + 1]
    below["node"], below["first_embedding"], below["first_step"] = -1, embeddings_end + 1, steps_end


@inlined
def list_graphs(stack: Stack, extension: int, graphs: Ints, end: int) -> int:
    """Append the graphs that hold an extension. One place past them is overwritten."""
    taken, last_graph = stack.extensions[extension]["last_step"], END
    while taken != END:
        graph = stack.embeddings[stack.steps[taken]["embedding"]]["graph"]
        graphs[end] = graph
        end += graph != last_graph
        taken, last_graph = stack.steps[taken]["previous"], graph
    return end
