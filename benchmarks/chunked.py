"""AWE's accuracy beside MOA's, and how UFF's time grows."""

from functools import partial
from pathlib import Path

import numpy as np

from moa import moa_run
from skewlearn import AWE, UFF, StreamClassifier
from skewstream import FeatureDrift, Stream, read_stream
from timing import cpu_seconds, heading, row, side_by_side

MOA_AWE = "meta.AccuracyWeightedEnsemble -n 10 -r 10 -c 1000 -f 10"


def accuracy(model: StreamClassifier, stream: Stream) -> float:
    right = [model.test_then_train(X, y).argmax(axis=1) == y for X, y in stream.chunks()]
    return float(np.concatenate(right).mean())


def main(data: Path) -> None:
    heading("Accuracy on Electricity", "MOA's AWE", "AWE")
    electricity = read_stream(data / "tabular/electricity.arff")
    row(moa_run(electricity, MOA_AWE)[1], accuracy(AWE(), electricity))

    widths = (100, 1000, 4000)
    heading("UFF on 1,000 rows, s", *(f"{width:,} features" for width in widths))
    tables = [FeatureDrift(1000, width, drifts=0).X for width in widths]
    row(*side_by_side(*(partial(cpu_seconds, UFF().fit, table) for table in tables)))
