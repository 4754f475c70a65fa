"""Every learner on small and large inputs of many shapes, from Python and through the command."""

import tempfile
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

from moa import moa_run
from skewlearn import GraphBatch
from skewstream import (
    Difficulty,
    Hyperplane,
    Led,
    Motifs,
    Stream,
    arrange,
    load_runs,
    read_stream,
    stream_from,
)
from skewstream.sweep.catalogue import options, own_settings
from skewstream.sweep.targets import target
from timing import command, cpu_seconds, heading, row

LEARNERS = {
    name: target(own_settings("learner", name, ())["_target_"])
    for name in options("learner")
    if name != "auto"
}
BAG, FOREST = "meta.OzaBag -s 15", "meta.AdaptiveRandomForest -s 10"
AWE = "meta.AccuracyWeightedEnsemble -n 10 -r 10 -c 1000 -f 10"
# The nearest in MOA, where it has no such learner.
PEERS = {
    **dict.fromkeys(["ob", "oob", "uob", "noob", "nuob", "hnob", "table_stack"], BAG),
    **dict.fromkeys(["arf", "csarf"], FOREST),
    **dict.fromkeys(["awe", "ecfd"], AWE),
    "hoeffding_tree": "trees.HoeffdingTree",
    "cvfdt": "trees.HoeffdingAdaptiveTree",
    "naive_bayes": "bayes.NaiveBayes",
}


def seconds(name: str, stream: Stream) -> float:
    """The best of two passes, in the blocks that a sweep would use."""
    learner, classes = LEARNERS[name], stream.info.classes
    blocks = list(stream.chunks(stream.info.block_size if learner.learns_by == "example" else None))

    def go_through() -> None:
        model = learner(random_state=0)
        for X, y in blocks:
            model.test_then_train(X, y, classes=classes)

    return min(cpu_seconds(go_through) for _ in range(2))


def tables(data: Path) -> None:
    streams = {
        "5 features": Difficulty("Split5+Im1+Borderline40+Rare40", length=100_000),
        "Electricity": read_stream(data / "tabular/electricity.arff"),
        "50 features": Hyperplane(15_000, features=50),
        "Spam, 499": arrange(read_stream(data / "tabular/spam_499_arff.zip"), length=3000),
        "24 nominal, 10 classes": Led(15_000),
        "784 features, 10 classes": arrange(
            read_stream(data / "tabular/mnist-test.parquet"), length=1100
        ),
    }
    peers = {peer: [moa_run(s, peer) for s in streams.values()] for peer in set(PEERS.values())}
    heading("Tables: µs a row, and times as fast as MOA", "Learner", *streams)
    for name in [name for name, learner in LEARNERS.items() if "table" in learner.takes]:
        cells = []
        for place, stream in enumerate(streams.values()):
            own = seconds(name, stream)
            ratio = f" ({peers[PEERS[name]][place][0] / own:.1f})" if name in PEERS else ""
            cells.append(f"{1e6 * own / len(stream):.3g}{ratio}")
        row(name, *cells)

    heading("ARF's accuracy", "", *streams)
    row("MOA", *(accuracy for _, accuracy in peers[FOREST]))
    row("skewstream", *map(partial(accuracy_of, "arf"), streams.values()))


def accuracy_of(name: str, stream: Stream) -> float:
    model = LEARNERS[name](random_state=0)
    scores = model.test_then_train(stream.X, stream.y, classes=stream.info.classes)
    return float(np.mean(model.classes_[scores.argmax(axis=1)] == stream.y))


def random_graphs(
    count: int, vertices: int, edges: int, labels: int, skew: float = 1.2
) -> GraphBatch:
    rng, graphs = np.random.default_rng(0), []
    for seed in range(count):
        graphs.append(nx.gnm_random_graph(vertices, edges, seed))
        names = rng.zipf(skew, vertices) % labels
        nx.set_node_attributes(graphs[-1], dict(enumerate(names.tolist())), "label")
    return GraphBatch.from_networkx(graphs)


def graphs(data: Path) -> None:
    screen = read_stream(data / "graphs/NCI_balanced.zip/109-balance.sdf")
    labels = np.arange(1500) % 5 == 0
    streams = {
        "NCI-109, 150": arrange(screen, shuffle=True, length=150),
        "NCI-109, 3,000": arrange(screen, shuffle=True, length=3000),
        "Motifs, 10,000": Motifs(),
        "100 vertices, 500 labels": stream_from([(random_graphs(1500, 100, 110, 500), labels)]),
    }
    heading("Graphs: µs each", "Learner", *streams)
    for name in [name for name, learner in LEARNERS.items() if "graphs" in learner.takes]:
        row(name, *(1e6 * seconds(name, stream) / len(stream) for stream in streams.values()))


def commands() -> None:
    heading("One run through the command, s", "Learner", "Small", "Large", "Of which learning")
    for name, learner in LEARNERS.items():
        stream, sizes = (
            ("sea", (5000, 200_000)) if "table" in learner.takes else ("motifs", (1000, 10_000))
        )
        with tempfile.TemporaryDirectory() as out:
            line = ("run", f"learner={name}", f"stream={stream}", f"out={out}", "report=false")
            usages = [command(*line, f"stream.length={size}") for size in sizes]
            row(name, *(usage.seconds for usage in usages), load_runs(out)["learner_seconds"].max())


def main(data: Path) -> None:
    tables(data)
    graphs(data)
    commands()
