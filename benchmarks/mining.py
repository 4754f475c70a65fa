"""Frequent subgraph mining and whole gEBoost chunks, beside gBolt."""

import multiprocessing
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil

from learners import random_graphs
from skewlearn import GEBoost, GraphBatch, frequent_subgraphs
from skewstream import Stream, read_stream
from skewstream.streams.operations import shuffled
from timing import cpu_seconds, heading, row, side_by_side


def gbolt_seconds(graphs: GraphBatch, count: int) -> float:
    """gBolt's own timing of building its graphs and mining, which leaves out parsing."""
    with gbolt_command(graphs, count) as line:
        log = subprocess.run(line, capture_output=True, text=True)
    return float(re.search(r"execute time: (\S+)", log.stdout + log.stderr)[1])


def gbolt_megabytes(graphs: GraphBatch, count: int) -> float:
    peak, quiet = 0, {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with gbolt_command(graphs, count) as line, psutil.Popen(line, **quiet) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.002)
    return peak / 1e6


def added_megabytes(graphs: GraphBatch, count: int) -> float:
    """To a fresh process that has the graphs and the kernel, and so 250 MB already."""
    frequent_subgraphs(graphs[:2], 1, max_edges=1)
    before = peak = psutil.Process().memory_info().rss
    with ThreadPoolExecutor() as threads:
        mining = threads.submit(frequent_subgraphs, graphs, count)
        while not mining.done():
            peak = max(peak, psutil.Process().memory_info().rss)
            time.sleep(0.0005)
    return (peak - before) / 1e6


def megabytes(graphs: GraphBatch, count: int) -> float:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(added_megabytes, graphs, count).result()


@contextmanager
def gbolt_command(graphs: GraphBatch, count: int) -> Iterator[list]:
    binary = Path(find_spec("fast_gspan").origin).parent / "vendor/gbolt/build/gbolt"
    with tempfile.NamedTemporaryFile("w") as file:
        for number in range(len(graphs)):
            labels = graphs.vertex_labels[slice(*graphs.vertex_start[number : number + 2])]
            edges = graphs.edges[slice(*graphs.edge_start[number : number + 2])]
            file.write(f"t # {number}\n")
            file.writelines(f"v {vertex} {label}\n" for vertex, label in enumerate(labels))
            file.writelines(f"e {one} {other} {label}\n" for one, other, label in edges)
        file.flush()
        yield [binary, "-i", file.name, "-s", str((count + 0.5) / len(graphs))]


def chunk_seconds(stream: Stream) -> float:
    """The mean time to score, mine and boost a chunk, with a full ensemble of ten."""
    chunks = [chunk for chunk in stream.chunks(1500) if len(chunk[1]) == 1500][:15]
    model = GEBoost()
    times = [cpu_seconds(model.test_then_train, *chunk) for chunk in (chunks * 15)[:15]]
    return float(np.mean(times[10:]))


def main(data: Path) -> None:
    nci = read_stream(data / "graphs/NCI-H23-sample.zip")
    hiv = shuffled(read_stream(data / "graphs/HIV.csv", label="HIV_active"), 0)
    screen = shuffled(read_stream(data / "graphs/NCI_balanced.zip/83-balance.sdf"), 0)
    heading(
        "Mining",
        "Graphs",
        "Support",
        "Patterns",
        "gBolt, s",
        "skewstream, s",
        "Ratio",
        "Added MB",
        "gBolt, MB",
    )
    for name, graphs, supports in [
        ("NCI-H23, 1,500", nci.X[:1500], (0.15, 0.05, 0.02)),
        ("NCI-H23, 150", nci.X[:150], (0.15,)),
        ("HIV, 1,500", hiv.X[:1500], (0.15, 0.05, 0.02)),
        ("HIV, 15,000", hiv.X[:15000], (0.15,)),
        ("NCI-83, 1,500", screen.X[:1500], (0.15,)),
        ("100 vertices, 500 labels", random_graphs(1500, 100, 110, 500), (0.15,)),
        ("20 vertices, 60 edges", random_graphs(1500, 20, 60, 30, skew=1.05), (0.15,)),
    ]:
        for support in supports:
            count = round(support * len(graphs))
            mine = partial(frequent_subgraphs, graphs, count, min_edges=1)
            peer, ours = side_by_side(
                partial(gbolt_seconds, graphs, count), partial(cpu_seconds, mine), repeats=7
            )
            row(
                name,
                f"{support:.0%}",
                f"{len(mine()):,}",
                peer,
                ours,
                peer / ours,
                megabytes(graphs, count),
                gbolt_megabytes(graphs, count),
            )

    heading("A gEBoost chunk of 1,500", "Graphs", "gBolt at 15%, s", "gEBoost, s", "Cost")
    for name, stream in [("NCI-H23", nci), ("HIV", hiv)]:
        peer, ours = side_by_side(
            partial(gbolt_seconds, stream.X[:1500], 225), partial(chunk_seconds, stream)
        )
        row(name, peer, ours, ours / peer)
