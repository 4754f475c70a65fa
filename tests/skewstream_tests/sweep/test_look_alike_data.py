"""Files and runs that could be taken for one another, or that could give a label away."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skewlearn import NaiveBayes
from skewstream import arrange, compare, load_runs, load_windows, read_stream

pytestmark = pytest.mark.filterwarnings("ignore::skewstream.streams.reading.ReadingNote")
FILE = "stream=file", "learner=majority", "chunk_size=100", "window_size=100"


def write(path, seed=0, rows=400, rate=0.3, **columns):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < rate).astype(int)
    Path(path).parent.mkdir(exist_ok=True)
    table = pd.DataFrame(
        {"x": rng.normal(size=rows), **{k: make(y) for k, make in columns.items()}}
    )
    table.assign(y=y).to_csv(path, index=False)


def test_a_file_for_each_class_is_not_mixed_by_shuffling(sweep):
    write("in/pos.csv", rate=1, rows=100)
    write("in/neg.csv", rate=0)
    assert read_stream(["in/pos.csv", "in/neg.csv"]).positive == 1
    status, output = sweep(
        *FILE, "stream.path=[in/pos.csv,in/neg.csv]", "stream.shuffle=true", "stream.positive=1"
    )
    assert (status, "name their folder" in output) == (2, True)
    assert sweep(*FILE, "stream.path=in", "stream.shuffle=true")[0] == 0


def test_a_copy_of_a_very_rare_label_is_left_out_even_with_gaps(tmp_path):
    write(
        tmp_path / "a.csv",
        rows=60_000,
        rate=0.001,
        copy=lambda y: np.where(np.arange(len(y)) % 50, y, np.nan),
    )
    assert read_stream(tmp_path / "a.csv").X.columns.tolist() == ["x"]


def test_short_codes_keep_their_case(tmp_path):
    write(tmp_path / "a.csv", gene=lambda y: np.resize(["AA", "Aa", "aa"], len(y)))
    assert read_stream(tmp_path / "a.csv").X["gene"].nunique() == 3


def test_thinning_keeps_a_part_of_one_class(tmp_path):
    write(tmp_path / "a.csv", rate=0)
    write(tmp_path / "b.csv")
    stream = arrange(
        read_stream([tmp_path / "a.csv", tmp_path / "b.csv"]), positive_rate=[0.1, None]
    )
    assert (len(stream), "400 examples are not thinned" in stream.info.notes[0]) == (800, True)


def test_a_changed_file_outdates_runs_with_other_stream_settings(sweep):
    write("a.csv")
    sweep(*FILE, "stream.path=a.csv", "stream.length=200,300")
    write("a.csv", seed=1)
    sweep(*FILE, "stream.path=a.csv", "stream.length=200")
    assert load_runs("out")["stale"].tolist() == [False, True]


def test_namesakes_stay_apart_in_lists_and_across_folders(sweep):
    for seed, path in enumerate(["p/a.csv", "p/b.csv", "q/a.csv", "q/b.csv"]):
        write(path, seed)
    sweep(*FILE, "stream.path=[p/a.csv,p/b.csv],[q/a.csv,q/b.csv]")
    assert load_runs("out")["stream_id"].tolist() == ["p+p/a.csv+b.csv", "q+q/a.csv+b.csv"]
    for folder in "pq":
        sweep(*FILE, f"stream.path={folder}/a.csv", f"out={folder}")
    sweep("p", "q", command="report")
    assert len(pd.read_csv("p/report/tables/auc.csv")) == 2


def test_the_latest_warm_up_is_reported_even_with_no_common_window(sweep):
    write("a.csv")
    sweep(*FILE, "stream.path=a.csv", "window_size=400", "learner=majority,no_change")
    sweep(*FILE, "stream.path=a.csv", "window_size=400", "warmup=200")
    runs = load_runs("out")
    scores = compare(runs, load_windows("out")).scores("accuracy")
    assert scores["majority"].item() == runs.query("warmup == 200")["accuracy"].item()


def test_clashing_or_oversized_settings_are_refused(sweep):
    assert sweep("stream=sea", "learner=ob", "ensemble_size=5", "learner.n_estimators=3")[0] == 2
    assert sweep("stream=sea", "learner=ob", f"seed={2**70}")[0] == 2


def test_categorical_features_may_be_a_mask():
    assert NaiveBayes([False, False, True]).fit(np.eye(3), [0, 1, 0]).table_.nominal == [2]
