import hashlib
import http.server
import threading
import zipfile
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from naive_graphs import isomorphic, random_graphs
from skewstream import InputError, Sea, arrange, load_runs, read_stream
from skewstream.streams import datasets
from skewstream.sweep.components import open_stream
from skewstream.sweep.jobs import expand
from skewstream.sweep.plan import make_plan


def nel_text(graphs, labels):
    return "\n".join(
        "".join(f"n {v + 1} {label}\n" for v, label in graph.nodes(data="label"))
        + "".join(f"e {a + 1} {b + 1} {label}\n" for a, b, label in graph.edges(data="label"))
        + f"g Graph {number}\nx {label:.1f}\n"
        for number, (graph, label) in enumerate(zip(graphs, labels, strict=True))
    )


def test_nel_and_graphml_round_trip(tmp_path):
    graphs, labels = random_graphs(np.random.default_rng(0), 12), [1, -1, -1] * 4
    (tmp_path / "a.nel").write_text(nel_text(graphs, labels))
    (tmp_path / "many").mkdir()
    for number, (graph, label) in enumerate(zip(graphs, labels, strict=True)):
        nx.write_graphml(nx.Graph(graph, active=label), tmp_path / f"many/g{number}.graphml")
    for stream in map(read_stream, (tmp_path / "a.nel", tmp_path / "many")):
        assert all(isomorphic(*pair) for pair in zip(stream.X, graphs, strict=True))
        assert stream.y.tolist() == labels
    (tmp_path / "a.nel").write_text(nel_text(graphs, labels) + "\nn 1 a\n")
    with pytest.raises(InputError, match="ends inside the graph"):
        read_stream(tmp_path / "a.nel")


def test_a_text_column_gives_cliques_of_words(tmp_path):
    (tmp_path / "a.csv").write_text('mood,text\nup,"Good, good DAY :-)"\ndown,it\'s late\n')
    first, second = read_stream(tmp_path / "a.csv").X
    assert sorted(label for _, label in first.nodes(data="label")) == [":-)", "day", "good"]
    assert (first.number_of_edges(), second.number_of_edges()) == (3, 1)


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M", "%m/%d/%y %H:%M", "%d %b %Y %H:%M"]
)
def test_examples_are_ordered_by_time_and_cut_into_periods(tmp_path, spelling):
    hours = np.array([30, 0, 400, 5, 26, 401])
    times = (pd.Timestamp("2020-03-02") + pd.to_timedelta(hours, "h")).strftime(spelling)
    pd.DataFrame({"hour": hours, "at": times, "y": hours % 2}).to_csv(
        tmp_path / "a.csv", index=False
    )
    stream = arrange(read_stream(tmp_path / "a.csv", time="at"), period="1D")
    assert [X["hour"].tolist() for X, _ in stream.chunks()] == [[0, 5], [26, 30], [400, 401]]


def test_an_ambiguous_date_is_refused_until_its_format_is_given(tmp_path):
    (tmp_path / "a.csv").write_text("at,x,y\n01/02/2024,1,0\n02/01/2024,2,1\n")
    with pytest.raises(InputError, match=r"could be .* stream.time_format"):
        read_stream(tmp_path / "a.csv", time="at")
    assert read_stream(tmp_path / "a.csv", time="at", time_format="%d/%m/%Y").y.tolist() == [1, 0]


def test_thinning_reaches_a_rate_or_a_schedule_and_keeps_the_order():
    source = Sea(20_000, drifts=0)
    for rate in (0.05, 0.9):
        stream = arrange(source, positive_rate=rate)
        assert stream.y.mean() == pytest.approx(rate, abs=0.001)
        assert (np.diff(pd.Index(source.X.x1).get_indexer(stream.X.x1)) > 0).all()
    stream = arrange(source, positive_rate=[0.1, None])
    ((at, _),) = stream.info.drifts
    assert stream.y[:at].mean() == pytest.approx(0.1, abs=0.001)
    assert (stream.y[at:] == source.y[10_000:]).all()


def test_thinning_by_day_of_the_week(tmp_path):
    times = pd.date_range("2009-04-05", periods=480, freq="12min")  # from a Sunday
    pd.DataFrame({"at": times, "x": 0, "y": np.arange(480) % 2}).to_csv(
        tmp_path / "a.csv", index=False
    )
    stream = arrange(
        read_stream(tmp_path / "a.csv", time="at"), positive_rate={"Mon": 0.2}, period="1D"
    )
    assert [y.mean() for _, y in stream.chunks()] == [0.5, 0.2, 0.5, 0.5]


def test_joined_files_drift_at_the_join_and_shuffle_on_their_own_side(tmp_path):
    for name, kinds in (("a", "pq"), ("b", "qr")):
        table = pd.DataFrame(
            {"x": np.arange(20) * 2.5 + 100 * (name == "b"), "kind": list(kinds) * 10}
        )
        table.assign(y=np.arange(20) % 3 == 0).to_csv(tmp_path / f"{name}.csv", index=False)
    joined = read_stream([tmp_path / "a.csv", tmp_path / "b.csv"])
    assert "".join(joined.X["kind"]) == "pq" * 10 + "qr" * 10
    one, same, other = (arrange(joined, shuffle=True, seed=seed) for seed in (1, 1, 2))
    assert one.info.drifts == ((20, 20),)
    assert (one.X.x >= 100).tolist() == [False] * 20 + [True] * 20
    assert one.X.x.tolist() == same.X.x.tolist() != other.X.x.tolist()
    assert ((one.X.x % 100 % 7.5 == 0) == (one.y == "True")).all()


def planned_stream(*overrides):
    return open_stream(make_plan(expand(overrides)).runs[0].stream)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves a small file as `electricity`, on loopback."""
    body = b"@relation a\n@attribute x real\n@attribute y {0,1}\n@data\n1,0\n2,1\n"
    (tmp_path / "e.arff").write_bytes(body)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{running.server_port}/e.arff"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        download = datasets.Download("electricity.arff", url, hashlib.sha256(body).hexdigest())
        monkeypatch.setitem(datasets.DOWNLOADS, "electricity", download)
        yield running
        running.shutdown()


def test_a_data_set_is_downloaded_once_and_checked(tmp_path, server):
    assert len(datasets.electricity(tmp_path / "data")) == 2
    (tmp_path / "e.arff").write_text("changed")
    assert len(datasets.electricity(tmp_path / "data")) == 2
    with pytest.raises(InputError, match="checksum is wrong"):
        datasets.electricity(tmp_path / "other")
    (tmp_path / "data/electricity.arff").write_text("a sample")
    with pytest.raises(InputError, match="not the published electricity file"):
        datasets.electricity(tmp_path / "data")


def test_offline_the_message_says_which_file_to_put_where(tmp_path, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(
        InputError, match=r"Fetch http://127.0.0.1.* save it as .*data/electricity.arff"
    ):
        datasets.electricity(tmp_path / "data")


def test_the_nci_recipe_on_the_balanced_screens(shared, tmp_path):
    (tmp_path / "NCI_full.zip").symlink_to(shared / "data/graphs/NCI_balanced.zip")
    stream = planned_stream("stream=nci", f"data_dir={tmp_path}")
    ((at, _),) = stream.info.drifts
    assert (stream.y == 1).mean() == pytest.approx(0.0438, abs=0.001)
    assert (stream.y[:at] == -1).sum() == 1793
    assert 0 < (stream.y[:500] == 1).sum() < 50


def test_the_twitter_recipe_on_nel_data(tmp_path):
    with zipfile.ZipFile(tmp_path / "Twitter-Graph.zip", "w") as archive:
        archive.writestr(
            "t.nel", nel_text(random_graphs(np.random.default_rng(0), 1) * 2880, [1, -1] * 1440)
        )
    stream = planned_stream("stream=twitter", f"data_dir={tmp_path}")
    assert [(stream.y[rows] == 1).mean() for rows in (slice(50), slice(50, 250))] == [0.2, 0.5]
    assert len(stream.info.drifts) == 17


def test_dblp_at_the_papers_settings(shared, sweep):
    assert (
        sweep("stream=dblp", f"data_dir={shared}/data", "learner=geboost", "noise=0,0.15")[0] == 0
    )
    runs = load_runs("out")
    assert runs[["learner_id", "stream_id", "positive", "chunk_size", "learner.v"]].iloc[
        0
    ].tolist() == ["geboost", "dblp", "-1", 800, 0.2]
    assert (runs["auc"] >= [0.87, 0.84]).all()
    assert pd.read_parquet("out/events.parquet").empty


def test_the_command_line_beats_a_streams_suggestion(shared):
    plan = make_plan(
        expand(["stream=dblp", f"data_dir={shared}/data", "learner=gboost", "learner.v=0.05"])
    )
    settings = plan.runs[0].learner.settings
    assert (settings["v"], settings["epsilon"]) == (0.05, 0.01)
    assert [row["learner_id"] for row in plan.rows.values()] == ["gboost(v=0.05)"]
