import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.io import arff
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from skewstream import InputError, read_stream

pytestmark = pytest.mark.filterwarnings("ignore::skewstream.streams.reading.ReadingNote")


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.normal(size=80).round(4), "b": rng.integers(9, size=80) / 2})
    table.loc[5, "a"] = np.nan
    return table.assign(
        colour=rng.choice(["dark red", "it's blue"], 80), y=rng.choice(["no", "no", "yes"], 80)
    )


def read(folder, name, text, **options):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_stream(folder / name, **options)


def assert_rows(stream, frame):
    X = stream.X.astype(dict.fromkeys(stream.X.select_dtypes("category"), object))
    expected = frame.iloc[:, :-1].set_axis(X.columns, axis=1)
    pd.testing.assert_frame_equal(X, expected, check_dtype=False)
    assert stream.y.tolist() == frame.iloc[:, -1].tolist()


@pytest.mark.parametrize(
    "save",
    [
        lambda f: f.to_csv(index=False),
        lambda f: f.to_csv(),
        lambda f: f.to_csv(index=False, header=False),
        lambda f: f.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
        lambda f: f.to_csv(index=False, sep="\t", na_rep="?"),
        lambda f: f.to_csv(index=False, quoting=1, na_rep="NA"),
        lambda f: f.to_csv(index=False, lineterminator=",\n"),
        lambda f: "\ufeffMay results,,,\n\n" + f.to_csv(index=False) + ",,,\n\n",
        lambda f: f.to_csv(index=False).replace(",", ", "),
        lambda f: f.set_axis(["x", "x", "x", "y"], axis=1).to_csv(index=False),
        lambda f: pd.concat(
            [f[:40], f[40:].map(lambda v: v.upper() if isinstance(v, str) else v)]
        ).to_csv(index=False),
        lambda f: f.assign(when="3 Feb 2020", name=[f"n{i}" for i in f.index], copy=f.y == "no")[
            ["when", "name", "copy", *f]
        ].to_csv(index=False),
    ],
)
def test_a_csv_as_people_save_it(tmp_path, frame, save):
    stream = read(tmp_path, "a.csv", save(frame))
    assert_rows(stream, frame)
    assert stream.positive == "yes"


def test_columns_left_out_are_named_and_can_be_kept(tmp_path, frame):
    text = frame.assign(row_id=range(0, 160, 2), leak=frame.y == "no").to_csv(index=False)
    notes = " ".join(read(tmp_path, "a.csv", text, label="y").info.notes)
    assert "row_id is an id" in notes
    assert "leak alone gives the class" in notes
    stream = read(tmp_path, "a.csv", text, label="Y", keep=["row_id", "leak"], drop="b")
    assert stream.X.columns.tolist() == ["a", "colour", "row_id", "leak"]


def test_parquet_and_libsvm_round_trip(tmp_path, frame):
    frame.astype({"b": "category"}).set_axis(range(9, 249, 3)).to_parquet(tmp_path / "a.parquet")
    stream = read_stream(tmp_path / "a.parquet")
    assert_rows(stream, frame.assign(b=frame.b.map("{:g}".format)))
    X, y = np.random.default_rng(0).integers(3, size=(1500, 6)), np.arange(1500) % 2
    X[:1200, -1] = 0
    dump_svmlight_file(X, y, str(tmp_path / "a.txt"), zero_based=False)
    assert_rows(read_stream(tmp_path / "a.txt"), pd.DataFrame(X).assign(y=y))


ARFF = """% a comment
@RELATION 'a test'
@attribute 'size, in cm' REAL
@attribute kind {plain, 'it\\'s', "a,b"}
@attribute class {0,1}
@data

"""


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,'it\\'s',1\n?,plain,0\n0,'a,b',0\n",
        '1.5, "it\'s", 1,\n% skipped\n?, plain, 0,\n\n0, "a,b", 0, % too\n',
        "{0 1.5, 1 'it\\'s', 2 1}\n{0 ?}\n{1 'a,b'}",
    ],
)
def test_arff_with_quotes_missing_values_and_sparse_rows(tmp_path, rows):
    stream = read(tmp_path, "a.arff.gz", gzip.compress((ARFF + rows).encode()))
    assert_rows(
        stream, pd.DataFrame({"a": [1.5, None, 0], "k": ["it's", "plain", "a,b"], "y": [1, 0, 0]})
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.csv",
            "a,b,y\n1,2,0\n\n3,x4,1\n5,6,0\n",
            "a.csv, line 4, column b: 'x4' is not a number",
        ),
        ("a.csv", "a,b,y\n1,12%,0\n3,7%,1\n", "line 2, column b: '12%' is not a number"),
        ("a.csv", 'a,y\n"1,234",0\n"2,500",1\n', "decimals or thousands"),
        ("a.csv", "a,b,y\n1,inf,0\n3,7,1\n", "row 1, column b: inf is too large"),
        ("a.csv", "a,y\n" + "".join(f"{i % 7},{i}\n" for i in range(1100)), "cannot be the class"),
        ("a.arff", ARFF + "1,plain,1\n2,odd,0\n", "line 9, column kind: 'odd' is not among"),
        ("a.arff", ARFF + "1,plain\n", "line 8: 2 values where 3"),
        ("a.arff", ARFF + "{7 1}\n", "line 8: a sparse row"),
        ("a.arff", ARFF.replace("REAL", "relational"), "line 3: expected @attribute"),
        ("a.libsvm", "1 1:2\n0 2:x\n", "line 2: expected LABEL"),
        ("a.libsvm", "1 99999999:2\n", "the limit is 20,000"),
        ("a.parquet", "PAR1 and nothing", "a.parquet: "),
        ("a.csv", "a,y\n" + "1,0\n2,1\n" * 10 + "3,#DIV/0!\n", "one example has '#DIV/0!'"),
    ],
    ids=range(13),
)
def test_a_fault_is_located(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    "name", ["formats/unbalanced.arff", "formats/moa-written.arff", "tabular/electricity.arff"]
)
def test_public_arff_files_equal_scipys_reading(shared, name):
    frame = pd.DataFrame(arff.loadarff(shared / "data" / name)[0])
    stream = read_stream(shared / "data" / name)
    assert (stream.X.to_numpy() == frame.iloc[:, :-1].to_numpy()).all()
    assert (pd.factorize(stream.y)[0] == pd.factorize(frame.iloc[:, -1])[0]).all()


def test_other_public_tables_equal_their_own_readers(shared):
    X, y = load_svmlight_file(shared / "data/formats/heart_scale")
    assert_rows(
        read_stream(shared / "data/formats/heart_scale"), pd.DataFrame(X.toarray()).assign(y=y)
    )
    kdd = shared / "data/tabular/kddcup.data_10_percent.gz"
    assert_rows(read_stream(kdd), pd.read_csv(kdd, header=None))


@pytest.mark.parametrize("name", ["a.csv", "a.arff", "a.parquet", "a.gspan"])
def test_an_exported_stream_reads_back(sweep, tmp_path, frame, name):
    frame.to_csv("in.csv", index=False)
    source = (
        ["stream=motifs", "stream.length=300"]
        if "gspan" in name
        else ["stream=file", "stream.path=in.csv"]
    )
    assert sweep(name, *source, command="export")[0] == 0
    if "gspan" not in name:
        assert_rows(read_stream(name), frame)
        return
    assert sweep("b.gspan", "stream=file", f"stream.path={name}", command="export")[0] == 0
    assert (tmp_path / "b.gspan").read_text() == (tmp_path / name).read_text()
    assert len(read_stream(name)) == 300
    assert sweep(name, "stream=file", f"stream.path={name}", command="export")[0] == 2
    assert ".gspan" in sweep("a.arff", *source, command="export")[1]
