"""Calls of one row at a time, beside river."""

from functools import partial
from pathlib import Path

from river import ensemble, tree

import skewlearn
from skewstream import Stream, arrange, read_stream
from timing import cpu_seconds, heading, row, side_by_side

SCENARIO = "Split5+Im1+Borderline40+Rare40"


def row_by_row(model: skewlearn.StreamClassifier, stream: Stream) -> None:
    X, y = stream.X.to_numpy(), stream.y
    for place in range(len(y)):
        model.test_then_train(X[place : place + 1], y[place : place + 1])


def river_loop(model: object, examples: list[tuple[dict, int]]) -> None:
    for features, label in examples:
        model.predict_proba_one(features)
        model.learn_one(features, label)


def main(data: Path) -> None:
    published = read_stream(data / f"difficulty/{SCENARIO}.parquet")
    short = arrange(published, length=5000)
    examples = list(zip(short.X.to_dict("records"), short.y.tolist(), strict=True))
    heading("One row a call", "Learner", "river, rows/s", "skewstream, rows/s")
    for name, peer, learner in [
        ("Tree", tree.HoeffdingTreeClassifier, skewlearn.HoeffdingTree),
        (
            "OB",
            partial(ensemble.BaggingClassifier, tree.HoeffdingTreeClassifier(), 15),
            skewlearn.OnlineBagging,
        ),
    ]:
        times = side_by_side(
            lambda peer=peer: cpu_seconds(river_loop, peer(), examples),
            lambda learner=learner: cpu_seconds(row_by_row, learner(), short),
        )
        row(name, *(len(short) / each for each in times))
