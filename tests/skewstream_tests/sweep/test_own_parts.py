"""A user's own learners and streams, from files in the working folder."""

from pathlib import Path

import numpy as np
import pytest

from skewstream import load_runs, load_windows
from skewstream.streams import file_source
from skewstream.sweep.catalogue import options

SEA = ("stream=sea", "stream.length=3000")
MOTIFS = ("stream=motifs", "stream.length=900", "chunk_size=300", "window_size=300")
GENERATORS = """
import itertools, pathlib, networkx, numpy, pandas

def rows(seed, gap=2.0):
    with open("calls", "a") as file:
        file.write(".")
    rng = numpy.random.default_rng(seed)
    for _ in itertools.count():
        rare = rng.random() < 0.2
        row = {"x": rng.normal(gap * rare), "site": str(rng.choice(["a", "b"]))}
        yield row, "yes" if rare else "no"

def blocks():
    for part in range(3):
        X = numpy.random.default_rng(part).normal(size=(1000, 2))
        yield X, X.sum(axis=1) > float(pathlib.Path("threshold").read_text())

def graphs():
    for size in range(3000):
        make = networkx.cycle_graph if size % 3 else networkx.path_graph
        yield make(3 + size % 4), size % 3 == 0
"""


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text(text)


def test_scikit_learn_and_river_classifiers_run_from_the_config_alone(sweep):
    write(
        "learner/forest.yaml", "_target_: sklearn.ensemble.RandomForestClassifier\nn_estimators: 5"
    )
    write("conf/learner/their_arf.yaml", "_target_: river.forest.ARFClassifier\nn_models: 2")
    write(
        "learner/scaled.yaml",
        "_target_: sklearn.pipeline.make_pipeline\n_args_:\n"
        "  - _target_: sklearn.preprocessing.StandardScaler\n"
        "  - _target_: sklearn.linear_model.SGDClassifier\n",
    )
    grid = (*SEA, "learner=forest,their_arf,scaled", "learner.max_features=1,1.0")
    for out in ("out", "again"):
        status, output = sweep(*grid, "learner.refit_window=1500", f"out={out}")
        assert status == 0, output
    runs = load_runs("out")
    assert runs["auc"].min() > 0.75
    assert runs["auc"].tolist() == load_runs("again")["auc"].tolist()
    forests = runs[runs["learner"] == "forest"]
    assert forests["auc"].nunique() == 2  # one feature, and all of them
    assert forests["learner_id"][0] == "forest(refit_window=1500, max_features=1)"

    sweep(*SEA, "learner._target_=sklearn.naive_bayes.GaussianNB", "out=typed")
    assert load_runs("typed")["learner_id"].item() == "sklearn.naive_bayes.GaussianNB"


def test_any_table_learner_runs_on_graphs_through_a_featuriser(sweep):
    status, output = sweep(*MOTIFS, "learner=oob")
    assert (status, "learner.featuriser=wl" in output) == (2, True)
    write("learner/logistic.yaml", "_target_: sklearn.linear_model.LogisticRegression")
    learners = ("learner=logistic,oob,geboost", "learner.featuriser=wl,subgraphs")
    assert sweep(*MOTIFS, "stream.drifts=0", *learners, "save_model=true")[0] == 0
    runs = load_runs("out")
    assert runs["learner"].tolist() == ["geboost", "logistic", "logistic", "oob", "oob"]
    assert runs["auc"][1:3].min() > 0.6
    sweep(*SEA, "learner=oob", "learner.featuriser=wl", "out=rows")
    assert load_runs("rows")["learner_id"].item() == "oob"


def test_a_python_generator_is_a_stream(sweep):
    write("my_streams.py", GENERATORS)
    for name in ("rows", "blocks", "graphs"):
        write(f"stream/{name}.yaml", f"_target_: my_streams.{name}")
    endless = ("stream=rows", "stream.length=2500", "learner=naive_bayes,ob", "seed=0,1")
    status, output = sweep(*endless, "cluster=local")
    assert (status, "2,500 rows of 2 features" in output, "yes against no" in output) == (
        0,
        True,
        True,
    )
    runs = load_runs("out")
    assert (runs["auc"].min() > 0.85, runs["auc"].nunique(), runs["stale"].any()) == (
        True,
        4,
        False,
    )
    assert Path("calls").read_text() == ".."  # once for each seed

    for threshold in ("1", "1", "0.5"):
        write("threshold", threshold)
        output = sweep("stream=blocks", "learner=ob", "out=blocks")[1]
    assert ("1 to compute" in output, len(list(Path("blocks/replaced").iterdir()))) == (True, 1)
    assert sweep("stream=graphs", "learner=geboost", "out=graphs")[0] == 0
    assert load_runs("graphs")["auc"].item() == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mine", "_target_: nowhere.Mine", "cannot import nowhere.Mine"),
        ("mine", "_target_: sklearn.linear_model.Ridge", "must be a classifier"),
        (
            "mine",
            "_target_: sklearn.svm.SVC\ngama: 1",
            "unknown key learner.gama. Did you mean gamma?",
        ),
        ("mine", "alpha: 1", "names no _target_"),
        ("ob", "_target_: sklearn.svm.SVC", "there is already a learner named ob"),
    ],
)
def test_a_mistake_in_a_users_file_is_named(sweep, name, text, message):
    write(f"learner/{name}.yaml", text)
    status, output = sweep(*SEA, f"learner={name}")
    assert (status, message in output) == (2, True), output


def test_every_learner_waits_for_delayed_labels(sweep):
    for stream, size in ((SEA, 1000), (MOTIFS, 300)):
        kinds = [
            name for name in options("learner") if sweep(*stream, f"learner={name}", "-n")[0] == 0
        ]
        out = f"out={size}"
        assert sweep(*stream, f"learner={','.join(kinds)}", f"label_delay={2 * size}", out)[0] == 0
        windows = load_windows(str(size))
        assert windows["learner"].nunique() >= 7
        assert np.all(windows[windows["window"] < 2]["auc"] == 0.5)


def test_a_sweep_parses_each_file_once(sweep, monkeypatch):
    sweep("rows.csv", *SEA, "seed=77", command="export")
    parsed, parse = [], file_source.parse_into
    monkeypatch.setattr(file_source, "parse_into", lambda *a: parsed.append(a) or parse(*a))
    grid = ("learner=ob,awe", "seed=0,1", "stream.shuffle=true,false", "stream.positive=0,1")
    assert sweep("stream=file", "stream.path=rows.csv", *grid)[0] == 0
    assert len(parsed) == 1
