"""Molecule-like graphs whose class is set by planted motifs."""

import random
from itertools import combinations, permutations

import numpy as np

from skewlearn.arrays import Ints
from skewlearn.graphs.batch import GraphBatch, GraphBuilder
from skewlearn.graphs.patterns import Pattern
from skewlearn.settings import require_choice, require_number, require_share
from skewstream.streams.generators.generated import GeneratedStream, concept_at, even_drifts

SKELETON_ATOMS = "CCCCCCCCCCCCCCNNNOOS"
MOTIF_ATOMS = "NOSP"
SKELETON_SIZES = (10, 22)
MOTIFS = 6  # two for each concept, in turn
DECOY_RATE = 0.35  # how often a motif of another concept turns up, in either class
DRIFT_WIDTHS = {"sudden": 0.0, "gradual": 0.5}


class Motifs(GeneratedStream):
    """Each graph is a random skeleton with a few rings, and with motifs attached.

    A concept has two motifs. Each positive graph holds one or both. A negative graph holds one only
    by `overlap`, but often holds look-alikes that have the same atoms in another order. The motifs
    of the other concepts occur in both classes alike.

    Parameters
    ----------
    positive_rate : the share of positive graphs.
    drift : `sudden`, or `gradual`, which mixes two concepts for half of a concept's span.
    drifts : how many times the concept changes, at even intervals.
    overlap : the chance that a negative graph holds a motif of the current concept.
    """

    block_size = 250

    def __init__(
        self,
        length: int = 10_000,
        positive_rate: float = 0.1,
        drift: str = "sudden",
        drifts: int = 1,
        overlap: float = 0.2,
        seed: int = 0,
    ) -> None:
        require_share("positive_rate", positive_rate)
        require_choice("drift", drift, DRIFT_WIDTHS)
        require_number("overlap", overlap, high=1)
        self.positive_rate, self.overlap = positive_rate, overlap
        changes = even_drifts(length, drifts, DRIFT_WIDTHS[drift])
        settings = positive_rate, overlap, changes
        self._describe(
            settings, length, seed, kind="graphs", classes=(0, 1), chunk_size=500, drifts=changes
        )
        self._motifs, self._look_alikes = _draw_motifs(random.Random(seed))

    def planted(self, concept: int) -> list[Pattern]:
        """The motifs that mark the positive class after this many drifts."""
        first = 2 * concept % MOTIFS
        return self._motifs[first : first + 2]

    def _generate(self, times: Ints, rng: np.random.Generator) -> tuple[GraphBatch, Ints]:
        codes = (rng.random(len(times)) < self.positive_rate).astype(np.int32)
        concepts = concept_at(times, self.info.drifts, rng)
        draw, builder = random.Random(int(rng.integers(2**63))), GraphBuilder()
        for code, concept in zip(codes.tolist(), concepts.tolist(), strict=True):
            size = _add_skeleton(builder, draw)
            for part in self._parts_of_graph(code, self.planted(concept), draw):
                _attach(builder, part, draw.randrange(size))
            builder.end_graph()
        return builder.batch(), codes

    def _parts_of_graph(
        self, code: int, planted: list[Pattern], draw: random.Random
    ) -> list[Pattern]:
        parts = [m for m in self._motifs if m not in planted and draw.random() < DECOY_RATE]
        if code:
            return parts + draw.choice([planted[:1], planted[1:], planted])
        motif = draw.choice(planted)
        return [*parts, motif if draw.random() < self.overlap else self._look_alikes[motif]]


def _draw_motifs(draw: random.Random) -> tuple[list[Pattern], dict[Pattern, Pattern]]:
    """Chains of four atoms with one double bond, each paired with a reordering of itself."""
    chains = [
        Pattern(atoms, ((0, 1, "-"), (1, 2, "="), (2, 3, "-")))
        for atoms in permutations(MOTIF_ATOMS)
    ]
    pairs = [
        [chain for chain in chains if chain.vertices[1:3] == middle]
        for middle in combinations(MOTIF_ATOMS, 2)
    ]
    shuffled = [draw.sample(pair, 2) for pair in draw.sample(pairs, MOTIFS)]
    return [motif for motif, _ in shuffled], {pair[0]: pair[1] for pair in shuffled}


def _add_skeleton(builder: GraphBuilder, draw: random.Random) -> int:
    size, parents = draw.randint(*SKELETON_SIZES), [0]
    for vertex, atom in enumerate(draw.choices(SKELETON_ATOMS, k=size)):
        builder.add_vertex(vertex, atom)
    for vertex in range(1, size):
        parents.append(vertex - 1 if draw.random() < 0.75 else draw.randrange(vertex))
        builder.add_edge(parents[vertex], vertex, "=" if draw.random() < 0.2 else "-")
    for vertex in draw.sample(range(size), 2):
        ancestors = [vertex]
        while len(ancestors) < 6 and ancestors[-1]:
            ancestors.append(parents[ancestors[-1]])
        if len(ancestors) >= 5:
            builder.add_edge(vertex, ancestors[-1], "-")
    return size


def _attach(builder: GraphBuilder, part: Pattern, anchor: int) -> None:
    first = len(builder.vertices)
    for vertex, atom in enumerate(part.vertices, first):
        builder.add_vertex(vertex, atom)
    for one, other, bond in part.edges:
        builder.add_edge(first + one, first + other, bond)
    builder.add_edge(anchor, first, "-")
