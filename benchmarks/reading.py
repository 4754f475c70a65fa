"""Readers beside pyarrow and RDKit, each with an empty cache, and the generators."""

import shutil
import tempfile
import warnings
from functools import partial
from pathlib import Path

import pandas as pd
from pyarrow import csv
from rdkit import Chem, rdBase

from skewlearn.folders import cache_folder
from skewstream import Difficulty, FeatureDrift, Hyperplane, Led, Motifs, Sea, read_stream
from skewstream.streams.export import WRITERS
from skewstream.streams.files import locate
from timing import cpu_seconds, heading, row, side_by_side


def load_seconds(path: Path, **options: str) -> float:
    shutil.rmtree(cache_folder() / "streams", ignore_errors=True)
    with warnings.catch_warnings(action="ignore"):
        return cpu_seconds(lambda: read_stream(path, **options).X)


def arrow_table(path: Path) -> pd.DataFrame:
    return csv.read_csv(path, csv.ReadOptions(use_threads=False)).to_pandas(use_threads=False)


def parse_smiles(texts: list[str], sanitize: bool) -> None:
    for text in texts:
        Chem.MolFromSmiles(text, sanitize=sanitize)


def parse_sdf(path: Path, sanitize: bool) -> None:
    for _ in Chem.SDMolSupplier(str(path), sanitize=sanitize):
        pass


def generate(generator: type, length: int) -> None:
    stream = generator(length=length)
    for _ in stream.chunks(stream.info.block_size):
        pass


def written(stream: object, path: Path) -> Path:
    with path.open("wb") as file:
        WRITERS[stream.info.kind][path.suffix](file, stream.info, stream.chunks(10_000))
    return path


def tables(folder: Path) -> None:
    heading("Tables", "Rows", "pyarrow's CSV, s", "CSV", "ARFF", "Parquet")
    for title, stream in {
        "20,000 × 10": Hyperplane(20_000),
        "1,000,000 × 10": Hyperplane(1_000_000),
        "10,000 × 1,000": Hyperplane(10_000, features=1000),
        "500,000 × 24, nominal": Led(500_000),
    }.items():
        paths = [written(stream, folder / f"rows.{end}") for end in ("csv", "arff", "parquet")]
        peer, *ours = side_by_side(
            partial(cpu_seconds, arrow_table, paths[0]),
            *(partial(load_seconds, path) for path in paths),
        )
        row(title, peer, *(each / peer for each in ours))


def molecules(data: Path, folder: Path) -> None:
    hiv, sdf = data / "graphs/HIV.csv", folder / "screen.sdf"
    sdf.write_bytes(locate(data / "graphs/NCI_balanced.zip/1-balance.sdf")[0].read_bytes())
    heading("Molecules", "File", "RDKit, s", "Cost", "RDKit unsanitised, s", "Cost")
    for title, parse, ours in [
        ("HIV.csv", partial(parse_smiles, pd.read_csv(hiv)["smiles"].tolist()), hiv),
        ("An SDF screen", partial(parse_sdf, sdf), sdf),
    ]:
        usual, bare, own = side_by_side(
            partial(cpu_seconds, parse, True),
            partial(cpu_seconds, parse, False),
            partial(load_seconds, ours),
        )
        row(title, usual, own / usual, bare, own / bare)


def generators() -> None:
    heading("Generators", "Stream", "Examples a second, at 10,000", "At 100,000")
    for generator in (Difficulty, Sea, Hyperplane, Led, FeatureDrift, Motifs):
        sizes = (10_000, 100_000)
        times = side_by_side(*(partial(cpu_seconds, generate, generator, n) for n in sizes))
        row(generator.__name__, *(size / each for size, each in zip(sizes, times, strict=True)))


def graph_text(data: Path, folder: Path) -> None:
    heading("Graph text", "File", "Graphs a second")
    for title, path in {
        "gSpan, 20,000 generated": written(Motifs(length=20_000), folder / "graphs.gspan"),
        "DBLP, .nel": data / "graphs/DBLP_v1.zip",
        "NCI-H23, TU": data / "graphs/NCI-H23-sample.zip",
        "Tweets, CSV": data / "graphs/tweets-sample.csv.gz",
    }.items():
        row(title, len(read_stream(path)) / side_by_side(partial(load_seconds, path))[0])


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, rdBase.BlockLogs():
        tables(Path(folder))
        molecules(data, Path(folder))
        graph_text(data, Path(folder))
    generators()
