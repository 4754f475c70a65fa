"""Learn++.CDS and Learn++.NIE (Ditzler and Polikar 2013), on tables and on graphs."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.tree import DecisionTreeClassifier

from skewlearn.arrays import Floats, Ints
from skewlearn.base import Kind
from skewlearn.chunked.awe import weighted_vote
from skewlearn.chunked.bases import BoostedBase, SubgraphBase, TableBase
from skewlearn.graphs.batch import as_batch, holds_graphs
from skewlearn.graphs.boosting import vote_shares
from skewlearn.graphs.evidence import PatternEvidence
from skewlearn.graphs.features import MostFrequent
from skewlearn.graphs.geboost import GBoost, GEBoost
from skewlearn.graphs.mining import Mining
from skewlearn.settings import require, require_choice, require_count, require_number
from skewlearn.table import Categorical
from skewlearn.table_learner import TableClassifier
from skewlearn.trees.learners import HoeffdingTree, NaiveBayes

BASES = {"tree": DecisionTreeClassifier, "hoeffding_tree": HoeffdingTree, "naive_bayes": NaiveBayes}
SMALLEST_ERROR_ODDS = 0.01  # so that a member without error has a finite vote


class _LearnPP(PatternEvidence, TableClassifier):
    """Each chunk adds a member. Votes come from each member's errors on all chunks since."""

    takes = ("graphs", "table")
    smote: ClassVar[bool]

    base: Any
    n_estimators: int
    slope: float
    midpoint: float
    n_subgraphs: int
    random_state: int | None

    def preparation(self, kind: Kind = "graphs") -> Mining | MostFrequent | None:
        if kind == "table":
            return None
        base = self._base_for(kind)
        return base.preparation() if isinstance(base, GEBoost) else MostFrequent(self.n_subgraphs)

    def check_settings(self) -> None:
        is_known = self.base in (None, *BASES) or hasattr(self.base, "fit")
        require("base", self.base, is_known, f"a classifier or one of {', '.join(BASES)}")
        needs_table = "table" in getattr(self.base, "takes", ["table"])
        require("base", self.base, needs_table or not self.smote, "a table learner, for SMOTE")
        require_count("n_estimators", self.n_estimators)
        require_number("slope", self.slope)
        require_number("midpoint", self.midpoint)
        self.preparation()

    def subgraph_weights(self) -> list[tuple[Any, float]]:
        if not isinstance(self.base_, BoostedBase) or not self.members_:
            return []
        weights = np.repeat(list(map(self._vote_weight, self.error_odds_)), len(self.members_[0]))
        return vote_shares([model for member in self.members_ for model in member], weights)

    def _base_for(self, kind: Kind) -> Any:
        name = self.base or "tree" if isinstance(self.base, str | None) else None
        return BASES[name]() if name else self.base

    def _inputs(self, X: Any, learning: bool) -> Any:
        return as_batch(X) if holds_graphs(X) else super()._inputs(X, learning)

    def _start(self) -> None:
        self.members_: list[list[Any]] = []  # each is a list of trained base learners
        self.error_odds_: list[list[float]] = []  # each member's history
        self.rng_ = np.random.default_rng(self.random_state)
        if hasattr(self, "table_"):
            self.base_: Any = TableBase(self._base_for("table"), len(self.table_.numeric))
        else:
            base = self._base_for("graphs")
            self.base_ = (
                BoostedBase(base)
                if isinstance(base, GEBoost)
                else SubgraphBase(base, self.n_subgraphs)
            )

    def _score(self, inputs: Any) -> Floats:
        return self._vote(self._member_scores(self.members_, inputs))

    def _learn(self, inputs: Any, codes: Ints) -> None:
        self._score_then_learn(inputs, codes)

    def _score_then_learn(self, inputs: Any, codes: Ints) -> Floats:
        scores = self._member_scores(self.members_, inputs)
        vote = self._vote(scores)
        prepare = self.preparation("table" if hasattr(self, "table_") else "graphs")
        chunk, labels = prepare(inputs) if prepare else inputs, self.classes_[codes]
        member = [
            self.base_.train(chunk, labels, rows, self.smote, self.rng_)
            for rows in self._samples(codes)
        ]
        while getattr(self.base_, "shortfalls", None):
            self._report(*self.base_.shortfalls.pop())
        self.members_ = [*self.members_, member][-self.n_estimators :]
        self.error_odds_ = [*self.error_odds_, []][-self.n_estimators :]
        scores = np.vstack([scores, self._member_scores([member], inputs)])[-self.n_estimators :]
        for history, predicted in zip(self.error_odds_, scores.argmax(axis=2), strict=True):
            error = min(self._error(predicted, codes, vote.argmax(axis=1)), 0.5)
            history.append(error / (1 - error))
        return vote

    def _member_scores(self, members: list[list[Any]], inputs: Any) -> Floats:
        """[member, example, class]"""
        shape = len(inputs), len(self.classes_)
        if not members:
            return np.empty((0, *shape))
        scores = self.base_.scores(
            [model for member in members for model in member], inputs, self.classes_
        )
        return np.asarray(scores.reshape(len(members), -1, *shape).mean(axis=1))

    def _vote(self, scores: Floats) -> Floats:
        weights = np.array([self._vote_weight(history) for history in self.error_odds_])
        return weighted_vote(weights, scores)

    def _vote_weight(self, history: list[float]) -> float:
        recency = expit(self.slope * (np.arange(len(history)) - self.midpoint)) + 1e-300
        return float(-np.log(np.clip(np.average(history, weights=recency), SMALLEST_ERROR_ODDS, 1)))

    def _samples(self, codes: Ints) -> list[Ints]:
        """The rows for each base learner of the new member."""
        raise NotImplementedError

    def _error(self, predicted: Ints, codes: Ints, voted: Ints) -> float:
        raise NotImplementedError


class LearnPPCDS(_LearnPP):
    """Learn++ for concept drift with SMOTE: each member learns a chunk that SMOTE has balanced.

    Parameters
    ----------
    base : any classifier, or `tree` (the default), `hoeffding_tree` or `naive_bayes`.
    n_estimators : the number of members kept.
    slope, midpoint : of the sigmoid that favours a member's recent errors.
    n_subgraphs : on graphs, how many of a chunk's most frequent subgraphs are its features.
    """

    smote = True

    def __init__(
        self,
        base: Any = None,
        n_estimators: int = 10,
        slope: float = 0.5,
        midpoint: float = 10,
        n_subgraphs: int = 200,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        self.base = base
        self.n_estimators = n_estimators
        self.slope = slope
        self.midpoint = midpoint
        self.n_subgraphs = n_subgraphs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _samples(self, codes: Ints) -> list[Ints]:
        return [np.arange(len(codes))]

    def _error(self, predicted: Ints, codes: Ints, voted: Ints) -> float:
        """Rows that the ensemble got wrong weigh 1, and the others its error rate."""
        weights = np.where(voted != codes, 1, np.mean(voted != codes) or 1)
        return float(np.average(predicted != codes, weights=weights))


class LearnPPNIE(LearnPPCDS):
    """Learn++ for nonstationary, imbalanced environments: each member is a small bagged ensemble.

    Each of its `bags` base learners gets all minority rows, and 1/`bags` of a chunk in majority
    rows. `error` is `miss_rate`, `g_mean` or `f1`. On graphs the default base is gBoost, with the
    given `min_support`, `v` and `epsilon`. The other parameters are those of `LearnPPCDS`.
    """

    smote = False

    def __init__(
        self,
        base: Any = None,
        n_estimators: int = 10,
        bags: int = 5,
        error: str = "miss_rate",
        slope: float = 0.5,
        midpoint: float = 10,
        n_subgraphs: int = 200,
        min_support: float = 0.15,
        v: float = 0.05,
        epsilon: float = 0.05,
        categorical_features: Categorical = None,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            base, n_estimators, slope, midpoint, n_subgraphs, categorical_features, random_state
        )
        self.bags = bags
        self.error = error
        self.min_support = min_support
        self.v = v
        self.epsilon = epsilon

    def check_settings(self) -> None:
        super().check_settings()
        require_count("bags", self.bags)
        require_choice("error", self.error, ("miss_rate", "g_mean", "f1"))
        self._gboost().check_settings()

    def _gboost(self) -> GBoost:
        return GBoost(min_support=self.min_support, v=self.v, epsilon=self.epsilon)

    def _base_for(self, kind: Kind) -> Any:
        return self._gboost() if self.base is None and kind == "graphs" else super()._base_for(kind)

    def _samples(self, codes: Ints) -> list[Ints]:
        is_majority = codes == np.bincount(codes).argmax()
        minority, majority = np.flatnonzero(~is_majority), np.flatnonzero(is_majority)
        size = min(max(len(codes) // self.bags, 1), len(majority))
        return [
            np.append(minority, self.rng_.choice(majority, size, replace=False))
            for _ in range(self.bags)
        ]

    def _error(self, predicted: Ints, codes: Ints, voted: Ints) -> float:
        classes = len(self.classes_)
        actual, hits = (
            np.bincount(part, minlength=classes) for part in (codes, codes[predicted == codes])
        )
        recalls = hits[actual > 0] / actual[actual > 0]
        if self.error == "f1":
            rarest = np.where(actual > 0, actual, len(codes) + 1).argmin()
            return float(1 - 2 * hits[rarest] / (actual[rarest] + np.sum(predicted == rarest)))
        return float(
            1
            - (
                recalls.mean()
                if self.error == "miss_rate"
                else recalls.prod() ** (1 / len(recalls))
            )
        )
