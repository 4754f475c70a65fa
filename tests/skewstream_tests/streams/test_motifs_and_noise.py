import numpy as np
import pytest

from skewlearn import match_subgraphs
from skewstream import Motifs
from skewstream.streams.noise import Noise


def holds_planted(stream, concept):
    return match_subgraphs(stream.X, stream.planted(concept)).any(axis=1)


def test_motifs_mark_the_positives_until_a_sudden_drift():
    stream = Motifs(4000, positive_rate=0.2, overlap=0, seed=1)
    assert stream.info.drifts == ((2000, 2000),)
    assert stream.y.mean() == pytest.approx(0.2, abs=0.02)
    old, new, y = holds_planted(stream, 0), holds_planted(stream, 1), stream.y == 1
    assert (old == y)[:2000].mean() > 0.98 < (new == y)[2000:].mean()
    assert old[2000:][y[2000:]].mean() == pytest.approx(old[2000:][~y[2000:]].mean(), abs=0.08)


def test_a_gradual_drift_mixes_the_concepts():
    stream = Motifs(6000, positive_rate=0.5, overlap=0, drift="gradual", seed=1)
    assert stream.info.drifts == ((2250, 3750),)
    agreement = (holds_planted(stream, 1) == stream.y).reshape(8, -1).mean(axis=1)
    assert agreement[2] < 0.55 < agreement[3] < agreement[4] < 0.95 < agreement[5]


def test_a_generated_stream_depends_on_its_seed_and_not_on_its_chunks():
    stream = Motifs(900, seed=1)
    edges = np.concatenate([X.edges[:, :2] for X, _ in Motifs(900, seed=1).chunks(170)])
    assert (edges == stream.X.edges[:, :2]).all()
    assert (Motifs(900, seed=2).y != stream.y).any()


def test_balanced_noise_flips_a_share_of_each_windows_positives_and_as_many_negatives():
    stream, noise = Motifs(2000, positive_rate=0.2), Noise(0.15, "balanced", seed=0)
    windows, clean = stream.cuts(500), stream.y.copy()
    taught = noise.labels(stream, windows, 0, 2000)
    for before, after in zip(clean.reshape(4, -1), taught.reshape(4, -1), strict=True):
        assert np.sum(before > after) == np.sum(before < after)
        assert abs(np.sum(before > after) - 0.15 * before.sum()) < 1
    pieces = [noise.labels(stream, windows, a, min(a + 333, 2000)) for a in range(0, 2000, 333)]
    assert (np.concatenate(pieces) == taught).all()
    assert (stream.labels(slice(0, 2000)) == clean).all()
