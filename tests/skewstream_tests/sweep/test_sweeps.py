import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from doubles import Spy
from skewlearn import GEBoost
from skewlearn.graphs.mining import Mining
from skewstream import load_runs, load_windows, read_stream

SMALL = ("stream.length=600", "chunk_size=200", "window_size=200")


@pytest.fixture
def molecules(tmp_path):
    rng = np.random.default_rng(0)
    chains = ["".join(rng.choice(list("CCNO"), 8)) for _ in range(240)]
    rows = [f"{chain},{int('NO' in chain and rng.random() < 0.6)}" for chain in chains]
    (tmp_path / "m.csv").write_text("\n".join(["smiles,active", *rows, ""]))
    return "stream=file", "stream.path=m.csv", "chunk_size=60", "window_size=60"


def test_a_sweep_mines_each_chunk_once_and_a_repeat_computes_only_what_is_missing(
    sweep, monkeypatch
):
    mined, mine = [], Mining.patterns
    monkeypatch.setattr(Mining, "patterns", lambda *a: mined.append(len(a[1])) or mine(*a))
    grid = ("-m", "stream.length=1000", "chunk_size=200", "noise=0,0.15", "ensemble_size=1,2")
    assert sweep(*grid, "learner=geboost,gboost")[0] == 0
    assert mined == [200] * 4  # the last chunk is only scored
    first = load_runs("out")
    assert len(first) == len(first.groupby(["learner_id", "noise"])) == 8

    status, output = sweep(*grid, "learner=geboost,gboost,spy")
    assert (status, len(mined)) == (0, 4)
    assert "2 to compute, 8 already stored" in output  # the spy ignores ensemble_size
    runs = load_runs("out")
    pd.testing.assert_frame_equal(runs[:8][first.columns], first, check_dtype=False)


def test_a_sweep_gives_what_the_learner_gives_in_python(sweep, molecules):
    assert sweep(*molecules)[0] == 0
    model = GEBoost()
    chunks = read_stream("m.csv").chunks(60)
    expected = [roc_auc_score(y, model.test_then_train(X, y)[:, 1]) for X, y in chunks]
    assert load_windows("out")["auc"].tolist() == pytest.approx(expected)
    assert load_runs("out")["auc"].item() == pytest.approx(np.mean(expected[1:]))


def test_learners_score_first_and_are_taught_noise_but_judged_on_clean_labels(sweep, molecules):
    Spy.log.clear()
    sweep(*molecules, "learner=spy", "noise=0.5")
    assert [call for call, _ in Spy.log] == ["score", "learn"] * 3 + ["score"]
    taught, clean = np.concatenate([codes for _, codes in Spy.log[1::2]]), read_stream("m.csv").y
    assert 0.2 < (taught != clean[:180]).mean() < 0.4
    assert load_windows("out")["positives"].tolist() == clean.reshape(4, -1).sum(axis=1).tolist()


def test_pandas_and_duckdb_read_the_tables_whole_across_sweeps(sweep):
    sweep(*SMALL, "learner=spy", "noise=0")
    sweep(*SMALL, "noise=0.4", "learner.decay=0,0.4")
    for name in ("runs", "windows"):
        frame = pd.read_parquet(f"out/{name}.parquet")
        assert duckdb.sql(f"from 'out/{name}.parquet'").columns == list(frame.columns)
    query = """select noise, "learner.decay", ensemble_size from 'out/runs.parquet' order by all"""
    assert duckdb.sql(query).fetchall() == [(0, None, None), (0.4, 0, 10), (0.4, 0.4, 10)]


def test_failures_are_shown_and_stored_and_tried_again(sweep):
    status, output = sweep(*SMALL, "learner=spy", "learner.fail_after=0,200,9999")
    assert (status, output.count("failed: RuntimeError: told to fail")) == (1, 2)
    runs = load_runs("out")
    assert runs["status"].tolist() == ["failed", "failed", "ok"]
    assert "doubles.py" in runs["traceback"][0]
    assert load_windows("out")["run_id"].unique().tolist() == [runs["run_id"][2]]
    assert "2 to compute" in sweep(*SMALL, "learner=spy", "learner.fail_after=0,200,9999")[1]
    assert len(load_runs("out")) == 3


def test_new_data_replaces_old_runs_and_marks_those_not_repeated(sweep, molecules, tmp_path):
    sweep(*molecules, "learner=spy", "seed=0,1")
    old = load_runs("out")
    with (tmp_path / "m.csv").open("a") as file:
        file.write("CCO,0\n")
    sweep(*molecules, "learner=spy", "seed=0")
    runs = load_runs("out")
    assert runs[["examples", "stale"]].to_numpy().tolist() == [[241, False], [240, True]]
    (aside,) = (tmp_path / "out" / "replaced").iterdir()
    assert load_runs(aside)["run_id"].tolist() == [old["run_id"][0]]
    assert len(load_windows(aside)) == 4


def test_a_moved_file_is_not_computed_again_and_a_namesake_gets_its_own_id(
    sweep, molecules, tmp_path
):
    sweep(*molecules, "learner=spy")
    (tmp_path / "other").mkdir()
    (tmp_path / "other/m.csv").write_text((tmp_path / "m.csv").read_text())
    assert "0 to compute" in sweep(*molecules, "learner=spy", "stream.path=other/m.csv")[1]
    (tmp_path / "other/m.csv").write_text((tmp_path / "m.csv").read_text() + "CC,1\n")
    sweep(*molecules, "learner=spy", "stream.path=other/m.csv")
    assert set(load_runs("out")["stream_id"]) == {f"{tmp_path.name}/m.csv", "other/m.csv"}


def test_a_spent_budget_is_shown_and_recorded(sweep):
    status, output = sweep(*SMALL, "learner.budget=20")
    assert (status, "spent its budget" in output) == (0, True)
    assert pd.read_parquet("out/events.parquet")["event"].tolist() == ["budget reached"] * 2


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("nosie=0.1", "unknown key nosie. Did you mean noise?"),
        ("learner=gebost", "unknown learner gebost. Did you mean geboost?"),
        ("learner.vv=0.1", "unknown key learner.vv. Did you mean v?"),
        ("cluster.wrokers=1", "unknown key cluster.wrokers"),
        ("cluster=remote", "cluster=remote needs cluster.address"),
        ("cluster.memory=4", "memory must be a size with its unit"),
        ("run_timeout=1h", "run_timeout, in seconds, must be a number"),
        ("learner.v=7", "v must be a number above 0 and below 1, but is 7"),
        ("noise=15", "noise, a share such as 0.15, must be a number from 0 to 1, but is 15"),
        ("noise", "Write KEY=VALUE"),
        ("chunk_size=0", "chunk_size must be a whole number of at least 1"),
        ("chunk_size=500", "set a smaller chunk_size"),
        ("stream.path=nothing.csv", "there is no file"),
        ("stream.label=activ", "has no column 'activ'. Did you mean active?"),
        ("stream.positive=yes", "no class is 'yes'"),
        ("stream.path=bad.txt", "bad.txt, line 2: expected"),
        ("stream.path=sorted.csv", "sorted by class, so its scores would mean nothing"),
        ("out=m.csv", "cannot write results to m.csv"),
    ],
)
def test_a_mistake_gets_a_short_message_and_harms_nothing(
    sweep, molecules, tmp_path, mistake, message
):
    sweep(*molecules, "learner=spy")
    (tmp_path / "bad.txt").write_text("t # 0 1\nv 0\n")
    (tmp_path / "sorted.csv").write_text("smiles,y\n" + "C,0\n" * 99 + "N,1\n" * 99)
    before = {file: file.read_bytes() for file in (tmp_path / "out").glob("*.parquet")}
    status, output = sweep(*molecules, mistake)
    assert (status, output.count("\n")) == (2, 1)
    assert message in output
    assert {file: file.read_bytes() for file in before} == before
