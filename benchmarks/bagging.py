"""Trees and online bagging beside MOA and river, and the cost of generating a stream."""

from functools import partial
from pathlib import Path

from river import ensemble, tree

import skewlearn
from moa import moa_run
from skewstream import Difficulty, Hyperplane, Led, Stream, arrange, read_stream
from timing import cpu_seconds, heading, row, side_by_side

BAG = "meta.OzaBag -s 15"
SCENARIO = "Split5+Im1+Borderline40+Rare40"
ENSEMBLES = {
    "OB": skewlearn.OnlineBagging,
    "OOB": skewlearn.OversamplingOnlineBagging,
    "HNOB": skewlearn.HybridNeighbourhoodBagging,
}


def seconds(learner: type, stream: Stream) -> float:
    return cpu_seconds(learner(random_state=0).test_then_train, stream.X, stream.y)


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
    digits = read_stream(data / "tabular/mnist-test.parquet")
    heading("Ratio to MOA", "Stream", "MOA's OzaBag(15), rows/s", *ENSEMBLES, "One tree")
    for name, stream in {
        "Published, 5 features": published,
        "50 features": Hyperplane(20_000, features=50),
        "500 features": Hyperplane(3_000, features=500),
        "10 classes, 784 features": arrange(digits, length=500),
        "10 classes, 24 nominal": Led(20_000),
    }.items():
        bag, single = (moa_run(stream, peer)[0] for peer in (BAG, "trees.HoeffdingTree"))
        learners = [*ENSEMBLES.values(), skewlearn.HoeffdingTree]
        *ours, our_tree = side_by_side(*(partial(seconds, each, stream) for each in learners))
        row(name, len(stream) / bag, *(bag / each for each in ours), single / our_tree)

    short = arrange(published, length=5000)
    examples = list(zip(short.X.to_dict("records"), short.y.tolist(), strict=True))
    heading("One row a call", "Learner", "river, rows/s", "skewstream, rows/s")
    for name, peer, learner in [
        ("Tree", tree.HoeffdingTreeClassifier, skewlearn.HoeffdingTree),
        (
            "OB",
            partial(ensemble.BaggingClassifier, tree.HoeffdingTreeClassifier(), 15),
            ENSEMBLES["OB"],
        ),
    ]:
        times = side_by_side(
            lambda peer=peer: cpu_seconds(river_loop, peer(), examples),
            lambda learner=learner: cpu_seconds(row_by_row, learner(), short),
        )
        row(name, *(len(short) / each for each in times))

    heading("200,000 rows", "Scenario", "Generating, s", "OB, s")
    for name in (SCENARIO, "Borderline100"):
        generate = partial(cpu_seconds, lambda name=name: Difficulty(name).X)
        row(name, *side_by_side(generate, partial(seconds, ENSEMBLES["OB"], Difficulty(name))))
