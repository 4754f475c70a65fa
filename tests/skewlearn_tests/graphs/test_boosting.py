import pickle

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.metrics import roc_auc_score

from naive_graphs import holds, random_graphs
from skewlearn import GBoost, GEBoost, frequent_subgraphs, match_subgraphs
from skewlearn.graphs.boosting import BoostingSettings, boost
from skewlearn.graphs.geboost import drift_weight
from skewlearn.graphs.stumps import FrequentStumps
from skewstream import Motifs, read_stream


def chunk_aucs(model, stream):
    return [roc_auc_score(y, model.test_then_train(X, y)[:, 1]) for X, y in stream.chunks()]


def full_lp_optimum(features, y, bounds):
    stumps = (2.0 * features.T - 1) * y
    rows = np.column_stack([np.vstack([stumps, -stumps]), np.full(2 * len(stumps), -1)])
    costs, limits = np.r_[np.zeros(len(y)), 1], [(0, b) for b in bounds] + [(None, None)]
    return linprog(costs, rows, np.zeros(len(rows)), [1 - costs], [1], limits).fun


@pytest.mark.parametrize("epsilon", [0, 0.05])
@pytest.mark.parametrize("seed", range(5))
def test_column_generation_reaches_the_optimum_of_the_full_lp(seed, epsilon):
    rng = np.random.default_rng(seed)
    graphs = random_graphs(rng, 80, vertices=(5, 9), edges=10)
    y, costs = rng.choice([-1.0, 1.0], 80, p=[0.7, 0.3]), rng.uniform(0.5, 2, 80)
    patterns = frequent_subgraphs(graphs, 3)
    member, margins, edge = boost(
        FrequentStumps(patterns), y, costs, BoostingSettings(0.4, epsilon, 5, decay=0)
    )
    bounds = costs / (0.4 * 80)
    optimum = full_lp_optimum(patterns.matrix().toarray(), y, bounds)
    assert optimum > 0.01
    assert optimum - epsilon - 1e-4 <= edge <= optimum + 1e-4

    # The classifier that the multipliers give reaches the same value in the primal problem (3).
    assert margins == pytest.approx(member.margins(match_subgraphs(graphs, member.patterns)))
    primal = max(rho - bounds @ np.maximum(rho - y * margins, 0) for rho in y * margins)
    assert primal == pytest.approx(edge, abs=1e-4)


def test_membership_shrinks_the_bounds_as_in_equation_4():
    rng = np.random.default_rng(0)
    graphs, y = random_graphs(rng, 60, vertices=(4, 7)), rng.choice([-1.0, 1.0], 60)
    patterns = frequent_subgraphs(graphs, 6).distinct()
    features = patterns.matrix().toarray().astype(float)
    centres = np.where(y[:, None] > 0, features[y > 0].mean(0), features[y < 0].mean(0))
    membership = 2 / (1 + np.exp(0.2 * np.linalg.norm(features - centres, axis=1)))
    costs = rng.uniform(0.9, 1.1, 60)
    # Every pattern enters in the first round; a large ε then ends boosting.
    first_score = np.abs((2 * features.T - 1) @ (y * costs / costs.sum()))
    settings = BoostingSettings(0.5, 0.99 * first_score.max(), len(patterns), decay=0.2)
    signs = np.sign((2 * features.T - 1) @ (y * costs))
    rows = np.column_stack([signs[:, None] * (2 * features.T - 1) * y, -np.ones(len(signs))])
    objective = np.r_[np.zeros(60), 1]
    limits = [(0, b) for b in costs * membership / 30] + [(None, None)]
    expected = linprog(objective, rows, 0 * signs, [1 - objective], [1], limits).fun
    assert boost(FrequentStumps(patterns), y, costs, settings).edge == pytest.approx(
        expected, abs=1e-4
    )


def test_bounds_that_sum_to_less_than_one_still_give_a_model():
    X, y = next(Motifs(500, seed=1).chunks())
    model = GEBoost(v=0.9, decay=1).partial_fit(X, y)
    assert len(model.members_[0].patterns) > 1


@pytest.mark.parametrize("errors", [0, 10, 60, 100])
def test_drift_weights_have_mean_one_and_never_favour_easy_graphs(errors):
    weights = drift_weight(np.arange(100) < errors)
    assert weights.mean() == pytest.approx(1)
    assert weights[0] >= weights[-1] > 0
    if errors == 10:
        assert weights[0] / weights[-1] == pytest.approx(9)


def test_the_planted_motifs_are_selected_and_a_drift_is_recovered_from():
    stream, model = Motifs(8000, seed=3), GEBoost(n_estimators=5, min_support=0.05)
    aucs = []
    for number, (X, y) in enumerate(stream.chunks()):
        aucs.append(roc_auc_score(y, model.test_then_train(X, y)[:, 1]))
        if number in (7, 15):
            strongest = [m.patterns[i] for m in model.members_ for i in np.argsort(-m.weights)[:2]]
            for motif in stream.planted(concept=number // 8):
                # Three of a motif's four atoms already tell it from its look-alike.
                parts = [p for p in strongest if len(p.edges) >= 2]
                assert any(holds(motif.to_networkx(), p.to_networkx()) for p in parts)
    assert min(aucs[5:8]) > 0.85
    assert aucs[8] < 0.65
    assert min(aucs[13:]) > 0.85


def test_gboost_is_geboost_without_its_weights_and_each_weight_matters():
    stream = Motifs(1500, seed=2)
    off = {"class_weight": False, "membership": False, "drift_weight": False}
    plain = chunk_aucs(GBoost(v=0.15), stream)
    assert chunk_aucs(GEBoost(v=0.15, **off), stream) == plain
    for switch in off:
        assert chunk_aucs(GEBoost(v=0.15, **off | {switch: True}), stream) != plain


def test_the_vote_is_weighted_by_balanced_accuracy_on_the_newest_chunk():
    chunks, model = list(Motifs(2000, seed=4).chunks()), GEBoost(n_estimators=2)
    for X, y in chunks[:3]:
        model.partial_fit(X, y)
    assert len(model.members_) == 2

    def margins(graphs):
        return [m.margins(match_subgraphs(graphs, m.patterns)) for m in model.members_]

    alpha = [((h[y == 1] > 0).mean() + (h[y == 0] <= 0).mean()) / 2 for h in margins(X)]
    expected = np.average(margins(chunks[3][0]), axis=0, weights=alpha)
    assert model.predict_proba(chunks[3][0])[:, 1] == pytest.approx((expected + 1) / 2)


def test_batches_networkx_and_prepared_chunks_give_one_result():
    (X, y), (later, _) = Motifs(1000, seed=5).chunks()
    expected = GEBoost().partial_fit(X, y).predict_proba(later)
    for form in (X.to_networkx(), pickle.loads(pickle.dumps(GEBoost().preparation()(X)))):
        assert (GEBoost().partial_fit(form, y).predict_proba(later.to_networkx()) == expected).all()


def test_cold_start_and_chunks_with_one_positive_or_none():
    X, y = next(Motifs(200, seed=6).chunks())
    model = GEBoost()
    assert (model.predict_proba(X) == 0.5).all()
    assert (model.test_then_train(X, 0 * y, classes=[0, 1]) == 0.5).all()
    model.partial_fit(X, np.arange(200) == 3).partial_fit(X, 0 * y)
    assert len(model.members_) == 1
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    with pytest.raises(ValueError, match="takes 2 classes"):
        model.partial_fit(X, np.arange(200) % 3)


def test_no_pattern_and_a_spent_budget_are_reported():
    apart = [nx.Graph(), nx.path_graph(2)] * 4
    assert GEBoost(min_support=0.9).fit(apart, [0, 1] * 4).events_[0].kind == "no pattern"
    dense = [nx.complete_graph(12), nx.path_graph(12)] * 4
    model = GEBoost().fit(dense, [1, 0] * 4)
    assert model.events_[0].kind == "budget reached"
    assert model.predict(dense).tolist() == [1, 0] * 4


@pytest.mark.parametrize(
    ("file", "label", "floor"),
    [("NCI-H23-sample.zip", None, 0.70), ("HIV.csv", "HIV_active", 0.65)],
)
def test_auc_on_real_screens(shared, file, label, floor):
    stream = read_stream(shared / "data" / "graphs" / file, label=label)
    assert np.mean(chunk_aucs(GEBoost(), stream)[1:]) >= floor
