"""gEBoost with no minimum support: chunks of papers and tweets beside chunks of molecules."""

from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

from skewlearn import GEBoost, GraphBatch
from skewstream import arrange, read_stream
from skewstream.streams.datasets import dblp
from timing import cpu_seconds, heading, row, side_by_side

DBLP = {"min_support": 0, "v": 0.2, "epsilon": 0.01}
TWEETS = {"min_support": 0, "epsilon": 0.01}


def seconds_per_graph(settings: dict, chunks: list) -> float:
    model = GEBoost(**settings)
    return sum(cpu_seconds(model.test_then_train, *chunk) for chunk in chunks) / sum(
        len(y) for _, y in chunks
    )


def main(data: Path) -> None:
    papers = list(arrange(dblp(str(data)), positive_rate=0.163).chunks())[:5]
    tweets = read_stream(data / "graphs/tweets-sample.csv.gz")
    title = nx.complete_graph(12)
    words = [
        "data",
        "mining",
        "image",
        "query",
        "model",
        "learning",
        "time",
        "based",
        "video",
        "web",
        "tree",
        "search",
    ]
    nx.set_node_attributes(title, dict(enumerate(words)), "label")
    nx.set_edge_attributes(title, "W2W", "label")
    twins = GraphBatch.from_networkx([title, title])
    cases = {
        "NCI-H23, chunks of 1,500": (
            {},
            list(read_stream(data / "graphs/NCI-H23-sample.zip").chunks())[:4],
        ),
        "DBLP, chunks of 800": (DBLP, papers),
        "The same, with two equal titles of opposite labels": (
            DBLP,
            [(GraphBatch.concatenate([X, twins]), np.append(y, [1, -1])) for X, y in papers],
        ),
        "Tweets, chunks of 1,500": (TWEETS, list(tweets.chunks())[:3]),
        "Tweets, chunks of 500": (TWEETS, list(tweets.chunks(500))[:6]),
    }
    heading("gEBoost by kind of graph", "Stream", "µs for each graph")
    times = side_by_side(*(partial(seconds_per_graph, *case) for case in cases.values()))
    for name, seconds in zip(cases, times, strict=True):
        row(name, 1e6 * seconds)
