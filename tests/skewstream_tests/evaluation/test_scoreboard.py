import numpy as np
import pytest
from sklearn import metrics

from skewstream.evaluation.scoreboard import Scoreboard


def reference(y, p):
    predicted = p.argmax(axis=1)
    rated = [1] if p.shape[1] == 2 else np.unique(y)
    recalls = metrics.recall_score(y, predicted, labels=np.unique(y), average=None)
    return {
        "auc": np.mean([metrics.roc_auc_score(y == c, p[:, c]) for c in rated]),
        "pr_auc": np.mean([metrics.average_precision_score(y == c, p[:, c]) for c in rated]),
        "g_mean": recalls.prod() ** (1 / len(recalls)),
        "recall": metrics.recall_score(y, predicted, labels=rated, average="macro"),
        "f1": metrics.f1_score(y, predicted, labels=rated, average="macro"),
        "kappa": metrics.cohen_kappa_score(y, predicted),
        "accuracy": metrics.accuracy_score(y, predicted),
    }


def score(y, p, cuts, warmup, chunk):
    board = Scoreboard(np.array(cuts), warmup, p.shape[1])
    for start in range(0, len(y), chunk):
        board.add(y[start : start + chunk], p[start : start + chunk], len(y[start:][:chunk]) / 100)
    return board.windows(), board.summary(board.windows())


@pytest.mark.parametrize("chunk", [70, 200, 1000])
@pytest.mark.parametrize(("classes", "present"), [(2, 2), (4, 4), (4, 3)])
def test_metrics_equal_scikit_learns(classes, present, chunk):
    rng = np.random.default_rng(classes)
    y = rng.integers(present, size=750)
    votes = rng.integers(1, 5, (750, classes)) + 2 * np.eye(classes)[y]  # with many ties
    p = votes / votes.sum(axis=1, keepdims=True)
    windows, summary = score(y, p, [0, 200, 400, 600, 750], 250, chunk)
    spans = [(0, 200), (250, 400), (400, 600), (600, 750)]
    expected = [reference(y[a:b], p[a:b]) for a, b in spans]
    assert windows["in_warmup"].tolist() == [True, False, False, False]
    assert windows["learner_seconds"] == pytest.approx([2, 2, 2, 1.5])
    for name, pooled in reference(y[250:], p[250:]).items():
        assert windows[name] == pytest.approx([row[name] for row in expected])
        assert summary[name] == pytest.approx(np.mean([row[name] for row in expected[1:]]))
        assert summary[f"pooled_{name}"] == pytest.approx(pooled, abs=1e-3)


def test_a_window_of_one_class_is_null_left_out_and_counted():
    y = np.array([0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 1, 1])
    windows, summary = score(y, np.eye(2)[y], [0, 4, 8, 12], 0, 4)
    for name in ("auc", "pr_auc", "g_mean", "kappa"):
        assert np.isnan(windows[name]).tolist() == [True, False, True]
        assert summary[name] == 1
    assert summary["one_class_windows"] == 2
