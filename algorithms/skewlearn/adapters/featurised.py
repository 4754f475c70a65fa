"""Any table learner on graphs."""

from operator import attrgetter
from typing import Any

import numpy as np
from sklearn.base import clone

from skewlearn.arrays import Floats
from skewlearn.base import StreamClassifier
from skewlearn.delegate import Delegate
from skewlearn.graphs.batch import as_batch
from skewlearn.graphs.features import MostFrequent
from skewlearn.graphs.matching import match_subgraphs
from skewlearn.graphs.patterns import Pattern
from skewlearn.graphs.subtrees import subtree_counts
from skewlearn.settings import require, require_choice, require_count

FEATURISERS = {"subgraphs": 200, "wl": 1024}  # and their usual sizes
DEPTH = 2


class Featurised(Delegate):
    """Turns each graph into a row for a table learner.

    Parameters
    ----------
    featuriser : `wl` counts Weisfeiler-Lehman subtrees up to depth 2, hashed into the columns.
        `subgraphs` tells which of the first learned block's most frequent subgraphs a graph holds.
    featuriser_size : the number of columns; by default 1,024 and 200.

    Examples
    --------
    >>> import networkx as nx
    >>> from skewlearn import NaiveBayes
    >>> graphs = [nx.cycle_graph(4), nx.path_graph(4)] * 5
    >>> Featurised(NaiveBayes()).fit(graphs, [1, 0] * 5).predict([nx.cycle_graph(4)])
    array([1])
    """

    takes = ("graphs",)
    learns_by: Any = property(attrgetter("learner.learns_by"))
    max_classes: Any = property(attrgetter("learner.max_classes"))
    signals_drift: Any = property(attrgetter("learner.signals_drift"))

    def __init__(
        self, learner: StreamClassifier, featuriser: str = "wl", featuriser_size: int | None = None
    ) -> None:
        self.learner = learner
        self.featuriser = featuriser
        self.featuriser_size = featuriser_size

    def check_settings(self) -> None:
        require("learner", self.learner, "table" in self.learner.takes, "one that takes tables")
        require_choice("featuriser", self.featuriser, FEATURISERS)
        if self.featuriser_size is not None:
            require_count("featuriser_size", self.featuriser_size, high=20_000)
        self.learner.check_settings()

    def _inputs(self, X: Any, learning: bool) -> Floats:
        if not hasattr(self, "learner_"):
            self.check_settings()
            self.learner_ = clone(self.learner)
            self.patterns_: tuple[Pattern, ...] = ()
        graphs, size = as_batch(X), self.featuriser_size or FEATURISERS[self.featuriser]
        if self.featuriser == "wl":
            return subtree_counts(graphs, DEPTH, size)
        if learning and len(graphs) and not self.patterns_:
            self.patterns_ = tuple(MostFrequent(size)(graphs).found)
        holds = match_subgraphs(graphs, self.patterns_).astype(float)
        return np.pad(holds, [(0, 0), (0, size - len(self.patterns_))])
