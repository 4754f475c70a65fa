"""Patterns from molecules, back as chemistry."""

from rdkit import Chem

from skewlearn.graphs.patterns import Pattern
from skewstream.streams.formats.molecules import BONDS, ELEMENTS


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
    for element in pattern.vertices:
        atom = Chem.Atom(ELEMENTS.index(element))
        atom.SetNoImplicit(True)
        molecule.AddAtom(Chem.AtomFromSmarts(f"[#{atom.GetAtomicNum()}]") if queries else atom)
    for one, other, symbol in pattern.edges:
        molecule.AddBond(one, other, Chem.BondFromSmiles(symbol).GetBondType())
    molecule.UpdatePropertyCache(strict=False)
    return molecule.GetMol()
