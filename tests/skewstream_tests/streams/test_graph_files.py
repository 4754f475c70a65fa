import gzip
import zipfile

import networkx as nx
import numpy as np
import pytest
from rdkit import Chem

from naive_graphs import isomorphic, random_graphs
from skewstream import InputError, read_stream

SMILES = ["c1ccccc1O", "CC(=O)[O-].[Na+]", "C#N", "C1=CC=CC=C1O", "[H]OC", "CN(C)(C)(C)(C)C"]
CSV = "name,smiles,active\n" + "".join(f"m{i},{s},{i % 3 // 2}\n" for i, s in enumerate(SMILES))


def write(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def gspan_text(graphs):
    return "".join(
        f"t # {number} {number % 2}\n"
        + "".join(f"v {v} {label}\n" for v, label in graph.nodes(data="label"))
        + "".join(f"e {a} {b} {label}\n" for a, b, label in graph.edges(data="label"))
        for number, graph in enumerate(graphs)
    )


def rdkit_graph(molecule):
    graph = nx.Graph()
    graph.add_nodes_from((a.GetIdx(), {"label": a.GetSymbol()}) for a in molecule.GetAtoms())
    for bond in molecule.GetBonds():
        label = {1: "-", 1.5: ":", 2: "=", 3: "#"}[bond.GetBondTypeAsDouble()]
        graph.add_edge(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), label=label)
    return graph


def assert_graphs(stream, expected):
    assert len(stream) == len(expected)
    assert all(isomorphic(*pair) for pair in zip(stream.X, expected, strict=True))


def test_smiles_give_rdkits_graphs_even_for_salts_and_bad_valences(tmp_path):
    stream = read_stream(write(tmp_path, "a.csv", CSV))
    expected = [rdkit_graph(Chem.MolFromSmiles(smiles)) for smiles in SMILES[:5]]
    assert_graphs(stream, [*expected, rdkit_graph(Chem.MolFromSmiles(SMILES[5], sanitize=False))])
    assert stream.y.tolist() == [0, 0, 1, 0, 0, 1]


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";"),
        CSV.replace(",", "\t"),
        CSV.replace(",", " , "),
        CSV.replace("\n", ",\n"),
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace("smiles", "SMILES").replace("active", "Active "),
        CSV.replace("smiles", "canonical_smiles"),
        "Screen of May,,\n\n" + CSV.replace("m3", ",,\n\n  \nm3") + ",,\n",
        "Screen of May\n" + CSV.replace(",1\n", ",1.0\n", 1),
    ],
)
@pytest.mark.filterwarnings("ignore:.*skipped the title")
def test_a_csv_as_people_save_it(tmp_path, text):
    clean = read_stream(write(tmp_path, "a.csv", CSV))
    stream = read_stream(write(tmp_path, "b.csv", text), label="active")
    assert_graphs(stream, clean.X)
    assert stream.y.tolist() == clean.y.tolist()


def test_an_sdf_gives_the_same_graphs_as_smiles(tmp_path):
    with Chem.SDWriter(tmp_path / "a.sdf") as writer:
        for number, smiles in enumerate(SMILES[:5]):
            molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
            molecule.SetProp("value", "Yes" if number == 2 else "no")
            writer.write(molecule)
    write(tmp_path, "a.sdf", (tmp_path / "a.sdf").read_text().replace("\n", "\r\n") + "\r\n \r\n")
    stream = read_stream(tmp_path / "a.sdf")
    assert_graphs(stream, read_stream(write(tmp_path, "a.csv", CSV)).X[:5])
    assert stream.positive == "Yes"


def test_unreadable_molecules_and_blank_labels_are_counted_and_named(tmp_path):
    rows = ["CCO,0", "CCN,1"] * 10 + ["", "C1CC(,1", "CCC,", "CCS,0"]
    with pytest.warns(UserWarning, match="left out"):
        stream = read_stream(write(tmp_path, "a.csv", "\n".join(["smiles,y", *rows])))
    assert len(stream) == 21
    assert "1 of 23 molecules (line 23)" in stream.info.notes[0]
    assert "no label" in stream.info.notes[1]
    with pytest.raises(InputError, match=r"cannot read 2 of 3 molecules \(line 2, 4\)"):
        read_stream(write(tmp_path, "b.csv", "smiles,y\nxx,0\nC,1\n(,1\n"))


@pytest.mark.parametrize("tail", ["", "t # -1\n"])
@pytest.mark.parametrize("packing", ["plain", "gz", "zip"])
def test_gspan_text_round_trips(tmp_path, tail, packing):
    graphs = random_graphs(np.random.default_rng(0), 20)
    path = write(tmp_path, "graphs.txt", gspan_text(graphs) + tail)
    if packing == "gz":
        path = write(tmp_path, "graphs.txt.gz", gzip.compress(path.read_bytes()))
    if packing == "zip":
        with zipfile.ZipFile(tmp_path / "graphs.zip", "w") as archive:
            archive.write(path, "inner/graphs.txt")
            archive.writestr("__MACOSX/._graphs.txt", "junk")
        path = tmp_path / "graphs.zip"
    stream = read_stream(path)
    assert_graphs(stream, graphs)
    assert [len(y) for _, y in stream.chunks(8)] == [8, 8, 4]


def test_a_tu_folder_round_trips(tmp_path):
    graphs = random_graphs(np.random.default_rng(1), 20)
    union = nx.disjoint_union_all(graphs).to_directed()
    parts = {
        "A": [f"{a + 1}, {b + 1}" for a, b in union.edges],
        "edge_labels": [label for *_, label in union.edges(data="label")],
        "node_labels": [label for _, label in union.nodes(data="label")],
        "graph_indicator": [n for n, graph in enumerate(graphs, 1) for _ in graph],
        "graph_labels": [-1, 1, 1, 1] * 5,
    }
    for part, lines in parts.items():
        write(tmp_path, f"X_{part}.txt", "\n".join(map(str, lines)))
    stream = read_stream(tmp_path)
    assert_graphs(stream, graphs)
    assert (stream.positive, read_stream(tmp_path, positive=1).positive) == (-1, 1)
    write(tmp_path, "X_A.txt", "1, 2\n2, x\n")
    with pytest.raises(InputError, match=r"X_A.txt, line 2: expected two whole numbers"):
        read_stream(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "t # 0\nv 0 a\ne 0 1 x\n", "line 3: an edge names vertex 1"),
        ("a.txt", "t # 0\nv 0 a\nv 0 b\n", "line 3: vertex 0 is declared twice"),
        ("a.txt", "t # 0\nv 0 a\nv 1\n", "line 3: expected"),
        ("a.txt", "t # 0\nv 0 a\nv 1 a\ne 0 1 x\ne 1 0 y\n", "graph at line 1: two edges"),
        ("a.csv", CSV + "m9,C,1,extra\n", "line 8: 4 cells where 3"),
        ("a.csv", "smiles,y\n", "no examples"),
        ("a.csv", "", "empty"),
        ("a.csv", CSV.encode("utf-16"), "UTF-8"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-20], "a.csv.gz: Compressed file ended"),
        ("a.zip", "not a zip", "a.zip: File is not a zip"),
    ],
    ids=range(10),
)
def test_a_malformed_file_gets_a_located_message(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_stream(write(tmp_path, name, text))


def test_a_changed_file_is_read_again(tmp_path):
    first = read_stream(write(tmp_path, "a.csv", CSV))
    second = read_stream(write(tmp_path, "a.csv", CSV + "m9,CC,1\n"))
    assert (len(first), len(second)) == (6, 7)
    assert first.info.fingerprint != second.info.fingerprint


def test_a_stream_outlives_its_place_in_a_full_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SKEWSTREAM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("SKEWSTREAM_CACHE_GB", "0")
    first = read_stream(write(tmp_path, "a.csv", CSV))
    read_stream(write(tmp_path, "b.csv", CSV + "m9,CC,1\n"))
    assert len(list((tmp_path / "cache" / "streams").glob("[!.]*"))) == 1
    assert len(first.X) == 6


@pytest.mark.parametrize(
    ("path", "graphs", "positives"),
    [
        ("graphs/NCI-H23-sample.zip", 8071, 433),
        ("graphs/NCI_balanced.zip/1-balance.sdf", 3586, 1793),
        ("graphs/PTC_pn.zip/PTC_pn_FM.smi", 348, 142),
        ("formats/MUTAG", 188, 63),
    ],
)
def test_public_files(shared, path, graphs, positives):
    stream = read_stream(shared / "data" / path)
    assert (len(stream), np.count_nonzero(stream.y == stream.positive)) == (graphs, positives)


def test_a_zip_of_several_data_sets_asks_which(shared):
    with pytest.raises(InputError, match=r"NCI_balanced.zip/1-balance.sdf"):
        read_stream(shared / "data/graphs/NCI_balanced.zip")


def test_bonds_without_an_order_are_kept(tmp_path):
    (tmp_path / "m.csv").write_text("smiles,y\nCC~O,0\nCN->[Cu],1\n")
    bonds = [list(graph.edges(data="label")) for graph in read_stream(tmp_path / "m.csv").X]
    assert bonds == [[(0, 1, "-"), (1, 2, "~")], [(0, 1, "-"), (1, 2, "-")]]
