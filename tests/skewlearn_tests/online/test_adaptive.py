import numpy as np
import pandas as pd
import pytest
from river import drift

from skewlearn import AdaptiveRandomForest, OnlineBagging
from skewlearn.compiled import kernel
from skewlearn.online.adwin import WINDOW, has_risen
from skewlearn.online.class_window import ClassWindow
from skewlearn.table import Lesson
from skewstream import load_runs


@kernel
def watch(windows, errors, delta, rises):
    for step, error in enumerate(errors):
        rises[step] = has_risen(windows[0], error, delta)


@pytest.mark.parametrize("seed", range(8))
def test_adwin_finds_a_rise_when_rivers_does_and_ignores_a_fall(seed):
    rng = np.random.default_rng(seed)
    errors = (rng.random(9000) < np.repeat([0.1, 0.3, 0.05], 3000)).astype(float)
    windows, rises, theirs = np.zeros(1, WINDOW), np.zeros(9000, bool), drift.ADWIN(0.002)
    watch(windows, errors, 0.002, rises)
    first = next(step for step, e in enumerate(errors) if theirs.update(e) or theirs.drift_detected)
    assert abs(rises.argmax() - first) <= 64
    assert not rises[6400:].any()
    kept = int(windows["length"][0])
    assert (kept < 3200, windows["errors"][0]) == (True, errors[-kept:].sum())


def test_the_class_window_equals_a_plain_count():
    labels, window = np.random.default_rng(0).integers(3, size=200), ClassWindow(30)
    rows = np.empty((50, 0))
    found = [window.counts(Lesson(rows, rows, part, 0, True), 3)[1] for part in np.split(labels, 4)]
    plain = [np.bincount(labels[max(step - 30, 0) : step], minlength=3) for step in range(200)]
    assert np.array_equal(np.vstack(found), plain)


def test_the_forest_recovers_from_a_drift_that_bagging_does_not():
    X = np.random.default_rng(0).random((24_000, 4))
    y = (X[:, 0] + X[:, 1] > 1) ^ (np.arange(len(X)) >= 20_000)
    adaptive, plain = (
        (learner(random_state=0).test_then_train(X, y).argmax(axis=1) == y)[21_000:].mean()
        for learner in (AdaptiveRandomForest, OnlineBagging)
    )
    assert adaptive > 0.9 > 0.7 > plain


def test_a_leaf_splits_only_on_its_subspace():
    X = np.random.default_rng(0).random((300, 10))
    roots = {}
    for share in (1.0, 0.2):
        model = AdaptiveRandomForest(40, features=share, random_state=0).fit(X, X[:, 3] > 0.5)
        pool = model.forest_.trees.pool
        roots[share] = np.mean(pool.nodes["feature"][pool.trees["root"][::2]] == 3)
    assert roots[1.0] == 1
    assert 0.05 < roots[0.2] < 0.4


def test_csarf_is_near_moas(shared, sweep):
    moa = pd.read_csv(shared / "reference/moa-results.csv").query("learner == 'csarf10'")
    paths = ",".join(f"'{shared}/data/difficulty/{name}.parquet'" for name in moa["scenario"])
    sweep("stream=file", f"stream.path={paths}", "learner=csarf", "warmup=0")
    ours = load_runs("out").set_index("stream_id")["g_mean"][moa["scenario"] + ".parquet"]
    assert ours.tolist() == pytest.approx(moa["g_mean"].tolist(), abs=0.03)
