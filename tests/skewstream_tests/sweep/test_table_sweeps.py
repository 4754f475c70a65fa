import numpy as np
import pytest

from skewstream import load_events, load_runs, load_windows
from skewstream.evaluation.detection import detection_metrics


def test_an_online_learner_ignores_a_swept_chunk_size(sweep):
    sweep("stream=sea", "stream.length=4000", "learner=naive_bayes,awe", "chunk_size=500,2000")
    runs = load_runs("out")
    assert runs["chunk_size"].fillna(0).tolist() == [500, 2000, 0]
    assert (load_windows("out").groupby("run_id").size() == 4).all()


def test_delayed_labels_put_an_online_learner_on_a_chunk_learners_footing(sweep):
    common = "stream=sea", "stream.length=3000", "warmup=0"
    sweep(*common, "learner=naive_bayes", "label_delay=0,chunk,1500")
    auc = (
        load_windows("out")
        .merge(load_runs("out")[["run_id", "label_delay"]])
        .pivot(index="window", columns="label_delay", values="auc")
    )
    assert (auc == 0.5).sum().to_dict() == {"0": 0, "chunk": 1, "1500": 1}
    assert auc["1500"][1] < auc["chunk"][1] - 0.05


def test_many_classes_take_uniform_and_feature_noise(sweep):
    grid = (
        "stream=led",
        "stream.length=3000",
        "stream.drifts=0",
        "learner=naive_bayes",
        "noise=0,0.9",
    )
    assert sweep(*grid, "noise_kind=null,features")[0] == 0
    runs = load_runs("out").fillna({"noise_kind": "none"}).set_index("noise_kind")["accuracy"]
    assert runs["none"] > 0.7 > runs["features"] > runs["uniform"]
    assert "needs two classes" in sweep(*grid, "noise_kind=balanced")[1]


def test_impossible_pairs_are_named_before_any_work(sweep, tmp_path):
    status, output = sweep("stream=sea,motifs", "learner=ob,geboost")
    assert status == 2
    assert "geboost on sea (it takes only graph streams)" in output
    assert "ob on motifs (it takes only table streams;" in output
    assert not (tmp_path / "out").exists()


def test_events_and_drift_detection_are_stored(sweep):
    sweep(
        "stream=feature_drift",
        "stream.length=9000",
        "stream.features=40",
        "stream.drifts=2",
        "learner=ecfd,naive_bayes",
        "seed=100",
    )
    ecfd, bayes = load_runs("out")[["false_alarms", "missed_drifts", "drift_delay"]].to_numpy()
    assert np.isnan(bayes).all()
    events = load_events("out")
    signals = set(events.query("event == 'drift signalled'")["window"])
    assert {3, 6} <= signals
    assert ecfd.tolist() == [len(signals - {3, 4, 6, 7}), 0, 0]
    kept = events.query("event == 'features kept'")["value"]
    assert (len(kept), kept.median()) == (8, 6)


def test_signals_are_matched_to_drifts_within_two_windows():
    found = detection_metrics([2, 6, 12, 13], [(5, 5), (10, 10)], windows=16)
    assert found == pytest.approx(
        {"false_alarms": 3, "false_alarm_rate": 0.3, "missed_drifts": 1, "drift_delay": 1}
    )
