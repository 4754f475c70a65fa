"""Patterns as text and, if they come from molecules, as chemistry."""

from functools import lru_cache

from rdkit import Chem

from skewlearn.graphs.patterns import Pattern
from skewstream.streams.formats.molecules import BONDS, ELEMENTS


@lru_cache(maxsize=2**14)
def pattern_text(pattern: Pattern) -> str:
    return as_smarts(pattern) or edges_in_words(pattern)


def edges_in_words(pattern: Pattern) -> str:
    """A vertex in brackets has no other edges."""
    names = [f"[{name}]" if v < pattern.closed else name for v, name in enumerate(pattern.vertices)]
    return (
        ", ".join(f"{names[a]} -{label}- {names[b]}" for a, b, label in pattern.edges) or names[0]
    )


def as_smarts(pattern: Pattern) -> str | None:
    """None unless all labels are elements and bonds."""
    labels_fit = set(pattern.vertices) <= set(ELEMENTS) and {
        edge[2] for edge in pattern.edges
    } <= set(BONDS)
    return Chem.MolToSmarts(_build(pattern, queries=True)) if labels_fit else None


def as_fragment(pattern: Pattern) -> Chem.Mol | None:
    """For drawing: no hydrogens are implied, since a pattern says nothing of them."""
    return _build(pattern, queries=False) if as_smarts(pattern) else None


def _build(pattern: Pattern, queries: bool) -> Chem.Mol:
    molecule = Chem.RWMol()
    for vertex, element in enumerate(pattern.vertices):
        degree = sum(vertex in edge[:2] for edge in pattern.edges)
        closure = f"D{degree}" if vertex < pattern.closed else ""
        atom = Chem.Atom(ELEMENTS.index(element))
        atom.SetNoImplicit(True)
        molecule.AddAtom(
            Chem.AtomFromSmarts(f"[#{atom.GetAtomicNum()}{closure}]") if queries else atom
        )
    for one, other, symbol in pattern.edges:
        molecule.AddBond(one, other, Chem.BondFromSmiles(symbol).GetBondType())
    molecule.UpdatePropertyCache(strict=False)
    return molecule.GetMol()
