"""Molecules from SMILES and SDF, through RDKit.

Vertices are the atoms but hydrogen, labelled by element. Edges are labelled with SMARTS bond
symbols. Aromaticity is perceived, so a Kekulé structure gives the same graph as an aromatic one.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
from rdkit import Chem, rdBase

from skewlearn.arrays import Bools, Floats, Ints
from skewlearn.graphs.batch import GraphBatch
from skewstream.errors import InputError, some
from skewstream.streams.files import File, open_text
from skewstream.streams.formats.delimited import read_rows
from skewstream.streams.formats.layout import Layout
from skewstream.streams.formats.records import (
    GRAPHS_PER_BLOCK,
    Block,
    ReadOptions,
    column_named,
    record_fields,
)

MOST_UNREADABLE = 0.1  # past this share the fault is the file's, not a few records'
MAX_ATOMS = 5000
ELEMENTS = [Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(119)]
BONDS = ["~", "~", "-", ":", "=", "~", "#", "~", "$"]  # by twice the bond order
ANY_BOND = 0.5
# All that aromaticity needs. Valences go unchecked, since real screens break RDKit's rules.
PERCEPTION = (
    Chem.SANITIZE_CLEANUP
    | Chem.SANITIZE_SYMMRINGS
    | Chem.SANITIZE_KEKULIZE
    | Chem.SANITIZE_SETAROMATICITY
)

SDF_END = re.compile(r"\n\$\$\$\$.*\n?")

SMILES_SYNTAX = Chem.SmilesParserParams()
SMILES_SYNTAX.sanitize = SMILES_SYNTAX.removeHs = SMILES_SYNTAX.parseName = False


def smiles_column(layout: Layout) -> str | None:
    """The column with `smiles` in its name or, if there is no header, in its cells."""
    if layout.has_header:
        named = (
            name
            for name in layout.names
            if "smiles" in name.lower() and _holds_smiles(layout, name)
        )
        return column_named("smiles", layout.names) or next(named, None)
    return next((name for name in layout.names if _holds_smiles(layout, name)), None)


def read_smiles(file: File, layout: Layout, column: str) -> Iterator[Block]:
    unreadable: set[int] = set()
    count = 0
    for table in read_rows(file, layout):
        for start in range(0, len(table), GRAPHS_PER_BLOCK):
            part = table.slice(start, GRAPHS_PER_BLOCK)
            graphs, readable = _graphs(file, map(_parse_smiles, part[column].to_pylist()))
            unreadable.update((count + np.flatnonzero(~readable)).tolist())
            count += len(part)
            yield Block(part.filter(readable), graphs, graph_field=column)
    if unreadable:
        lines = [line for row, (line, _) in enumerate(layout.rows(file)) if row in unreadable]
        yield _left_out(file, "line", lines, count)


def read_sdf(file: File, options: ReadOptions) -> Iterator[Block]:
    unreadable: list[int] = []
    count = 0
    with open_text(file) as text:
        records = _sdf_records(text)
        while block := list(islice(records, GRAPHS_PER_BLOCK)):
            fields: list[dict[str, str]] = []
            graphs, readable = _graphs(file, (_parse_sdf(record, fields) for record in block))
            unreadable += (count + 1 + np.flatnonzero(~readable)).tolist()
            count += len(block)
            yield Block(record_fields(fields), graphs)
    if unreadable:
        yield _left_out(file, "record", unreadable, count)


def _sdf_records(text: IO[str]) -> Iterator[str]:
    rest = ""
    while part := text.read(2**20) + text.readline():
        *records, rest = SDF_END.split(rest + part)
        yield from records
    if rest.strip():
        yield rest


def _parse_sdf(record: str, fields: list[dict[str, str]]) -> Chem.Mol | None:
    """Also appends the molecule's data fields."""
    supplier = Chem.SDMolSupplier()
    supplier.SetData(record + "\n$$$$\n", sanitize=False, removeHs=False, strictParsing=False)
    molecule = next(iter(supplier), None)
    if molecule is not None:
        named = {name: molecule.GetProp(name) for name in molecule.GetPropNames()}
        fields.append({"id": molecule.GetProp("_Name")} | named)
    return molecule


def _parse_smiles(text: str) -> Chem.Mol | None:
    return Chem.MolFromSmiles(text.strip(), SMILES_SYNTAX) if text.strip() else None


def _holds_smiles(layout: Layout, name: str) -> bool:
    """Short codes such as S0, CO or N parse too, so most cells must have a few atoms."""
    with rdBase.BlockLogs():
        molecules = [_parse_smiles(cell) for cell in layout.column(name)[:20]]
    return 2 * sum(m is not None and m.GetNumAtoms() > 2 for m in molecules) > len(molecules)


def _graphs(file: File, molecules: Iterator[Chem.Mol | None]) -> tuple[GraphBatch, Bools]:
    """The graphs, and which of the molecules gave one."""
    readable, sizes, elements = [], [], list[int]()
    cells: list[Ints] = [np.empty(0, np.int64)]
    orders: list[Floats] = [np.empty(0)]
    with rdBase.BlockLogs():
        for molecule in molecules:
            readable.append(molecule is not None)
            if molecule is not None:
                if (atoms := molecule.GetNumAtoms()) > MAX_ATOMS:
                    raise InputError(
                        f"{file}: a molecule has {atoms:,} atoms, and the limit is {MAX_ATOMS:,}"
                    )
                Chem.SanitizeMol(molecule, PERCEPTION, catchErrors=True)
                sizes.append(atoms)
                elements += map(
                    Chem.Atom.GetAtomicNum, map(molecule.GetAtomWithIdx, range(sizes[-1]))
                )
                filled, found = _bonds(molecule)
                cells.append(filled)
                orders.append(found)
    bond_counts = [len(found) for found in cells[1:]]
    return _heavy_atom_graphs(
        sizes, elements, bond_counts, np.concatenate(cells), np.concatenate(orders)
    ), np.array(readable, bool)


def _bonds(molecule: Chem.Mol) -> tuple[Ints, Floats]:
    """The filled cells of the bond order matrix, which costs far less than an object a bond."""
    matrix = Chem.GetAdjacencyMatrix(molecule, useBO=True)
    cells = np.flatnonzero(matrix != 0)
    if len(cells) != 2 * molecule.GetNumBonds():  # RDKit gives some kinds no order
        for bond in molecule.GetBonds():
            ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            matrix[ends] = matrix[ends[::-1]] = max(matrix[ends], matrix[ends[::-1]], ANY_BOND)
        cells = np.flatnonzero(matrix != 0)
    return cells, matrix.take(cells)


def _heavy_atom_graphs(
    sizes: list[int],
    elements: list[int],
    bond_counts: list[int],
    cells: Ints,
    orders: Floats,
) -> GraphBatch:
    """Build graphs from the filled cells of each molecule's bond order matrix."""
    molecules, size = np.arange(len(sizes)), np.array(sizes, np.int64)
    owner, first_atom = np.repeat(molecules, bond_counts), np.cumsum(size) - size
    one, other = np.divmod(cells, size[owner]) + first_atom[owner]
    heavy = np.array(elements) != 1
    heavy_before = np.concatenate([[0], np.cumsum(heavy)])
    offset = heavy_before[first_atom[owner]]
    kept = heavy[one] & heavy[other]
    edges = np.column_stack(
        [heavy_before[one] - offset, heavy_before[other] - offset, np.minimum(2 * orders, 8)]
    )
    return GraphBatch.from_arrays(
        heavy_before[first_atom + size] - heavy_before[first_atom],
        np.array(elements)[heavy],
        np.bincount(owner[kept], minlength=len(sizes)),
        edges[kept],
        ELEMENTS,
        BONDS,
    )


def _left_out(file: File, unit: str, places: list[int], count: int) -> Block:
    problem = (
        f"RDKit cannot read {len(places):,} of {count:,} molecules ({unit} {some(places, 20)})"
    )
    if len(places) > MOST_UNREADABLE * count:
        raise InputError(f"{file}: {problem}")
    return Block(pa.table({}), notes=(f"{file.name}: {problem}; they are left out",))
