import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem

from skewlearn import Pattern, frequent_subgraphs
from skewlearn.graphs.evidence import shape_of
from skewstream import compare, load_runs, load_subgraphs, load_windows, read_stream
from skewstream.analysis import figures, findings, statistics
from skewstream.analysis.tables import Table
from skewstream.store.results import Results
from skewstream.streams.fragments import as_smarts

SEA = "stream=sea", "stream.length=4000"
HOSTILE = "=1+<script>document.title='x' 5% a_b $x$ &#"


def comparison(out="out"):
    return compare(load_runs(out), load_windows(out))


def test_seeds_are_averaged_first_and_nothing_else_is(sweep):
    sweep(
        *SEA,
        "learner=naive_bayes,majority,no_change",
        "stream.flips=0,0.1,0.2",
        "noise=0,0.1",
        "seed=0,1",
    )
    found = comparison()
    scores = found.scores("auc")
    assert statistics.friedman(scores).blocks == len(scores) == 6
    runs = load_runs("out").query(
        "learner == 'naive_bayes' and noise == 0.1 and `stream.flips` == 0"
    )
    assert scores.loc["sea(length=4000, flips=0), noise=0.1", "naive_bayes"] == pytest.approx(
        runs["auc"].mean()
    )
    assert findings.headline(found, "auc").startswith(
        "naive_bayes ranks first by AUC over 6 conditions"
    )
    assert "naive_bayes" not in findings.standings(found, "learner_seconds").index[:1]
    assert {key: len(rests) for key, rests in figures.swept_keys(found).items()} == {
        "noise": 3,
        "stream.flips": 2,
    }
    rest = figures.swept_keys(found)["stream.flips"][0]
    lines = figures.against_key(found, "stream.flips", rest, ["auc"]).axes[0].lines
    assert lines[1].get_xdata().tolist() == [0, 0.1, 0.2]
    along = figures.along_stream(found, scores.index[0], ["auc"]).axes[0].lines
    assert [line.get_color() for line in lines] == [line.get_color() for line in along[:3]]


def test_runs_are_compared_over_their_common_windows(sweep):
    sweep(*SEA, "learner=awe,naive_bayes", "chunk_size=500,2000")
    found = comparison()
    assert found.scores("auc").columns.tolist() == [
        "awe, chunk_size=2000",
        "awe, chunk_size=500",
        "naive_bayes",
    ]
    late = load_windows("out").query("learner == 'naive_bayes' and window >= 2")
    assert found.scores("auc")["naive_bayes"].item() == pytest.approx(late["auc"].mean())
    assert any("labels at different times" in note for note in found.notes)


def test_streams_of_one_class_windows_are_shown_pooled_with_their_named_positive_class(sweep):
    y = np.where(np.arange(3000) // 100 % 2, "alarm", "calm")
    pd.DataFrame({"x": np.random.default_rng(0).normal(y == "calm"), "y": y}).to_csv(
        "a.csv", index=False
    )
    sweep(
        "stream=file",
        "stream.path=a.csv",
        "stream.positive=alarm",
        "learner=naive_bayes",
        "window_size=100",
    )
    run, found = load_runs("out").iloc[0], comparison()
    assert (run["positive"], run["one_class_windows"], np.isnan(run["auc"])) == ("alarm", 20, True)
    assert found.scores("auc").squeeze() == run["pooled_auc"]
    assert "pooled" in found.notes[0]


def test_failed_missing_and_stale_runs_are_named_and_not_compared(sweep):
    sweep(
        "stream=sea",
        "stream.length=3000,5000",
        "learner=spy,naive_bayes",
        "learner.fail_after=3000",
    )
    row = Results("out").rows()[0]
    Results("out").expect([row | {"run_id": "a", "slot": "b", "learner_id": "never_ran"}])
    assert sweep("out", command="report")[0] == 0
    page = Path("out/report/index.html").read_text()
    for text in (
        "1 runs failed and 1 are missing",
        "told to fail",
        "never_ran",
        "1 conditions lack a score",
        "skewstream run",
    ):
        assert text in page
    assert "by AUC on sea(length=3000)" in page
    runs = load_runs("out")
    assert compare(runs.assign(stale=runs["learner"] == "spy"), load_windows("out")).scores(
        "auc"
    ).shape == (2, 1)


def test_a_sweep_writes_its_report_once_and_folders_can_be_reported_together(sweep):
    assert "out/report/index.html" in sweep(*SEA, "learner=ecfd", "report=true")[1]
    page = Path("out/report/index.html")
    written = page.stat().st_mtime_ns
    sweep(*SEA, "learner=ecfd", "report=true")
    assert page.stat().st_mtime_ns == written
    assert {file.suffix for file in page.parent.glob("figures/features_*")} == {".pdf", ".png"}
    sweep(*SEA, "learner=ecfd,majority", "out=other")
    assert sweep("out", "other", "--to", "both", "--metric", "kappa", command="report")[0] == 0
    assert pd.read_csv("both/tables/standings.csv")["learner"].tolist() == ["ecfd", "majority"]
    Path("mine/figures").mkdir(parents=True)
    for mistake in (
        ["out", "--to", "mine"],
        ["out", "--metric", "x"],
        ["out", "--against", "x"],
        ["nowhere"],
    ):
        assert sweep(*mistake, command="report")[0] == 2


def test_smarts_match_the_molecules_that_hold_the_pattern(tmp_path):
    smiles = ["c1ccccc1O", "CC(=O)Nc1ccncc1", "N#CC1CC1Cl", "CS(=O)(=O)O"]
    (tmp_path / "a.csv").write_text("\n".join(["smiles", *smiles]))
    patterns = frequent_subgraphs(read_stream(tmp_path / "a.csv").X, 1)
    for place, pattern in enumerate(patterns):
        query = Chem.MolFromSmarts(as_smarts(pattern))
        assert [
            i for i, s in enumerate(smiles) if Chem.MolFromSmiles(s).HasSubstructMatch(query)
        ] == patterns.graphs(place).tolist()
    assert len(set(map(shape_of, patterns))) == len(patterns)
    chain = ((0, 1, "-"), (1, 2, "-"))
    assert shape_of(Pattern(("C", "N", "O"), chain)) == shape_of(Pattern(("O", "N", "C"), chain))
    assert as_smarts(Pattern(("data",), ())) is None


def test_subgraphs_are_stored_with_their_support_in_each_class(sweep):
    from naive_graphs import holds

    sweep("a.gspan", "stream.length=1000", command="export")
    sweep("stream=file", "stream.path=a.gspan", "chunk_size=500", "learner=geboost")
    (X, y), _ = read_stream("a.gspan").chunks(500)
    found = load_subgraphs("out").sort_values("weight").iloc[-1]
    pattern = Pattern(*json.loads(found["pattern"])).to_networkx()
    held = np.array([holds(graph, pattern) for graph in X])
    assert (found["positive_support"], found["negative_support"]) == (
        held[y == 1].mean(),
        held[y == 0].mean(),
    )
    assert found["positive_support"] > found["negative_support"]


@pytest.fixture
def hostile_report(sweep):
    chains = ["".join(atoms) for atoms in np.random.default_rng(0).choice(list("CNO"), (300, 6))]
    for name in (HOSTILE, "[plain]"):
        pd.DataFrame({"smiles": chains, "y": ["NOC" in chain for chain in chains]})[
            len(name) :
        ].to_csv(f"{name}.csv", index=False)
    paths = ",".join(f'"{name}.csv"' for name in (HOSTILE, "[plain]"))
    status, output = sweep(
        "stream=file",
        f"stream.path={paths}",
        "learner=geboost,majority",
        "chunk_size=70",
        "window_size=70",
        "report=true",
    )
    assert status == 0, output
    return Path("out/report").absolute()


def test_names_stay_text_in_csv_latex_and_a_browser(hostile_report, tmp_path):
    assert pd.read_csv(hostile_report / "tables/auc.csv")["condition"][0] == f"'{HOSTILE}.csv"
    assert "<script>" not in (hostile_report / "index.html").read_text()
    if not (shutil.which("pdflatex") and (browser := shutil.which("chromium"))):
        pytest.skip("the rest needs pdflatex and chromium on the PATH")

    tables = "\n\n".join(file.read_text() for file in hostile_report.glob("tables/*.tex"))
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}", "utf-8"
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "all.tex"],
        check=True,
        stdin=subprocess.DEVNULL,
    )

    # Alone in a folder, with a script that tells what the browser made of it.
    probe = """<script>onload = () => document.title = JSON.stringify([document.scripts.length,
        [...document.images].every(i => i.naturalWidth > 0), document.images.length > 3,
        document.documentElement.scrollWidth <= innerWidth])</script>"""
    (tmp_path / "alone.html").write_text(
        (hostile_report / "index.html").read_text("utf-8") + probe, "utf-8"
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --dump-dom"
    flags += " --no-sandbox" if hasattr(os, "geteuid") and os.geteuid() == 0 else ""
    line = [
        browser,
        *flags.split(),
        f"--user-data-dir={tmp_path}/profile",
        (tmp_path / "alone.html").as_uri(),
    ]
    shown = subprocess.run(line, capture_output=True, text=True, timeout=120).stdout
    assert "<title>[1,true,true,true]</title>" in shown
    assert "=1+&lt;script&gt;document.title" in shown


def test_a_table_marks_the_best_in_the_metrics_direction():
    table = Table(
        pd.DataFrame({"a_b": [1.0], "c": [2.0]}, ["5%"]),
        pd.DataFrame({"a_b": [0.5], "c": [np.nan]}, ["5%"]),
        "min",
    )
    assert r"5\% & \textbf{1.000 $\pm$ 0.500} & 2.000 \\" in table.to_latex()
    assert r"a\_b" in table.to_latex()
