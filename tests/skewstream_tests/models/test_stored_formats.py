"""Files that format 1 wrote must go on opening. Never write them again; migrate instead."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skewstream import load_model, load_runs, load_windows, read_stream, write_report
from skewstream.sweep.catalogue import options


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(folder)
    return folder


@pytest.mark.parametrize("data", ["rows.parquet", "graphs.gspan"])
def test_models_give_the_scores_that_they_gave_and_go_on_learning(stored, data):
    stream, out = read_stream(stored / data), stored / Path(data).stem
    expected = json.loads((stored / "scores.json").read_text())
    for run in load_runs(out).itertuples():
        model = load_model(out / "models" / f"{run.run_id}.model")
        assert model.predict_proba(stream.X[:20])[:, 1] == pytest.approx(
            expected[run.run_id], abs=1e-5
        )
        assert np.isfinite(model.test_then_train(stream.X[:100], stream.y[:100])).all()


def test_results_open_whole(stored):
    runs = pd.concat([load_runs(stored / name) for name in ("rows", "graphs")])
    assert set(runs["learner"]) <= set(options("learner"))
    assert (runs["learner"].nunique(), runs["auc"].notna().all()) == (23, True)
    assert len(load_windows(stored / "graphs")) == 3 * len(load_runs(stored / "graphs"))
    assert "geboost" in write_report(stored / "graphs").read_text("utf-8")
