import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest

from skewstream import InputError, read_stream, stream_from
from skewstream.streams import files, python_source

pytestmark = pytest.mark.filterwarnings("ignore::skewstream.streams.reading.ReadingNote")


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"Case": rng.permutation(50), "a": rng.random(50), "b": rng.random(50)})
    frame.to_csv("data.csv", index=False)
    return frame.assign(sick=rng.choice(["no", "yes"], 50))


def test_labels_from_a_second_file_are_matched_by_id_or_by_order(frame):
    frame.sample(frac=1, random_state=0)[["sick", "Case"]][:45].rename(columns=str.upper).to_csv(
        "by_id.csv", index=False, sep=";"
    )
    stream = read_stream("data.csv", labels="by_id.csv", label="sick")
    known = frame[frame["Case"].isin(pd.read_csv("by_id.csv", sep=";")["CASE"])]
    assert stream.X.to_numpy() == pytest.approx(known[["a", "b"]].to_numpy())
    assert (stream.y.tolist(), "no label" in stream.info.notes[0]) == (known["sick"].tolist(), True)

    for header in (True, False):
        frame["sick"].to_csv("in_order.txt", index=False, header=header)
        stream = read_stream("data.csv", labels="in_order.txt", drop="Case")
        assert (stream.y.tolist(), list(stream.X)) == (frame["sick"].tolist(), ["a", "b"])
    assert read_stream("data.csv", label="").y is None


def test_codes_that_look_like_numbers_can_be_read_as_categories(tmp_path):
    (tmp_path / "z.csv").write_text("zip,y\n" + "01,0\n02,1\n01,1\n" * 3 + "x3,0\n")
    with pytest.raises(InputError, match=r"stream.nominal=\[zip\]"):
        read_stream(tmp_path / "z.csv")
    assert set(read_stream(tmp_path / "z.csv", nominal="zip").X["zip"]) == {"01", "02", "x3"}


def test_graphs_take_labels_by_their_ids(tmp_path):
    (tmp_path / "g.gspan").write_text("t # a\nv 0 C\nt # b\nv 0 N\nt # c\nv 0 O\n")
    (tmp_path / "y.csv").write_text("c,1\na,0\nb,1\n")
    assert read_stream(tmp_path / "g.gspan", labels=tmp_path / "y.csv").y.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y\n0\n1\n", "has 2 labels for the 50 readable examples"),
        ("case,y\n1,0\n1,1\n2,1\n", "case '1' has two different labels"),
        ("case,y\n100,0\n101,1\n", "no case in .* is among those of"),
        ("patient,y\n1,0\n2,1\n", "no column of ids"),
    ],
)
def test_labels_that_do_not_fit_are_refused(frame, tmp_path, text, message):
    (tmp_path / "y.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_stream("data.csv", labels="y.csv")


def test_an_iterable_gives_the_same_stream_by_rows_and_by_blocks(frame):
    X = (
        frame[["a", "b"]]
        .assign(site=list("xy") * 25)
        .mask(frame[["a"]] < 0.1, other=np.nan, axis=0)
    )
    X["b"], X["site"] = frame["b"], list("xy") * 25
    records = [
        {key: value for key, value in row.items() if value == value} for row in X.to_dict("records")
    ]
    by_row = stream_from(zip(records, frame["sick"], strict=True))
    by_block = stream_from([(X[:20], frame["sick"][:20]), (X[20:], frame["sick"][20:])])
    pd.testing.assert_frame_equal(by_row.X, by_block.X, check_like=True)
    assert by_row.X["a"].tolist() == pytest.approx(X["a"].tolist(), nan_ok=True)
    assert by_row.y.tolist() == by_block.y.tolist() == frame["sick"].tolist()
    with pytest.raises(InputError, match="must give pairs"):
        stream_from([1, 2])


def test_an_endless_generator_is_refused(monkeypatch):
    monkeypatch.setattr(python_source, "MAX_EXAMPLES", 5000)
    with pytest.raises(InputError, match="over 5,000 examples"):
        stream_from(iter(lambda: ([0.5], 1), None))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("wide.csv", ",".join(["1"] * 20_001), "20,001 columns, and the limit is 20,000"),
        ("moved.csv", "class,a,b\n0,1,2\n", "could be the last column, b, or class"),
        ("number.csv", "".join(f"1,{n}.5\n" for n in range(40)), "differs in nearly every row"),
        ("wide.libsvm", "1 2000000000:1", "columns, and the limit is 20,000"),
        (
            "many.csv",
            "".join(f"0.5,c{n // 2}\n" for n in range(2004)),
            "over 1,000 different values",
        ),
        ("big.csv", f"smiles,y\n{'C' * 5001},1", "5,001 atoms, and the limit is 5,000"),
        (
            "big.gspan",
            "t # 0 1\n" + "".join(f"v {n} C\n" for n in range(100_001)),
            "graph 1: it has 100,001 vertices",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_input_past_a_limit_or_with_a_doubtful_label_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_stream(tmp_path / name)


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_UNPACKED", 10**6)
    rows = b"0,0,1\n" * 10**6
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(rows))
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rows.csv", rows)
    for name in ("bomb.csv.gz", "bomb.zip"):
        with pytest.raises(InputError, match="unpacks to over"):
            read_stream(tmp_path / name)
