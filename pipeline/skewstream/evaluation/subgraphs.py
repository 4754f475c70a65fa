"""Records the subgraphs that a graph learner leans on most, chunk by chunk."""

import json
from typing import Any

import numpy as np

from skewlearn.arrays import Ints
from skewlearn.base import StreamClassifier
from skewlearn.graphs.batch import GraphBatch
from skewlearn.graphs.evidence import shape_of
from skewstream.streams.fragments import as_smarts

RECORDED = 30  # for each chunk


def strongest_in_chunk(
    learner: StreamClassifier, graphs: GraphBatch, codes: Ints
) -> list[dict[str, Any]]:
    """A row for each subgraph, with its weight and its support in the last class and the rest."""
    weighted, holds = learner.strongest_subgraphs(graphs, RECORDED)
    is_positive = codes == len(learner.classes_) - 1
    with np.errstate(invalid="ignore"):
        negative, positive = (
            holds[members].sum(axis=0) / members.sum() for members in (~is_positive, is_positive)
        )
    return [
        {
            "subgraph": shape_of(pattern),
            "pattern": json.dumps(pattern),
            "smarts": as_smarts(pattern),
            "weight": weight,
            "positive_support": positive[place],
            "negative_support": negative[place],
        }
        for place, (pattern, weight) in enumerate(weighted)
    ]
