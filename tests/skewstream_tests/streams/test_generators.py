import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from sklearn.linear_model import LogisticRegression

from skewstream import Difficulty, FeatureDrift, Hyperplane, Led, Sea
from skewstream.streams.generators.scenarios import factors_of, published_scenarios
from skewstream.streams.noise import Noise


def inside(X, centre, radii):
    v = np.asarray(X) - centre
    rho, q = np.full(len(v), radii[0]), v[:, 0] ** 2 + v[:, 1] ** 2
    for j in range(1, v.shape[1]):
        s = np.where(v[:, j] ** 2 > q, np.nan, v[:, j] ** 2 / q)
        rho, q = rho * radii[j] / np.sqrt(radii[j] ** 2 * (1 - s) + rho**2 * s), q + v[:, j] ** 2
    return np.linalg.norm(v, v.shape[1], axis=1) < rho


def within(stream, X, borders):
    radii, widths, path = stream.clusters
    return np.any(
        [inside(X, c, r + borders * b) for c, r, b in zip(path[-1], radii, widths, strict=True)],
        axis=0,
    )


def test_the_plain_geometry_is_that_of_the_published_stream(shared):
    shape = json.loads((shared / "reference/published-geometry.json").read_text())["StaticIm1"]
    X = pd.read_parquet(shared / "data/difficulty/StaticIm1.parquet")
    y = X.pop("class").astype(int)
    assert (inside(X, shape["centres"]["0"][0], shape["radii"][0]) == y).mean() > 0.9999


@pytest.mark.parametrize("features", [2, 5, 30])
def test_each_type_of_example_lies_where_it_should(features):
    def final(**factors):
        stream = Difficulty(length=4000, features=features, post_drift=True, seed=1, **factors)
        return stream, stream.X[10:][stream.y[10:] == 1], stream.X[10:][stream.y[10:] == 0]

    stream, minority, majority = final(clusters=3, movement="split")
    assert within(stream, minority, 0).all()
    assert not within(stream, majority, 0).any()
    stream, minority, _ = final(borderline=1)
    assert (within(stream, minority, 1) & ~within(stream, minority, 0)).all()
    stream, minority, _ = final(outlier=1)
    assert not within(stream, minority, 2).any()
    _, minority, _ = final(rare=1)
    steps = np.diff(minority, axis=0)
    assert ((steps >= 0) & (steps <= 0.02)).all(axis=1).mean() == pytest.approx(2 / 3, abs=0.01)


def test_a_name_sets_rates_types_and_movement():
    stream = Difficulty("StaticIm30_Split5+Im10+Borderline20+Rare20", length=60_000, seed=1)
    assert stream.info.drifts == ((21_000, 30_000),)
    assert [stream.y[:21_000].mean(), stream.y[30_000:].mean()] == pytest.approx(
        [0.3, 0.1], abs=0.01
    )
    late = stream.X[30_000:][stream.y[30_000:] == 1]
    assert within(stream, late, 1).mean() == pytest.approx(0.8, abs=0.03)
    assert np.ptp(stream.clusters.path[0], axis=0).max() == 0
    assert KDTree(stream.clusters.path[2]).query(stream.clusters.path[2], 2)[0][:, 1].min() > 0.05
    assert factors_of("StaticIm10+Merge3") == factors_of("StaticIm10_Join3")
    assert [factors_of(name)["clusters"] for name in ("Im1", "Im2", "Rare20", "Move7")] == [
        5,
        1,
        5,
        7,
    ]
    with pytest.raises(ValueError, match="not a scenario"):
        Difficulty("Rare20+Im1")


def test_all_published_scenarios_work_by_name(shared):
    names = sorted(set(pd.read_csv(shared / "reference/published-averages.csv")["scenario"]))
    assert published_scenarios() == names
    assert all(np.isfinite(Difficulty(name, length=50).X).all(axis=None) for name in names)


def test_sea_follows_its_thresholds():
    stream = Sea(8000, flips=0)
    assert (stream.y == (stream.X.x1 + stream.X.x2 > np.repeat([8, 9, 7, 9.5], 2000))).all()
    assert (Sea(8000).y != stream.y).mean() == pytest.approx(0.1, abs=0.015)


def test_the_hyperplane_turns():
    stream = Hyperplane(40_000, change=0.3, flips=0, seed=1)
    plane = LogisticRegression(C=1e4).fit(stream.X[-500:], stream.y[-500:])
    assert plane.score(stream.X[-500:], stream.y[-500:]) > 0.97
    assert plane.score(stream.X[:500], stream.y[:500]) < 0.85


def test_led_segments_move_at_a_drift():
    stream = Led(2000, drifts=1, flips=0)
    fixed = [set(half.columns[half.groupby(y).nunique().max() == 1]) for half, y in stream.chunks()]
    assert fixed[0] == {f"x{n}" for n in range(1, 8)}
    assert (len(fixed[1]), len(fixed[0] & fixed[1])) == (7, 4)
    assert (stream.X.iloc[:1000, :7] == "on").sum(axis=1).groupby(
        stream.y[:1000]
    ).max().tolist() == [6, 2, 5, 5, 4, 5, 6, 3, 7, 6]


def test_feature_drift_moves_a_correlated_set():
    stream = FeatureDrift(4000, features=30, drifts=1)
    for (X, y), columns in zip(stream.chunks(2000), stream.relevant, strict=True):
        assert np.flatnonzero((X.corr() > 0.5).sum() > 1).tolist() == columns.tolist()
        assert ((X.iloc[:, columns].sum(axis=1) > 0) == y).all()


def test_uniform_and_feature_noise_corrupt_their_share():
    stream = Led(3000)
    taught = Noise(0.2, "uniform", 0).labels(stream, stream.cuts(), 0, 3000)
    assert (taught != stream.y).reshape(3, -1).sum(axis=1).tolist() == [200] * 3
    stream, noise = Sea(3000), Noise(0.2, "features", 0)
    noisy = noise.examples(stream, stream.cuts(), 0, 3000)
    assert (noisy != stream.X).to_numpy().mean() == pytest.approx(0.2, abs=0.02)
    assert (
        noise.examples(stream, stream.cuts(), 700, 1900).to_numpy() == noisy[700:1900].to_numpy()
    ).all()
    assert (noise.labels(stream, stream.cuts(), 0, 3000) == stream.y).all()
