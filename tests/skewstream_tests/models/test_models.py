import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from rdkit import Chem

from real_processes import assert_same_results
from skewlearn import checks
from skewstream import InputError, Model, load_model, read_stream, save_model
from skewstream.streams.fragments import as_smarts
from skewstream.sweep.catalogue import options, own_settings
from skewstream.sweep.targets import target

ROWS = ("stream=file", "stream.path=rows.csv", "learner=hoeffding_tree", "chunk_size=100")
MOLECULES = ("stream=file", "stream.path=m.csv", "learner=geboost", "chunk_size=100")


@pytest.fixture
def rows(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"id": [f"{n:05}" for n in range(600)], "size": rng.normal(size=600)})
    frame["colour"] = rng.choice(["red", "blue", "7"], 600)
    frame["kind"] = np.where(frame["size"] + (frame["colour"] == "7") > 1.2, "odd", "usual")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    return frame


@pytest.fixture
def molecules(tmp_path):
    rng = np.random.default_rng(0)
    chains = ["".join(rng.choice(list("CCNO"), 6)) for _ in range(250)]
    frame = pd.DataFrame(
        {"smiles": chains, "active": [int("NO" in c or "ON" in c) for c in chains]}
    )
    frame.to_csv(tmp_path / "m.csv", index=False)
    return frame


def predicted(sweep, *arguments):
    status, output = sweep(*arguments, command="predict")
    assert status == 0, output
    return pd.read_csv(io.StringIO(output), dtype={"id": str})


@pytest.mark.parametrize("name", options("learner"))
def test_a_loaded_model_goes_on_as_if_never_stopped(name, tmp_path):
    kind = target(own_settings("learner", name, ())["_target_"])
    for X, y in ({"graphs": checks._graphs, "table": checks._table}[k]() for k in kind.takes):
        learner, half = kind(random_state=0), len(y) // 2
        for part in (slice(half // 2), slice(half // 2, half)):
            learner.test_then_train(X[part], y[part], delay=9)
        save_model(Model(learner, [0, 1]), tmp_path / "saved")
        loaded = load_model(tmp_path / "saved").learner
        for part in (slice(half, half + half // 2), slice(half + half // 2, None)):
            scores = [each.test_then_train(X[part], y[part], delay=9) for each in (learner, loaded)]
            assert np.array_equal(*scores)


def test_a_sweeps_model_is_the_one_that_python_trains_and_changes_no_result(sweep, molecules):
    sweep(*MOLECULES)
    assert "holds no model" in sweep("out", "m.csv", command="predict")[1]
    assert "1 to compute" in sweep(*MOLECULES, "save_model=true")[1]
    assert "0 to compute" in sweep(*MOLECULES, "save_model=true")[1]
    sweep(*MOLECULES, "save_model=true", "out=with", "stream.positive=null")
    assert_same_results("out", "with")

    stream, learner = read_stream("m.csv"), target("skewlearn.GEBoost")()
    for X, y in stream.chunks(100):
        learner.test_then_train(X, y == stream.positive)
    scores = predicted(sweep, "out", "m.csv")
    assert scores[f"score_{stream.positive}"].tolist() == pytest.approx(
        learner.predict_proba(stream.X)[:, 1]
    )
    assert (scores["predicted"] == molecules["active"]).mean() > 0.95
    for smiles, found in zip(scores["smiles"], scores["subgraphs"].fillna(""), strict=True):
        for smarts in [part.split()[0] for part in found.split("; ") if part]:
            assert Chem.MolFromSmiles(smiles).HasSubstructMatch(Chem.MolFromSmarts(smarts))
    assert scores["subgraphs"][molecules["active"] == 1].str.contains(r"#7\]-\[#8|#8\]-\[#7").all()


@pytest.mark.parametrize(
    "resave",
    [
        lambda frame: frame.drop(columns="kind").to_csv("new.csv", index=False),
        lambda frame: frame.iloc[:, ::-1].to_csv("new.csv", index=False, sep=";", decimal=","),
        lambda frame: (
            frame.rename(columns={"size": "SIZE"})
            .assign(colour=frame["colour"].str.upper())
            .to_csv("new.csv", index=False)
        ),
        lambda frame: frame.to_parquet("new.parquet"),
    ],
)
def test_a_table_is_scored_with_its_ids_however_it_is_saved(sweep, rows, resave):
    sweep(*ROWS, "save_model=true")
    (path,) = Path("out/models").iterdir()
    for part in (rows, rows[rows["colour"] == "7"][:1]):
        resave(part)
        scores = predicted(sweep, path, next(Path().glob("new.*")))
        assert scores["id"].tolist() == part["id"].tolist()
        assert scores["score_odd"].tolist() == pytest.approx(
            load_model(path).predict_proba(part)[:, 1]
        )
    assert (load_model(path).predict(rows) == rows["kind"]).mean() > 0.9


def test_a_loaded_model_takes_the_streams_own_labels(sweep, rows):
    sweep(*ROWS, "save_model=true", "stream.length=300", "out=half")
    sweep(*ROWS, "save_model=true")
    half, whole = (load_model(next(Path(out, "models").iterdir())) for out in ("half", "out"))
    half.partial_fit(rows[300:], rows["kind"][300:])
    assert half.predict_proba(rows) == pytest.approx(whole.predict_proba(rows))
    shouted = rows.assign(colour=rows["colour"].str.upper())
    assert half.predict_proba(shouted) == pytest.approx(whole.predict_proba(rows))
    with pytest.raises(ValueError, match="expected 6 labels"):
        half.partial_fit(rows[:6], ["oops"])
    assert half.partial_fit(shouted, rows["kind"].str.upper()).classes == ["usual", "odd"]
    assert half.partial_fit(rows[:1], ["new"]).classes == ["usual", "odd", "new"]


def test_mistakes_in_predicting_are_named(sweep, rows, molecules):
    sweep(*ROWS, "save_model=true", "seed=0,1")
    model = next(Path("out/models").iterdir())
    rows.drop(columns="size").to_csv("narrow.csv", index=False)
    Path("cut").write_bytes(model.read_bytes()[:-40])
    for arguments, message in [
        (("out", "rows.csv"), "holds 2 models; name one"),
        ((model, "narrow.csv"), "lacks the model's features size"),
        ((model, "m.csv"), "takes table rows, but m.csv holds graphs"),
        (("cut", "rows.csv"), "not a whole skewstream model"),
        (("rows.csv", model), "not a whole skewstream model"),
        ((model, "rows.csv", "--to", "rows.csv"), "is being read"),
    ]:
        status, output = sweep(*arguments, command="predict")
        assert (status, message in output) == (2, True), output


def test_what_the_model_does_not_know_is_named_and_not_guessed(sweep, rows, molecules):
    sweep(*ROWS, "learner=auto", "save_model=true")
    scores = []
    for colour in ("pink", ""):
        rows.assign(colour=colour).to_csv("new.csv", index=False)
        _, output = sweep("out", "new.csv", "--to", "scores.csv", command="predict")
        assert ("taken as missing, being new: pink" in output) == bool(colour)
        scores.append(pd.read_csv("scores.csv")["score_odd"].tolist())
    assert scores[0] == scores[1]

    sweep(*MOLECULES, "save_model=true", "out=graphs")
    Path("other.gspan").write_text("t # 0\nv 0 6\nt # 1\nv 0 C\n")
    assert (
        "1 graphs get no score"
        in sweep("graphs", "other.gspan", "-o", "g.csv", command="predict")[1]
    )
    assert pd.read_csv("g.csv")["predicted"].isna().tolist() == [True, False]


def test_the_default_learners_smarts_match_where_it_says(sweep, molecules):
    sweep(*MOLECULES, "learner=auto", "save_model=true")
    model, graphs = load_model(next(Path("out/models").iterdir())), read_stream("m.csv").X
    weighted, holds = model.learner.strongest_subgraphs(graphs, 10)
    for (pattern, _), holders in zip(weighted, holds.T, strict=True):
        query = Chem.MolFromSmarts(as_smarts(pattern))
        matches = [
            Chem.MolFromSmiles(text).HasSubstructMatch(query) for text in molecules["smiles"]
        ]
        assert matches == holders.tolist()


def test_an_id_that_looks_like_a_formula_stays_text(sweep, rows):
    sweep(*ROWS, "save_model=true")
    rows[:2].assign(id=["=1+1", "-5"]).to_csv("new.csv", index=False)
    assert sweep("out", "new.csv", "--to", "scores.csv", command="predict")[0] == 0
    assert pd.read_csv("scores.csv")["id"].tolist() == ["'=1+1", "-5"]


def test_only_built_in_types_load_without_trust(sweep, rows, tmp_path):
    sweep(*ROWS, "learner=spy", "save_model=true")
    status, output = sweep("out", "rows.csv", command="predict")
    assert (status, "--trust" in output) == (2, True)
    assert len(predicted(sweep, "out", "rows.csv", "--trust")) == 600

    for facts, state, message in [
        (
            {"format": 1},
            skops.io.dumps(checks.check_learner),
            "holds a skewlearn.checks.check_learner",
        ),
        ({"format": 1}, skops.io.dumps(Path("x")), "holds a pathlib"),
        ({"format": 99}, b"", "upgrade skewstream"),
    ]:
        with zipfile.ZipFile(tmp_path / "forged", "w") as archive:
            archive.writestr("model.json", json.dumps(facts))
            archive.writestr("learner.skops", state)
        with pytest.raises(InputError, match=message):
            load_model(tmp_path / "forged")
