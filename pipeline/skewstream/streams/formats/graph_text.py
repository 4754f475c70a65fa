"""Graphs written a vertex or an edge to a line.

gSpan text                   .nel
t # ID [CLASS]               n VERTEX LABEL
v VERTEX LABEL               e VERTEX VERTEX [LABEL]
e VERTEX VERTEX [LABEL]      g ID
                             x CLASS
"""

from collections.abc import Callable, Iterator

from skewlearn.graphs.batch import GraphBuilder, MalformedGraph
from skewstream.errors import InputError
from skewstream.streams.files import File, open_text
from skewstream.streams.formats.records import GRAPHS_PER_BLOCK, Block, ReadOptions, text_fields


class _Graphs:
    """The graphs of one block, with the line on which each starts."""

    def __init__(self) -> None:
        self.builder = GraphBuilder()
        self.lines: list[int] = []
        self.ids: list[str | None] = []
        self.classes: list[str | None] = []

    def begin(self, line: int, name: str | None = None, label: str | None = None) -> None:
        self.end()
        self.lines.append(line)
        self.ids.append(name)
        self.classes.append(label)

    @property
    def is_open(self) -> bool:
        return len(self.lines) > len(self.builder)

    def end(self) -> None:
        if self.is_open:
            self.builder.end_graph()

    def block(self, file: File) -> Block:
        self.end()
        try:
            return Block(text_fields(id=self.ids, label=self.classes), self.builder.batch())
        except MalformedGraph as fault:
            line = self.lines[fault.position]
            raise InputError(f"{file}, graph at line {line}: {fault.problem}") from None


def read_gspan(file: File, options: ReadOptions) -> Iterator[Block]:
    return _read(file, _take_gspan_line, may_end_open=True)


def read_nel(file: File, options: ReadOptions) -> Iterator[Block]:
    return _read(file, _take_nel_line, may_end_open=False)


def _take_gspan_line(graphs: _Graphs, words: list[str], number: int) -> None:
    match words:
        case ["v" | "V", vertex, *label] if label and graphs.is_open:
            graphs.builder.add_vertex(vertex, " ".join(label))
        case ["t" | "T", "#", "-1"]:
            graphs.end()
        case ["t" | "T", "#", name, *rest]:
            # gSpan's own output puts "* support" where a class would be.
            graphs.begin(number, name, rest[0] if rest and rest[0] != "*" else None)
        case _:
            raise _unexpected(words, "'t # ID', then 'v ID LABEL' and 'e ID ID LABEL'")


def _take_nel_line(graphs: _Graphs, words: list[str], number: int) -> None:
    if words[0].lower() in ("n", "v", "g") and not graphs.is_open:
        graphs.begin(number)
    match words:
        case ["n" | "N" | "v" | "V", vertex, *label]:
            graphs.builder.add_vertex(vertex, " ".join(label))
        case ["g" | "G", *name]:
            graphs.ids[-1] = " ".join(name)
            graphs.end()
        case ["x" | "X", label] if graphs.lines and graphs.classes[-1] is None:
            graphs.classes[-1] = label
            graphs.end()
        case _:
            raise _unexpected(words, "'n ID LABEL', 'e ID ID LABEL', 'g NAME' or 'x CLASS'")


def _read(
    file: File, take_line: Callable[[_Graphs, list[str], int], None], may_end_open: bool
) -> Iterator[Block]:
    graphs = _Graphs()
    with open_text(file) as text:
        for number, line in enumerate(text, 1):
            words = line.split()
            if not words or words[0][0] in "#%":
                continue
            starts_graph = words[0] in ("t", "T") or (words[0] in ("n", "N") and not graphs.is_open)
            if starts_graph and len(graphs.lines) >= GRAPHS_PER_BLOCK:
                yield graphs.block(file)
                graphs = _Graphs()
            try:
                if words[0] in ("e", "E") and len(words) > 2 and graphs.is_open:
                    graphs.builder.add_edge(words[1], words[2], " ".join(words[3:]))
                else:
                    take_line(graphs, words, number)
            except MalformedGraph as fault:
                raise InputError(f"{file}, line {number}: {fault.problem}") from None
    if graphs.is_open and not may_end_open:
        raise InputError(f"{file} ends inside the graph at line {graphs.lines[-1]}")
    yield graphs.block(file)


def _unexpected(words: list[str], forms: str) -> MalformedGraph:
    return MalformedGraph(0, f"expected {forms}, but found {' '.join(words)[:60]!r}")
